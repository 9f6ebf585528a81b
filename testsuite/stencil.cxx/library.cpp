/* Containers and small functions of the library are read as the user's own helpers are. */
/* { dg-options "-O0 -g -std=c++98 -D_GLIBCXX_NO_ASSERTIONS" "-O2 -fopenmp" } */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "grids.h"

#include <algorithm>
#include <cmath>
#include <iostream>

void run(int n, int steps, grid &u, grid &v)
{
	std::vector<grid> rows(n, grid(n, 1.0));
	double change = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
#pragma omp parallel for
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				v[i * n + j] = std::max(0.5 * std::sqrt(u[(i - 1) * n + j]),
							u[i * n + std::min(j + 1, n - 1)] - 0.25);
		u.swap(v);
		if (t % 8 == 7)
			std::cout << t << ' ' << u[n + 1] << std::endl;
	}
#pragma stencil
	for (int i = 1; i < n; i++)
		for (std::size_t j = 0; j < rows[0].size(); j++) {
			rows[i][j] += u[i * n + j];
			change = std::max(change, std::abs(u[i * n + j] - v[i * n + j]));
		}
	printf("%a\n", change);
	show(rows[n - 1]);
}

/* { dg-final { took-kernel-path; scan-notes "time-tiled"; scan-notes "checks on 'u', 'v'" } } */
