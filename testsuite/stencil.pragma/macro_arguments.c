/* Arguments may be macros, constants of enumerations, and arithmetic on them. */
/* { dg-do run } */
/* { dg-options "-O2" "-O2 -save-temps=obj" } */
#include "two_grids.h"

#define WHERE cpu
#define DEPTH (1 + 2)
#define SIZES DEPTH, 2 * ROWS - 1, 0x20 / 4u
#define SCRATCH b
enum { ROWS = 3 };

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(WHERE), tile(SIZES) temp(SCRATCH)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path } } */
