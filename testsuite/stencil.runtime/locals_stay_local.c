/* The runtime never gets the address of a local scratch row, or of a pointer that a helper swaps.
   GCC could then no longer tell the arrays apart, and the loops as written would lose their
   vectors.  */
/* { dg-options -O3 } */
#include "harness.h"

enum { N = 20 };

#pragma stencil routine
__attribute__((noipa)) void smooth(int n, double **u, double **v)
{
	double sums[N];

	for (int i = 1; i < n - 1; i++) {
		for (int j = 0; j < n; j++)
			sums[j] = u[i - 1][j] + u[i + 1][j];
		for (int j = 1; j < n - 1; j++)
			v[i][j] = 0.25 * (sums[j - 1] + sums[j + 1]);
	}
}

static void swap(double **a, double **b)
{
	double *first = *a;

	*a = *b;
	*b = first;
}

int main(void)
{
	double *u[N], *v[N], *older = random_doubles(N), *newer = random_doubles(N);

	for (int i = 0; i < N; i++) {
		u[i] = random_doubles(N);
		v[i] = random_doubles(N);
	}
#pragma stencil
	for (int t = 0; t < 3; t++) {
		smooth(N, u, v);
		smooth(N, v, u);
		for (int i = 1; i < N - 1; i++)
			newer[i] = older[i - 1] - older[i + 1];
		swap(&older, &newer);
	}
	for (int i = 0; i < N; i++)
		PRINT_ARRAY(u[i], N);
	PRINT_ARRAY(older, N);
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { set aliases [dict get [recompile-with -fdump-tree-alias-details=stderr] stderr] } } */
/* { dg-final { judge "has the row" [unless-match {\nsums = } $aliases] } } */
/* { dg-final { judge "has the pointer" [unless-match {\nolder = } $aliases] } } */
/* { dg-final { judge "keeps them local" [if-match {\nESCAPED = [^\n]* (sums|older|newer)} $aliases] } } */
