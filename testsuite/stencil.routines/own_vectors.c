/* The flag builds no kernels for an instruction set that the options rule out. */
/* { dg-options "-O2 -mno-avx512f" } */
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

/* { dg-final { runs-everywhere "67 20"; scan-dump kernels {\.avx2 }; scan-dump-not kernels {\.avx512 } } } */
