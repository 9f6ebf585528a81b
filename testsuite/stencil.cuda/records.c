/* Cells of several members stream whole, whichever members each sweep uses. */

#include "harness.h"

struct cell {
	float height, east;
	short wet, unused;
	double south;
};

static void flow(int n, int steps, struct cell (*c)[n])
{
#pragma stencil target(cuda) tile(2)
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n - 1; j++) {
				c[i][j].east += 0.1f * (c[i][j + 1].height - c[i][j].height);
				if (c[i + 1][j + 1].wet)
					c[i][j].south +=
						0.1 * (c[i + 1][j].height - c[i][j].height);
			}
		for (int i = 1; i < n; i++)
			for (int j = 1; j < n; j++)
				c[i][j].height += c[i][j].east - c[i][j - 1].east + c[i][j].south -
						  c[i - 1][j].south;
	}
}

static void mix(int n, int steps, float (*u)[n][n][3], float (*v)[n][n][3])
{
#pragma stencil target(cuda) tile(2)
	for (int t = 0; t < steps; t++) {
		float(*old)[n][n][3] = u;

		for (int k = 1; k < n - 1; k++)
			for (int i = 1; i < n - 1; i++)
				for (int j = 1; j < n - 1; j++) {
					v[k][i][j][0] =
						0.5f * (u[k - 1][i][j][1] + u[k][i + 1][j - 1][2]);
					v[k][i][j][1] =
						0.5f * (u[k + 1][i][j][2] + u[k][i - 1][j][0]);
					v[k][i][j][2] = 0.5f * (u[k][i][j + 1][0] + u[k][i][j][1]);
				}
		u = v;
		v = old;
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 70), m = n / 2;
	struct cell *cells = calloc(n * n, sizeof *cells);
	double *noise = random_doubles(n * n);
	float *u = random_floats(3 * m * m * m), *v = random_floats(3 * m * m * m);

	for (int i = 0; i < n * n; i++) {
		cells[i].height = noise[i];
		cells[i].wet = i % 7;
		cells[i].unused = i;
	}
	flow(n, 5, (void *)cells);
	mix(m, 5, (void *)u, (void *)v);
	PRINT_ARRAY(cells, n * n);
	PRINT_ARRAY(u, 3 * m * m * m);
	PRINT_ARRAY(v, 3 * m * m * m);
}

/* { dg-final { ran-on-cuda; scan-report {:13: .* depth=2$}; scan-report {:31: .* depth=2$} } } */
/* { dg-final { scan-dump cu {record<}; nvcc-accepts-dumps } } */
