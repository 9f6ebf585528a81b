/* The compiler must still be able to evaluate a constexpr function. */
/* { dg-options "-O1 -std=c++14" } */
#include <cstdio>

constexpr int last(int n)
{
	int cells[4] = {};

#pragma stencil /* { dg-warning "its function is constexpr" } */
	for (int i = 0; i < n; i++)
		cells[i] = i;
	return cells[n - 1];
}
static_assert(last(4) == 3, "");

int main(int argc, char **)
{
	std::printf("%d\n", last(argc + 2));
}
