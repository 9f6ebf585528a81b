/* An exception must leave the later points untouched. */
#include <array>
#include <cstdio>

static std::array<double, 40> a, b;

int main()
{
	try {
#pragma stencil
		for (int i = 0; i < 40; i++)
			b[i] = a.at(i + 5) + 1; /* { dg-warning "it calls 'at' of the C.. library" } */
	} catch (...) {
		std::printf("%a %a\n", b[34], b[35]);
	}
}
