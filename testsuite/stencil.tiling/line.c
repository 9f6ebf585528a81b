/* Integers on a line, of radius 3, with three rotating levels and loops for the borders. */
/* { dg-options "-O2 -DTILE=0" "-O0 -DTILE=4,5" "-O3 -march=native -DTILE=3,67" } */
#include "harness.h"

int main(int argc, char **argv)
{
	size_t n = arg(argc, argv, 1, 211);
	int left = arg(argc, argv, 2, 10);
	int *before = random_ints(n), *now = random_ints(n), *next = random_ints(n);

#pragma stencil tile(TILE)
	while (left-- > 0) {
		for (size_t i = 0; i != 3; ++i)
			next[i] = now[i + 1] / 2;
		for (size_t i = 3; i < n - 3; ++i)
			next[i] = (now[i - 3] - 2 * now[i - 1] + 3 * now[i + 2] + now[i + 3] -
				   before[i]) %
				  1009;
		for (size_t i = n - 3; i < n; ++i)
			next[i] = before[i - 1] ^ left;

		int *spare = before;

		before = now, now = next, next = spare;
	}
	PRINT_ARRAY(before, n);
	PRINT_ARRAY(now, n);
	PRINT_ARRAY(next, n);
	free(before);
	free(now);
	free(next);
}

/* { dg-final { scan-notes {:15:\d+: note: stencil: fused}; scan-notes {:19:\d+: note: stencil: fused} } } */
/* { dg-final { runs-everywhere "6 2" "7 5" "67 31" "10007 100" } } */
/* { dg-final { scan-notes {time-tiled, with skew} } } */
/* { dg-final { with-runs {"10007 100"} {STENCIL_SCHEDULES=1} {scan-stderr {^band 0: parts=3 (.|\n)* lag=1 (.|\n)* shape=W after=}} } } */
