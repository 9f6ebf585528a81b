/* Blocks stay on their ranks, with one exchange for each time tile. */
/* { dg-additional-sources other/count_messages.c } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil distribute(2) tile(4)
	for (int t = 0; t < steps; t++) {
		double(*old)[n] = a;

		SWEEP(b, a);
		a = b;
		b = old;
	}
}

/* { dg-args "42 12" } */
/* { dg-env RANKS=3 } */
/* { dg-final { scan-report { ranks=2 grid=2 .* halo_steps=4 } } } */
/* Rank 1 gets its 20 rows, 4 more and their rims, and b's rim. Twice, both send 4 rows. */
/* { dg-final { sent {1 + 2 * 2 + 2} {8 * (25 * 42 - 4 + 2 * 22 + 40 + 2 * 2 * 4 * 40 + 2 * 20 * 40)} } } */
/* { dg-final { scan-notes {process grid \(2, 1\); one deep halo}; scan-notes {halo of 'a' is \[1, 1\]\[1, 1\] .* without corners.* 8 x b1 bytes} } } */
/* { dg-final { with-runs {"42 12"} {"RANKS=2 STENCIL_VERIFY=1" "RANKS=2 OMP_NUM_THREADS=3" ""} took-kernel-path } } */
/* { dg-final { with-runs {"42 12"} {"RANKS=2 STENCIL_TARGET=original"} {sent 0 0} } } */
