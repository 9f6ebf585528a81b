/* A periodic neighbour that is chosen between two flat indices stays in its row. */
#include "two_grids.h"

#define HERE (i + j * n)
#define EAST (i < n - 1 ? HERE + 1 : HERE - (n - 1))
#define WEST (i > 0 ? HERE - 1 : HERE + (n - 1))

struct cell {
	float mass, heat, speed;
};

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *u = *a, *v = *b;
	struct cell *cells = (void *)random_floats((size_t)3 * n * n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int j = 0; j < n; j++)
			for (int i = 0; i < n; i++) {
				int west = WEST;

				v[HERE] = 0.4 * (u[EAST] + u[west]) + cells[EAST].heat -
					  cells[west].speed;
			}
		for (int j = 0; j < n; j++)
			for (int i = 0; i < n; i++)
				u[EAST] = *(i ? &v[HERE - 1] : &v[HERE + n - 1]) + 0.1 * v[HERE];
		for (int j = 0; j < n - 1; j++)
			for (int i = 0; i < n; i++)
				v[HERE] += u[i + 1 < n ? HERE + n + 1 : HERE + 1];
	}
	free(cells);
}
