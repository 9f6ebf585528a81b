/* An exception leaves a `resident` scope, also one in C. */
/* { dg-options "-O0" "-O2" } */
/* { dg-cuda } */
/* { dg-c-sources other/scope.c } */
#include "harness.h"

enum { n = 40 };
static double *a, *b;

extern "C" void run_scope(double *a, double *b, void (*body)(int cycle));

static void relax(int cycle)
{
#pragma stencil
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			a[i * n + j] += 0.5 * (b[(i - 1) * n + j] + b[i * n + j + 1]);
	if (cycle == 3)
		throw cycle;
}

int main()
{
	a = (double *)random_doubles(n * n);
	b = (double *)random_doubles(n * n);
	try {
#pragma stencil resident(a, b)
		for (int cycle = 0; cycle < 5; cycle++)
			relax(cycle);
	} catch (int) {
		PRINT_ARRAY(a, n * n);
	}
	try {
		run_scope(a, b, relax);
	} catch (int) {
		PRINT_ARRAY(a, n * n);
	}
	relax(0);
	PRINT_ARRAY(a, n * n);
	return 0;
}

/* { dg-final { ran-on-cuda } } */
