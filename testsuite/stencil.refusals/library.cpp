/* A vector that grows may move. */
#include <cstdio>
#include <vector>

static double a[40], b[40];

int main()
{
	std::vector<double> all;

#pragma stencil
	for (int i = 0; i < 40; i++) {
		b[i] = a[i] + 1;
		all.push_back(b[i]); /* { dg-warning "it calls 'vector::push_back' of the C.. library" } */
	}
	std::printf("%a\n", all[34]);
}
