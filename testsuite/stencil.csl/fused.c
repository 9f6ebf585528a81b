/* Fusion and k-caches change the CSL, but not the bits. Names that CSL reserves are changed too. */
/* { dg-options "-O2" "-O2 -fplugin-arg-stencil-disable=fuse,kcache" } */
#define PRINTED 3
#include "float_cubes.h"

RUN
{
	float color = 0.25f * nx, cells = 1.0f / ny;

#pragma stencil target(csl) temp(d)
	FOR(t, 0, 2) {
		INSIDE(1) d[x][y][z] = color * (a[x + 1][y][z] - a[x][y - 1][z]);
		INSIDE(1) b[x][y][z] = d[x][y][z] + cells * c[x][y][z];
		FOR(task, 1, nx - 1) FOR(f32, 1, ny - 1) FOR(z, 1, nz)
			a[task][f32][z] = 0.5f * a[task][f32][z - 1] + b[task + 1][f32][z];
	}
	return 0;
}

/* { dg-final { ran-on-csl } } */
/* { dg-final { set is_plain [string match *disable* $::built(options)] } } */
/* { dg-final { [expr {$is_plain ? "scan-dump-not" : "scan-dump"}] pe.csl {^fn merged_\d+_chunk} } } */
/* { dg-final { [expr {$is_plain ? "scan-dump-not" : "scan-dump"}] pe.csl {^  var a\w*_: f32} } } */
/* { dg-final { [expr {$is_plain ? "scan-report-not" : "scan-report"}] { fused=1} } } */
