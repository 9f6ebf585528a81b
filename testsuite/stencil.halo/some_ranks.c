/* A boundary and a source that only some ranks run, around a red-black sweep in place. */
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	int y = rows / 2 - top + G, x = columns / 2 - left + G, parity = (top + left) % 2;
	int has_source = y >= G && y < n + G && x >= G && x < m + G, at_top = !top;

#pragma stencil halo(u, v) comm(cart)
	for (int t = 0; t < steps; t++) {
		if (at_top)
			for (int j = 0; j < m + 2 * G; j++)
				u[0][j] = 0.5 * u[1][j];
		for (int colour = 0; colour < 2; colour++)
			for (int i = G; i < n + G; i++)
				for (int j = G + (i + colour + parity) % 2; j < m + G; j += 2)
					u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
							  u[i][j + 1]);
		EACH_OWNED(i, j) v[i][j] = u[i + 1][j];
		if (has_source)
			u[y][x] += 1;
		EACH_OWNED(i, j) v[i][j] += u[i + 1][j];
	}
}

/* { dg-env RANKS=4 RANKS=6 } */
/* { dg-final { used-all-ranks; scan-notes {only some ranks may run this nest} } } */
/* { dg-final { with-runs {"450 410 30"} RANKS=4 used-all-ranks } } */
