/* Grid objects are swapped, moved and assigned. */
/* { dg-options "-O0" "-O2" } */
#include "harness.h"

#include <utility>
#include <vector>

struct grid {
	std::vector<double> cells;
	int n;

	explicit grid(int side) : cells(side * side), n(side)
	{
		for (double &x : cells)
			x = noise();
	}
	double &operator()(int i, int j)
	{
		return cells[i * n + j];
	}
};

#define SWEEP(to, from)                         \
	for (int i = 1; i < n - 1; i++)         \
		for (int j = 1; j < n - 1; j++) \
	to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1)) / 3

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37), steps = arg(argc, argv, 2, 9);
	grid u(n), next(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(next, u);
		std::swap(u, next);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(next, u);

		grid old = std::move(u);

		u = std::move(next);
		next = std::move(old);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(next, u);
		u = next;
	}
	PRINT_ARRAY(u.cells.data(), n * n);
	return 0;
}
