/* One nest, in a routine, sets the six faces of a cube. */
#include "harness.h"

#pragma stencil routine
static __attribute__((noipa)) void close_faces(int n, float (*u)[n][n])
{
	for (int a = 1; a < n - 1; a++)
		for (int b = 1; b < n - 1; b++) {
			u[0][a][b] = u[1][a][b];
			u[n - 1][a][b] = -u[n - 2][a][b];
			u[b][0][a] = u[b][1][a];
			u[a][n - 1][b] = u[a][n - 2][b] + (float)a;
			u[a][b][0] = u[a][b][1];
			u[b][a][n - 1] = u[b][a][n - 2] - (float)b;
		}
}

#pragma stencil routine
static __attribute__((noipa)) void smooth(int n, float (*v)[n][n], float (*u)[n][n])
{
	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			for (int k = 1; k < n - 1; k++)
				v[i][j][k] = (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
					      u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]) /
					     8;
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 31), steps = arg(argc, argv, 2, 9), cells = n * n * n;
	float *u = random_floats(cells), *v = random_floats(cells);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		close_faces(n, (void *)u);
		smooth(n, (void *)v, (void *)u);
		close_faces(n, (void *)v);
		smooth(n, (void *)u, (void *)v);
	}
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
}
