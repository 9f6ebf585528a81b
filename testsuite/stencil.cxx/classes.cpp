/* Regions in members, constructors, templates and lambdas, over grids with operator(). */
/* { dg-options "-O1 -g -std=c++14 -flto" } */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "grids.h"

#include <utility>

namespace {
template <typename T> struct view {
	T *data;
	int n;

	view(T *data, int n) : data(data), n(n)
	{
	}
	T &operator()(int i, int j) const noexcept
	{
		return data[i * n + j];
	}
};
} // namespace

struct base {
	int n;
};

struct solver : virtual base {
	static constexpr int rows = 8;
	double *u, *v;
	grid scratch;

	solver(int side, double *u, double *v) : u(u), v(v), scratch(side * side)
	{
		n = side;
#pragma stencil
		for (double &x : scratch)
			x = 0.5;
	}

	virtual void advance(int steps);
};

void solver::advance(int steps)
{
	const int n = this->n;

#pragma stencil resident(u, this->v)
	while (steps--) {
#pragma stencil temp(scratch) tile(rows)
		{
			EACH_INNER_CELL scratch[i * n + j] = AVERAGE(u);
			EACH_INNER_CELL v[i * n + j] = 2 * scratch[i * n + j];
		}
		std::swap(u, v);
	}
}

/* The block declares nothing, so its braces are gone from each instance. */
template <typename T, int reach> void relax(int n, view<T> from, view<T> to)
{
	int i, j;

#pragma stencil
	{
		for (i = reach; i < n; i++)
			for (j = 0; j < n; j++)
				to(i, j) = from(i - reach, j) / 3;
	}
	for (i = 0; i < n; i++)
		printf("%s", to(i, 0) > 9 ? "large" : "");
}

void run(int n, int steps, grid &u, grid &v)
{
	auto half = [](double x) { return 0.5 * x; };
	auto scale = [&](auto *to) {
#pragma stencil
		for (int i = 0; i < n * n; i++)
			to[i] = half(to[i]) + steps;
	};

	solver(n, u.data(), v.data()).advance(steps);
	relax<double, 1>(n, { u.data(), n }, { v.data(), n });
	relax<double, 2>(n, { v.data(), n }, { u.data(), n });
	scale(u.data());
}

/* { dg-final { scan-notes "'scratch'" } } */
/* { dg-final { scan-report-not {fallbacks=[1-9]} } } */
/* { dg-final { foreach line {35 49 63 77} { scan-report ":$line: .* runs=\[1-9\]" } } } */
