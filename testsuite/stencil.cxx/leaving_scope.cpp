/* A library's destructor that must not throw, in a scope with several ways out. */
#include "harness.h"

#include <string>
#include <vector>

enum { N = 40 };
static double a[N][N], b[N][N];

int main()
{
	for (auto &line : a)
		for (double &cell : line)
			cell = noise();
#pragma stencil
	for (int t = 0; t < 9; t++) {
		for (int i = 1; i < N; i++)
			for (int j = 0; j < N; j++)
				b[i][j] += a[i - 1][j];

		std::vector<double> row(b[3], b[3] + N);
		std::string name(30 + t, 'x');

		if (t == 2)
			continue;
		if (t == 6)
			break;
		printf("%s %a\n", name.c_str(), row[t]);
	}
	PRINT_ARRAY(*b, N * N);
	return 0;
}

/* { dg-final { took-kernel-path } } */
