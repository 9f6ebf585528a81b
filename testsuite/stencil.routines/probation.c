/* Small nests of routines run as written until a step shows a surplus. Arguments: the cells of a
   border, which comes first and twice; those of the sweep; and the steps.  */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" } */
/* { dg-env STENCIL_TARGET= } */
/* { dg-args "5 20000 4" "350 350 30" } */
#include "harness.h"

__attribute__((noipa)) void smooth(int n, double *to, const double *from)
{
	for (int i = 1; i < n - 1; i++)
		to[i] = 0.5 * (from[i - 1] + from[i + 1]);
}

int main(int argc, char **argv)
{
	int border = arg(argc, argv, 1, 0), n = arg(argc, argv, 2, 0),
	    steps = arg(argc, argv, 3, 0);
	double *a = random_doubles(n), *b = random_doubles(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		smooth(border, a, b);
		smooth(border, b, a);
		smooth(n, a, b);
	}
	PRINT_ARRAY(a, n);
}

/* { dg-final { ran-generated-code; scan-report-not "too small" } } */
/* { dg-final { with-runs {"5 9 30"} {STENCIL_TARGET=} { scan-report "runs=0 fallbacks=1 .*too small" } } } */
/* { dg-final { with-runs {"5 9 2"} {STENCIL_TARGET=} { scan-report "runs=0 fallbacks=0 .*too small" } } } */
/* { dg-final { with-runs {"5 9 2"} {STENCIL_TARGET=cpu "STENCIL_TARGET= STENCIL_VERIFY=1"} took-kernel-path } } */
