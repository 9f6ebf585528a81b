/* The user's names and file name stay text in CUDA's C++. */
#include "two_grids.h"

#line 1 "odd\\\nname*\".c"
static void blend(int n, double (*class)[n], double (*threadIdx)[n], double tile, int new)
{
#pragma stencil target(cuda)
	for (int row = 1; row < n - 1; row++)
		for (int this = 1; this < n - 1; this ++)
			class[row][this] = tile * threadIdx[row - 1][this] + new;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	blend(n, a, b, 0.5, steps);
}

/* { dg-final { scan-stderr {target=cuda runs=1 fallbacks=0}; scan-dump cu {class_\d+\[row_\d+\]\[this_\d+\]}; nvcc-accepts-dumps } } */
