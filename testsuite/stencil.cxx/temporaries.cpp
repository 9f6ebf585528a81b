/* Vectors that a step, a row or a cell makes for itself, and the library's copies and fills. */
/* { dg-options -O0 -O2 "-O2 -std=c++20" "-O1 -std=c++11" } */
/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {"700 12"} {OMP_NUM_THREADS=1} { scan-report-not { tile_steps=[1-3]\M} } } } */
#include "flat_grids.h"

#include <algorithm>
#include <array>
#include <vector>

using Cells = std::vector<double>;

static Cells stepped(const Cells &old, int n)
{
	Cells next(old.size(), 0.5);

	EACH_FLAT_CELL(i, j) next[i * n + j] = MEAN(old, i * n + j);
	return next;
}

static Cells summed(const Cells &line)
{
	int n = int(line.size());
	Cells sums(n);

	sums[0] = line[0];
	for (int j = 1; j < n; j++)
		sums[j] = 0.5 * (sums[j - 1] + line[j]);
	return sums;
}

inline void by_rows(int n, const double *u, double *v)
{
	for (int i = 1; i < n - 1; i++) {
		Cells line(u + (i - 1) * n, u + i * n), sums = summed(line);

		std::copy(sums.begin(), sums.end(), v + i * n);
	}
}

static Cells flux(double a, double b)
{
	Cells parts(2);

	parts[0] = a + b;
	parts[1] = a * b;
	return parts;
}

static double from_fluxes(int n, const double *u, int k)
{
	Cells across = flux(u[k - 1], u[k + 1]), along = { u[k - n], u[k + n] };

	return 0.2 * (across[0] + across[1] + along[0] + along[1]);
}

static void whole_arrays(int steps)
{
	static std::array<std::array<double, 90>, 90> u, v;

	u[9][9] = 1;
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < 90; i++)
			for (int j = 1; j < 90; j++)
				v[i][j] = 0.5 * (u[i - 1][j] + u[i][j - 1]);
		u = v;
	}
	PRINT_ARRAY(u.data(), 90);
}

static void nested_rows(int n, int steps)
{
	std::vector<Cells> u(n, Cells(n, 1)), v = u;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_FLAT_CELL(i, j) v[i][j] = u[i - 1][j] + u[i][j + 1];
		for (Cells &row : v)
			for (double &cell : row)
				cell *= 0.4;
		u.swap(v);
	}
	PRINT_ARRAY(u[n / 2].data(), n);
}

void run(int n, int steps, double *u, double *v)
{
	Cells grid(u, u + n * n), work;

	STEPS(grid = stepped(grid, n))
	STEPS(Cells old = grid; EACH_FLAT_CELL(i, j) grid[i * n + j] = MEAN(old, i * n + j))
	PRINT_ARRAY(grid.data(), n * n);
	STEPS(double *old = new double[n * n]; std::copy(u, u + n * n, old);
	      EACH_FLAT_CELL(i, j) v[i * n + j] = MEAN(old, i * n + j); delete[] old)
	STEPS(work.assign(n * n, 0.1); EACH_FLAT_CELL(i, j) work[i * n + j] += MEAN(u, i * n + j);
	      std::copy(work.begin(), work.end(), v))
	/* Unoptimised, GCC 15's library hides the size of a copied row, which then ends the tiles.
	 */
#if defined __OPTIMIZE__ || __GNUC__ < 15
	STEPS(by_rows(n, u, v))
#endif
	STEPS(EACH_FLAT_CELL(i, j) v[i * n + j] = from_fluxes(n, u, i * n + j))
	whole_arrays(steps);
	nested_rows(n, steps);
}
