#include "solver.h"

heat::heat(int n) : n(n), u(n * n), v(n * n)
{
	for (int i = 0; i < n * n; i++)
		u[i] = i % 7;
}

#pragma stencil routine
template <class T> void smooth(int n, std::vector<T> &to, const std::vector<T> &from)
{
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			to[i * n + j] = 0.5 * (from[(i - 1) * n + j] + from[i * n + j + 1]);
}

template void smooth(int, std::vector<double> &, const std::vector<double> &);

#pragma stencil routine
void heat::step()
{
	smooth(n, v, u);
	u.swap(v);
	if (++steps == 10)
		throw steps;
}

#pragma stencil routine
std::string heat::label(std::string prefix) const
{
	return prefix + std::to_string(u[n + 1]);
}
