/* The compiler must still be able to evaluate a constexpr function. */
/* { dg-options "-O1 -std=c++14" } */
#include <cstdio>

#ifndef FIXED
constexpr
#endif
int last(int n)
{
	int cells[4] = {};

#pragma stencil /* { dg-warning "its function is constexpr" } */
	for (int i = 0; i < n; i++)
		cells[i] = i;
	return cells[n - 1];
}
#ifndef FIXED
static_assert(last(4) == 3, "");
#endif

int main(int argc, char **)
{
	std::printf("%d\n", last(argc + 2));
}

/* { dg-final { fix-works -DFIXED } } */
