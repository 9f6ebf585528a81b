/* Complex arithmetic has the plain build's bits, also where a product recovers an infinity from two
   NaNs. Complex scalars pass into a nest, out of it, and through OpenMP's clauses.  */
/* { dg-options "-O0" "-O2 -fopenmp -DREAL=float" "-O2 -fcx-limited-range" } */
/* { dg-args "" "3" } */
#include "harness.h"

#include <tgmath.h>

#ifndef REAL
#define REAL double
#endif

typedef REAL complex number;

static REAL awkward(int which)
{
	const REAL huge = sizeof(REAL) == 4 ? 1e30 : 1e200;
	const REAL values[] = { 0, -1.5, huge, INFINITY, -INFINITY, NAN, 0.3 };

	return values[which % 7];
}

static void print(const char *name, number *z, int count)
{
	for (REAL *part = (REAL *)z; part < (REAL *)(z + count); part++)
		*part = isnan(*part) ? 42 : *part;
	printf("%s ", name);
	PRINT_ARRAY((REAL *)z, 2 * count);
}

static number squared(number z)
{
	return z * z;
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 7 * 7 * 7 * 7);
	number *a = calloc(4 * n, sizeof *a), *b = a + n, *c = b + n, *d = c + n;
	number turn = CMPLX(noise(), noise()), sum = 1, own;

	for (int i = 0; i < n; i++) {
		a[i] = CMPLX(awkward(i), awkward(i / 7));
		b[i] = CMPLX(awkward(i / 49), awkward(i / 343));
		d[i] = CMPLX(noise(), noise());
	}
#pragma stencil
	{
#pragma omp parallel for private(own) firstprivate(turn)
		for (int i = 0; i < n; i++) {
			own = a[i] * b[i];
			c[i] = own == turn ? -own : own;
			a[i] = squared(conj(d[i])) * turn / 3 - fabs(d[i]) + I * carg(d[i]);
		}
		turn = exp(turn);
		for (int i = 1; i < n; i++)
			sum += a[i] * conj(a[i - 1]) - turn;
	}
	print("a", a, n);
	print("c", c, n);
	printf("%a %a\n", creal(sum), cimag(sum));
	free(a);
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
