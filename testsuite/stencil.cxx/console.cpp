/* A progress line on std::cout keeps the tiles, and its place among the results that are printed.
 */
#include "harness.h"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <utility>

int main()
{
	int n = 90;
	double *u = (double *)random_doubles(n * n), *v = (double *)random_doubles(n * n);

#pragma stencil
	for (int t = 0; t < 8; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				v[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[(i + 1) * n + j]);
		std::swap(u, v);
		std::cout << "step " << std::setw(4) << t << ' ' << 0.1 * t << std::endl;
	}
#pragma stencil
	for (int t = 0; t < 8; t++) {
		double most = 0;

		for (int c = 0; c < n * n; c++)
			most = std::fmax(most, std::fabs(u[c] += 0.1 * v[c]));
		printf("%a\n", most);
		std::cout << t << std::flush;
		std::cout << most;
		std::cout << " " << u[n + t] << "\n";
	}
	PRINT_ARRAY(u, n * n);
	return 0;
}

/* { dg-final { took-kernel-path; with-runs {{}} {OMP_NUM_THREADS=1} {scan-report {:15: .* tile_steps=8}} } } */
