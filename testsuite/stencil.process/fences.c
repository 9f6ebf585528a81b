/* Statements that may see or change the floating-point state, or tell others to look at a grid,
   wait for the sweeps before them.  */
/* { dg-options "-O0 -frounding-math" "-O2 -frounding-math" } */
/* { dg-final { took-kernel-path } } */
#include "two_grids.h"

#include <errno.h>
#include <fenv.h>
#include <stdatomic.h>

static volatile int progress;
static atomic_int published;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		fesetround(t % 2 ? FE_UPWARD : FE_DOWNWARD); /* { dg-note "ends the tiles" } */
		SWEEP(a, b);
		progress = t;			 /* { dg-note "ends the tiles" } */
		atomic_fetch_add(&published, 1); /* { dg-note "ends the tiles" } */
		__asm__ volatile("");		 /* { dg-note "ends the tiles" } */
		errno = 0;			 /* { dg-note "ends the tiles" } */
#ifdef __SSE2__
		SWEEP(b, a);
		__builtin_ia32_ldmxcsr(0x7f80);
		SWEEP(a, b);
#endif
	}
	fesetround(FE_TONEAREST);
}

/* { dg-additional-options -fplugin-arg-stencil-report=all } */
