/* A nest that comes again with the same arrays is not checked again, and runs at once if it is
   small. Whatever changes between the steps must still be noticed.  */
/* { dg-options -O0 -O2 } */
/* { dg-env STENCIL_TARGET= STENCIL_TARGET=cpu } */
#include "harness.h"

enum { N = 24, STEPS = 40, WIDE = 150 };

static double results(double *u, double *v, int *last)
{
	double total = 0;

#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		double most = 0, *old = u;

		for (int i = 1; i < N - 1; i++) {
			v[i] = 0.4 * (u[i - 1] + u[i + 1]);
			most = v[i] > most ? v[i] : most;
			total += v[i];
		}
		for (*last = 0; *last < N; ++*last)
			v[*last] += most;
		u = v;
		v = old;
	}
	return total;
}

/* From the twentieth step on, two rows are one. */
static void rows(double **u, double **v)
{
#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		for (int i = 1; i < N; i++)
			for (int j = 1; j < N; j++)
				v[i][j] = 0.5 * (u[i - 1][j] + u[i][j - 1]) + t;
		if (t == 20)
			v[3] = u[3];
	}
}

/* The scale comes to lie in the array that is written. */
static void cell(double *v, const double *u, const double *scale)
{
#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		for (int i = 1; i < N; i++)
			v[i] += *scale * u[i - 1];
		if (t == 20)
			scale = v + 5;
	}
}

/* Between two equal runs of the first nest, the second sees its memory in another shape. */
static void shapes(double *u, double *v, int shift)
{
#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		for (int i = 1; i < N; i++)
			for (int j = 1; j < N; j++)
				v[i * N + j] = 0.5 * (u[(i - 1) * N + j] + u[i * N + j - 1]);
		for (int i = 0; i < (t % 8 == 7 ? N / 2 : 0); i++)
			for (int j = 0; j < N; j++)
				u[i * (N + shift) + j] = v[i * (N + shift) + j + shift];
	}
}

/* A small nest passes the queued sweeps, unless it shares an array with them. */
static double passing(int n, double (*u)[n], double (*v)[n], double *weights, double *free_list)
{
	double total = 0;

#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		for (int i = 1; i < n; i++)
			for (int j = 0; j < n; j++)
				v[i][j] = weights[i % N] * (u[i - 1][j] + v[i][j]);
		for (int k = 0; k < N; k++)
			free_list[k] = 0.5 * free_list[k] + t;
		total += free_list[t % N];
		for (int k = 0; k < N; k++)
			weights[k] = 0.5 * weights[k] + 0.01 * v[k][k];
	}
	return total;
}

int main(void)
{
	double *u = random_doubles(N * N), *v = random_doubles(N * N), *a[N], *b[N], scale = 0.01;
	double *wide = random_doubles(2 * WIDE * WIDE);
	int last = 0;

	for (int i = 0; i < N; i++) {
		a[i] = u + i * N;
		b[i] = v + i * N;
	}
	printf("%a\n", results(u, v, &last));
	printf("%d\n", last);
	shapes(u, v, 3);
	cell(v, u, &scale);
	rows(a, b);
	printf("%a\n", passing(WIDE, (void *)wide, (void *)(wide + WIDE * WIDE), u, v));
	PRINT_ARRAY(wide, 2 * WIDE * WIDE);
	PRINT_ARRAY(u, N * N);
	PRINT_ARRAY(v, N * N);
}

/* { dg-final { scan-report {:13: target=cpu runs=1 fallbacks=0 } } } */
/* { dg-final { scan-report {:33: target=cpu runs=1 fallbacks=1 .*overlaps another array} } } */
/* { dg-final { scan-report {:46: target=cpu runs=1 fallbacks=1 .*overlaps a scalar} } } */
/* { dg-final { scan-report {:58: target=cpu runs=1 fallbacks=0 } } } */
/* { dg-final { with-runs {{}} STENCIL_TARGET= { scan-report {:13: .* unqueued=\d\d} } } } */
/* { dg-final { with-runs {{}} STENCIL_TARGET= { scan-report {:33: .* unqueued=\d\d} } } } */
/* { dg-final { with-runs {{}} STENCIL_TARGET= { scan-report {:46: .* unqueued=\d\d} } } } */
/* { dg-final { with-runs {{}} STENCIL_TARGET= { scan-report {:74: .*fallbacks=0 .* unqueued=[3-9]\d\M} } } } */
