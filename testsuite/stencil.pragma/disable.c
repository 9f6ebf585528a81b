/* Without its passes the region is still right, and the report says what was left out. */
/* { dg-do run } */
/* { dg-options "-O2 -fplugin-arg-stencil-disable=time-tile" "-O2 -fplugin-arg-stencil-disable=fuse,kcache" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { scan-notes "not time-tiled: a pass is disabled" } } */
/* { dg-final { if {[string match *=fuse* $::built(options)]} { scan-notes-not fused } else { scan-notes fused } } } */
