/* Time levels that are picked at run time: as the last subscript, and as rows of a table. */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 29), now = 0;
	double(*cells)[n][2] = random_doubles(2 * n * n);
	double *lines[2] = { random_doubles(n), random_doubles(n) };

#pragma stencil
	for (int t = 0; t < 7; t++) {
#pragma omp parallel for
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				cells[i][j][(t + 1) % 2] =
					cells[i - 1][j + 1][t % 2] - cells[i][j - 1][t % 2];
#pragma omp parallel for
		for (int i = 1; i < n; i++)
			if (lines[now][i] > 0)
				lines[1 - now][i] = lines[now][i - 1] / 3;
		now = 1 - now;
	}
	PRINT_ARRAY(cells, n);
	PRINT_ARRAY(lines[0], n);
	PRINT_ARRAY(lines[1], n);
}

/* { dg-final { scan-notes-not sequential } } */
