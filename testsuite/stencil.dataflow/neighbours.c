/* Ways to find a cell's neighbours: in a window, around a torus, upwind, and by a variable. */
/* { dg-final { scan-notes-not {; scalar} } } */
#include "flat_grids.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define EACH_CELL(i, j)             \
	for (int i = 0; i < n; i++) \
		for (int j = 0; j < n; j++)

static double window_mean(int n, const double *u, int i, int j)
{
	double sum = 0;
	int count = 0;

	for (int y = MAX(i - 1, 0); y <= MIN(i + 1, n - 1); y++)
		for (int x = j ? j - 1 : j; x <= (j == n - 1 ? j : j + 1); x++, count++)
			sum += u[y * n + x];
	return sum / count;
}

static double offset_mean(int n, const double *u, int i, int j)
{
	double sum = 0;

	for (int y = i ? -1 : 0; y <= (i < n - 1 ? 1 : 0); y++)
		for (int x = j ? -1 : 0; x <= (j == n - 1 ? 0 : 1); x++)
			sum += u[(i + y) * n + j + x];
	return sum / 9;
}

/* Lattice Boltzmann codes often keep their directions as reals. */
static double by_reals(int n, const double *u, int i, int j)
{
	static const double down[] = { -1, 0, 1 }, right[] = { 0, 1, -1 };
	double sum = 0;

	for (int d = 0; d < 3; d++)
		sum += u[(int)(i + down[d]) * n + (int)(j + right[d])];
	return sum / 3;
}

static int by_loops(int i, int n)
{
	while (i < 0)
		i += n;
	while (i >= n)
		i -= n;
	return i;
}

static int by_remainders(int i, int n)
{
	return (i % n + n) % n;
}

static int by_truths(int i, int n)
{
	return i + n * (i < 0) - n * (i >= n);
}

#define AROUND(wrap) \
	EACH_CELL(i, j) v[i * n + j] = 0.5 * (u[wrap(i - 1, n) * n + j] + u[i * n + wrap(j + 1, n)])

static double flat_walls(int n, const double *u, int i, int k)
{
	return 0.5 * (u[k + (i ? -n : 0)] + u[i == n - 1 ? k + n - n * n : k + n]);
}

static double upwind(int n, const double *u, int i, int j)
{
	int k = i * n + j, row = u[k] > 0 ? n : -n;

	return 0.5 * (u[k - row] + u[i * n + j - (u[k + 1] > 0)]);
}

void run(int n, int steps, double *u, double *v)
{
	int offset[] = { arg(0, NULL, 1, 1), arg(0, NULL, 1, n) };

	STEPS(EACH_CELL(i, j) v[i * n + j] = window_mean(n, u, i, j))
	STEPS(EACH_CELL(i, j) v[i * n + j] = offset_mean(n, u, i, j))
	STEPS(EACH_FLAT_CELL(i, j) v[i * n + j] = by_reals(n, u, i, j))
	STEPS(AROUND(by_loops))
	STEPS(AROUND(by_remainders))
	STEPS(AROUND(by_truths))
	STEPS(EACH_CELL(i, j) v[i * n + j] = flat_walls(n, u, i, i * n + j))
	STEPS(EACH_FLAT_CELL(i, j) v[i * n + j] = upwind(n, u, i, j))
	STEPS(int far = offset[t % 2];
	      EACH_FLAT_CELL(i, j) v[i * n + j] = 0.5 * (u[i * n + j - far] + u[i * n + j + far]))
}
