/* Long loops over grids that a sweep sees in rows, beside an array that nothing sees so. */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 61), steps = arg(argc, argv, 2, 9), cells = n * n;
	double *u = random_doubles(cells), *v = random_doubles(cells),
	       *peak = random_doubles(cells);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = 0.3 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] +
						      u[i * n + j - 1] + u[i * n + j + 1]);
		for (int c = 0; c < n * n; c++)
			if (v[c] > peak[c])
				peak[c] = v[c];
		for (int c = n; c < n * n - n; c++)
			u[c] = 0.5 * (v[c - n] + v[c + n]);
	}
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(peak, cells);
}
