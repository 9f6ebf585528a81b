/* One counter numbers the blocks of a plane. They are removed, unless the sweep asks where they
 * lie. */
#include "two_grids.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int across = (n + 7) / 8, whole = n / 8;

#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int k = 0; k < across * across; k++)
			for (int i = k / across * 8; i < MIN(k / across * 8 + 8, n); i++)
				for (int j = k % across * 8; j < MIN(k % across * 8 + 8, n); j++)
					b[i][j] = 0.5 * b[i][j] + a[i][j] * t;
#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int k = 0; k < whole * whole; k++) {
			int top = k / whole * 8, left = k % whole * 8;

			if (top == 0 || left == 0 || top + 8 >= n || left + 8 >= n)
				continue;
			for (int i = top; i < top + 8; i++)
				for (int j = left; j < left + 8; j++)
					a[i][j] += AVERAGE(b, i, j);
		}
		/* The order of the blocks shows in the result. */
#pragma stencil
	for (int k = 0; k < whole * whole; k++)
		for (int i = k / whole * 8; i < k / whole * 8 + 8; i++)
			for (int j = k % whole * 8; j < k % whole * 8 + 8; j++)
				if (i > 0 && j + 1 < n)
					b[i][j] += 0.25 * b[i - 1][j + 1];
}

/* { dg-final { runs-everywhere "8 2" "43 7" "64 3" } } */
/* { dg-final { scan-notes {:13:.*blocks removed}; scan-notes-not {:(19|30):.*blocks removed} } } */
/* Tiles of the grid would each have to search all blocks. */
/* { dg-final { scan-notes-not {:19:.*nest accepted.*time tiles} } } */
