/* Periodic grids are time-tiled away from their seams, however the wrap is spelled. */
/* { dg-args "" "2" "3" "5 4" "19 30" "70 11" } */
#include "two_grids.h"

#include <math.h>

#define SWAP(a, b)                   \
	do {                         \
		void *kept = a;      \
		(a) = b, (b) = kept; \
	} while (0)

#define EACH_CELL(type, i, j, n)       \
	for (type i = 0; i < (n); i++) \
		for (type j = 0; j < (n); j++)

enum { SIDE = 128 };

static float fixed[2][SIDE][SIDE];

static void on_fixed_grid(int steps)
{
	EACH_CELL(int, i, j, SIDE) fixed[0][i][j] = (float)noise();
#pragma stencil tile(4, 5, 33)
	for (int t = 0; t < steps + 2; t++)
		EACH_CELL(int, i, j, SIDE)
	fixed[~t & 1][i][j] = fixed[t & 1][(i - 1) & (SIDE - 1)][j] / 2 -
			      fixed[t & 1][(i + 2) % SIDE][(j + 1) % SIDE] / 3;
	PRINT_ARRAY(fixed, 2);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	size_t m = n;
	double top = 0, (*c)[n] = allocate(n * sizeof *c);

#pragma stencil tile(5, 4, 9)
	for (int t = 0; t < steps; t++) {
		EACH_CELL(int, i, j, n)
		b[i][j] = (a[(i - 1 + n) % n][j] + a[(i + 2) % n][(j + n - 1) % n] + a[i][j]) / 3;
		SWAP(a, b);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_CELL(size_t, i, j, m) b[i][j] -= (a[(i + 1) % m][j] - a[i][j]) / 4;
		EACH_CELL(int, i, j, n) a[i][j] -= (b[i][j] - b[i ? i - 1 : n - 1][j]) / 4;
	}
	/* A store crosses the seam. */
#pragma stencil tile(3, 2, 8)
	for (int t = 0; t < steps; t++) {
		EACH_CELL(int, i, j, n)
		{
			c[i][j] = a[i][j] + a[i][j ? j - 1 : j];
			b[i + 1 < n ? i + 1 : 0][j] = a[i][j] / 3;
		}
		EACH_CELL(int, i, j, n) a[i][j] = (b[i][j] + c[i][j]) / 2;
	}
	free(c);
#pragma stencil tile(4, 3, 16)
	for (int t = 0; t < steps; t++) {
		for (int j = 1; j < n - 1; j++) {
			a[0][j] = a[n - 2][j];
			a[n - 1][j] = a[1][j];
		}
		for (int i = 0; i < n; i++) {
			a[i][0] = a[i][n - 2];
			a[i][n - 1] = a[i][1];
		}
		SWEEP(b, a);
		SWAP(a, b);
		if (t % 5 == 4)
			EACH_INNER_CELL(i, j, n) top = fmax(top, fabs(a[i][j]));
	}
	printf("%a\n", top);
	on_fixed_grid(steps);
}

/* { dg-final { runs-everywhere "41 9" } } */
/* { dg-final { with-runs {"41 9"} {""} {scan-report {\A(.* periodic_tiles=[1-9].*\n?){5}\Z}} } } */
/* { dg-final { scan-notes {axis 1 wraps around}; scan-notes-not {not time-tiled: (?!.*'state')} } } */
