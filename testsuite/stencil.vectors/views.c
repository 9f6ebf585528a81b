/* Arrays with a stride for every axis. Cells that lie side by side get whole vectors. */
/* { dg-options "-O2" "-O3 -march=native" } */
#include "two_grids.h"

struct view {
	double *at;
	long row, cell;
};

#define AT(v, i, j) v.at[(i)*v.row + (j)*v.cell]

static void relax(int n, int steps, double scale, struct view u, struct view v)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				AT(v, i, j) = (AT(u, i - 1, j) + AT(u, i + 1, j) + AT(u, i, j - 1) +
					       AT(u, i, j + 1)) /
					      scale;

		struct view earlier = u;

		u = v;
		v = earlier;
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct view u = { *a, n, 1 }, v = { *b, n, 1 };

	relax(n, steps, 4.1, u, v);
	relax(n, steps, 4.2, (struct view){ *a, 1, n }, (struct view){ *b, 1, n });
	relax(n, steps, 4.3, u, (struct view){ *b, 1, n });
	relax(n / 2, steps, 4.4, (struct view){ *a, 2 * n, 2 }, v);
	relax(n, steps, 4.5, (struct view){ *a + n - 1, n, -1 }, v);
}

/* { dg-final { runs-everywhere "9 3" "37 4" "130 5" } } */
/* { dg-final { scan-notes {:17:\d+: .*avx2 kernel.* 5 contiguous}; scan-notes-not {left as written:} } } */
