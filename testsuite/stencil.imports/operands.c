/* Structs, a char and complex numbers pass in and out. */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
#include "harness.h"
#include "other/gas.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), steps = arg(argc, argv, 2, 0);
	struct state *u = allocate(n * sizeof *u), *v = allocate(n * sizeof *v);
	double complex *z = random_doubles(2 * n);

	for (int i = 0; i < n; i++)
		u[i] = v[i] = (struct state){ noise(), noise(), { noise(), noise() } };
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n - 1; i++)
			v[i] = flux(u[i], &u[i + 1], i % 3 ? 'l' : 'r');
		for (int i = 1; i < n; i++) {
			u[i] = flux(v[i], &v[i - 1], 'r');
			z[i] = turn(z[i], u[i].mass);
		}
	}
	PRINT_ARRAY(u, n);
	PRINT_ARRAY(z, n);
}

/* { dg-final { took-kernel-path; imported flux turn } } */
