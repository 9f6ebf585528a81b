/* The report, and the variables that choose where regions run. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	for (int t = 0; t < 3; t++) {
#pragma stencil
		SWEEP(b, a);
#pragma stencil
		SWEEP(a, b);
	}
	if (steps < 0) {
#pragma stencil
		SWEEP(b, a);
	}
}

/* { dg-final { set line {stencil: \S+/settings\.c:%d: target=cpu runs=%d fallbacks=0 seconds=\d+\.\d{3}(?: threads=\d tile_steps=\d+)?\n} } } */
/* { dg-final { scan-stderr \\A[format $line 7 3][format $line 9 3][format $line 13 0]\\Z } } */
/* { dg-final { with-runs {""} {STENCIL_REPORT= STENCIL_REPORT=0} {scan-stderr {\A\Z}} } } */

/* { dg-final { with-runs {300} {STENCIL_TARGET=} {scan-report {:7: target=cpu runs=3 fallbacks=0}} } } */
/* { dg-final { with-runs {3} {STENCIL_TARGET=cpu} {scan-report {:7: target=cpu runs=3 fallbacks=0}} } } */
/* { dg-final { with-runs {""} {STENCIL_TARGET=original} {scan-report-not {runs=[1-9]|target=cpu}; fell-back STENCIL_TARGET=original} } } */
/* { dg-final { with-runs {""} {STENCIL_TARGET=cuda} {fails-with {^stencil: .*no region was compiled with target\(cuda\)}} } } */
/* { dg-final { with-runs {""} {STENCIL_TARGET=csl} {fails-with {^stencil: .*no region was compiled with target\(csl\)}} } } */
/* { dg-final { with-runs {""} {STENCIL_TARGET=gpu} {fails-with {gpu is none of original, cpu, cuda, csl and offload}} } } */
/* { dg-final { with-runs {""} {STENCIL_ISA=sse9} {fails-with {sse9 is none of portable, neon, avx2 and avx512}} } } */

/* { dg-final { proc skip {args} { lmap list $args {string cat STENCIL_SKIP=$list} } } } */
/* { dg-final { with-runs {""} [skip settings.c:7 stencil.runtime/settings.c:7 other.c:9,settings.c:7] {scan-report {:7: target=original runs=0 fallbacks=3 .* reason="STENCIL_SKIP names it"$}; scan-report {:9: target=cpu runs=3}} } } */
/* { dg-final { with-runs {""} [skip settings.c:9,settings.c:7] {scan-report-not {runs=[1-9]}} } } */
/* { dg-final { with-runs {""} [skip tings.c:7 settings.c:8 other/settings.c:7] {scan-report-not target=original} } } */
/* { dg-final { with-runs {""} [skip settings.c :7 settings.c:0 settings.c:7x settings.c:7,,] {fails-with {where FILE:LINE is expected}} } } */
