/* A periodic grid sends its edges, however the wrap is spelled. */
/* { dg-additional-sources other/count_messages.c } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil distribute(4)
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				b[i][j] = a[i][j] + a[(i + n - 2) % n][j] -
					  a[((i + 1) % n + n) % n][j];
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				a[i][j] = 0.3 * (b[i][j] + b[i ? i - 1 : n - 1][j]);
	}
}

/* { dg-args "40 3" } */
/* { dg-env RANKS=4 } */
/* Rows: 3 blocks with 3 more go out, 4 ranks get 3 of a twice and 1 of b thrice, and 6 blocks come
   back but for the one row that rank 0 has.  */
/* { dg-final { used-all-ranks; scan-report " bytes_sent=[expr {8 * 40 * (3 * 13 + 4 * 9 + 6 * 10 - 1)}] " } } */
