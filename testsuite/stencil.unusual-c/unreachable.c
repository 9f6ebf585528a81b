/* Promises to the optimiser do not keep a nest as written. */
/* { dg-do run } */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "harness.h"

static double weight(int kind)
{
	if (kind == 0)
		return 0.25;
	if (kind == 1)
		return 0.5;
	__builtin_unreachable();
}

static void smooth(int n, double *u, double *v, const int *kind)
{
#pragma stencil
	for (int t = 0; t < 9; t++) {
		if (n < 3)
			__builtin_unreachable();
		for (int i = 1; i < n - 1; i++) {
			if (kind[i] < 0)
				__builtin_unreachable();
			v[i] = weight(kind[i]) * (u[i - 1] + u[i + 1]);
		}
		double *old = u;
		u = v;
		v = old;
	}
}

int main(void)
{
	enum { N = 301 };
	double *u = random_doubles(N), *v = random_doubles(N);
	int kind[N];

	for (int i = 0; i < N; i++)
		kind[i] = noise() < 0.5;
	smooth(N, u, v, kind);
	PRINT_ARRAY(u, N);
	PRINT_ARRAY(v, N);
	free(u);
	free(v);
	return 0;
}

/* { dg-final { took-kernel-path; scan-notes "time-tiled" } } */
