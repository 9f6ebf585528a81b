/* Sorts and searches within a cell, with fixed lengths and with variable ones. */
/* { dg-args "" "40 1" "40 20" } */
#include "two_grids.h"

static const double bands[] = { -0.6, -0.2, 0.1, 0.7 };

static int band_of(double x)
{
	for (int k = 0; k < 4; k++)
		if (x < bands[k])
			return k;
	return -1;
}

static int level_of(double x, const double *levels, int count)
{
	for (int k = 0; k < count; k++) {
		if (x < levels[k])
			return k;
		if (x > 0.95)
			break;
	}
	return 0;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *levels = random_doubles(steps + 1);
	int kept = steps < 5 ? steps : 5;

#pragma stencil
	{
		EACH_INNER_CELL(i, j, n)
		{
			double p[5] = { a[i][j], a[i - 1][j], a[i + 1][j], a[i][j - 1],
					a[i][j + 1] };

			for (int x = 0; x < 3; x++) {
				int least = x;

				for (int y = x + 1; y < 5; y++)
					if (p[y] < p[least])
						least = y;

				double old = p[x];

				p[x] = p[least];
				p[least] = old;
			}
			b[i][j] = p[2] + band_of(p[4]);
		}
		EACH_INNER_CELL(i, j, n)
		{
			int k = 0;

			while (k < steps && levels[k] < b[i][j])
				k++;
			a[i][j] = levels[k] + k + levels[level_of(a[i][j], levels, steps)];
		}
		EACH_INNER_CELL(i, j, n)
		{
			double p[5] = { a[i][j], a[i - 1][j], a[i + 1][j], a[i][j - 1],
					a[i][j + 1] };

			for (int x = 1; x < kept; x++) {
				double key = p[x];
				int y;

				for (y = x - 1; y >= 0 && p[y] > key; y--)
					p[y + 1] = p[y];
				p[y + 1] = key;
			}
			b[i][j] += p[kept / 2];
		}
	}
	free(levels);
}

/* A long search is better left to stop early. */
/* { dg-final { with-runs {"40 100"} {OMP_NUM_THREADS=2} {fell-back .} } } */
