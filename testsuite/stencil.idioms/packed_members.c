/* Packed records, read by member and copied whole; and rows 2 j and 2 j + 1 of nested tables. */
#include "two_grids.h"

struct __attribute__((packed)) site {
	char kind;
	double heat;
	short age;
};

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct site(*now)[n] = calloc(n, sizeof *now), (*next)[n] = calloc(n, sizeof *next);
	double *rows[n], **planes[2] = { rows, rows + n / 2 };

	for (int i = 0; i < n; i++)
		rows[i] = b[i];
#pragma stencil
	{
		for (int t = 0; t < steps; t++) {
			EACH_INNER_CELL(i, j, n)
			{
				next[i][j].heat =
					a[i][j] + 0.4 * (now[i - 1][j].heat + now[i][j + 1].heat);
				next[i][j].age = now[i][j].age + (next[i][j].heat > 0);
			}
			EACH_INNER_CELL(i, j, n) now[i][j] = next[i][j];
		}
		for (int k = 0; k < steps / 4; k++)
			for (int i = 0; i < n / 4; i++)
				for (int j = 0; j < n; j++) {
					planes[k][2 * i + 1][j] = now[i][j].heat;
					planes[k][2 * i][j] += now[i][j].age;
				}
	}
	free(now);
	free(next);
}
