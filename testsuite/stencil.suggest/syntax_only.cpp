/* C++ under -fsyntax-only, through an accessor and a template. A system header's loops are not named. */
/* { dg-options -fsyntax-only } */
#include <vector>

#include "programs/library.h"

template <typename T> struct Line {
	std::vector<T> cells;

	T &operator()(int i)
	{
		return cells[i];
	}
};

template <typename T> void smooth(int n, Line<T> &to, Line<T> &from)
{
	for (int i = 1; i < n; i++) /* { dg-note "here would accept this nest" } */
		to(i) = from(i - 1) + from(i);
}

void run(int n, Line<float> &a, Line<float> &b)
{
	smooth(n, a, b);
	differences(n, a.cells.data(), b.cells.data());
}

/* { dg-final { proposes 1 } } */
