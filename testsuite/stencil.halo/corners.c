/* Corners, boundary values and one-sided reads, on every path. */
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
#pragma stencil halo(u, v) comm(cart)
	for (int t = 0; t < steps; t++) {
		EACH_OWNED(i, j)
		v[i][j] = 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) +
			  0.05 * (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] +
				  u[i + 1][j + 1]);
		EACH_OWNED(i, j) u[i][j] = 0.5 * v[i][j] + 0.25 * (v[i - 1][j] + v[i][j + 1]);
	}
}

/* { dg-env RANKS=1 RANKS=2 RANKS=4 RANKS=6 } */
/* { dg-final { used-all-ranks } } */
/* { dg-final { scan-notes {halo of 'v' is \[1, 0\]\[0, 1\] .* without corners} } } */
/* { dg-final { with-runs {"400 390 60"} {RANKS=4 "RANKS=2 OMP_NUM_THREADS=3"} {scan-report { overlaps=\d+}} } } */
/* { dg-final { with-runs {""} {"RANKS=4 STENCIL_TARGET=original" "RANKS=4 STENCIL_SKIP=corners.c:6"} {scan-report { runs=0 fallbacks=1 }} } } */
/* { dg-final { with-runs {""} {"RANKS=4 STENCIL_VERIFY=1"} used-all-ranks } } */
/* { dg-final { with-runs {"2 9"} RANKS=6 {fails-with {rank \d's block is too thin}} } } */
