/* A routine with a nest for each of many schemes is built lightly, but keeps its vectors. */
/* { dg-options "-O2" "-O3 -march=native -fopenmp" } */
/* { dg-additional-options "-fplugin-arg-stencil-routines" } */
/* { dg-additional-sources other/schemes.c } */
#include "two_grids.h"

void apply(int scheme, int n, double (*to)[n], double (*from)[n]);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		apply(t * 7 % 40, n, b, a);
		apply(t * 11 % 40, n, a, b);
	}
}

/* { dg-final { took-kernel-path; runs-everywhere "67 20"; with-runs {"900 6"} {{}} tiled-in-time } } */
/* { dg-final { scan-dump kernels {\.portable [^\n]*\(spare\)} } } */
/* { dg-final { scan-dump-not kernels {\.avx\w* [^\n]*\(spare\)} } } */
