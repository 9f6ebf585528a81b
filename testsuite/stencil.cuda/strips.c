/* The memory of an absorbing layer is updated in place, and lies in narrow arrays. Its sweeps
   stream, and each point must update it just once.  */

#include "harness.h"

enum { WIDTH = 6 };

static void waves(int n, int steps, int width, float (*p)[n], float (*v)[n],
		  float (*sides)[2 * WIDTH], float (*top)[n])
{
#pragma stencil target(cuda) tile(2)
	for (int t = 0; t < steps; t++) {
		for (int i = 2; i < n - 2; i++)
			for (int j = 2; j < n - 2; j++) {
				float slope =
					p[i][j + 1] - p[i][j] - 0.04f * (p[i + 2][j] - p[i - 1][j]);

				if (j >= n - width) {
					sides[i][j - n + width] =
						0.9f * sides[i][j - n + width] + 0.1f * slope;
					slope += sides[i][j - n + width];
				}
				v[i][j] += 0.1f * slope;
			}
		for (int i = 2; i < n - 2; i++)
			for (int j = 2; j < n - 2; j++) {
				float slope =
					v[i][j] - v[i][j - 1] - 0.04f * (v[i + 1][j] - v[i - 2][j]);

				if (i >= n - width) {
					top[n - 1 - i][j] = 0.9f * top[n - 1 - i][j] + 0.1f * slope;
					slope += top[n - 1 - i][j];
				}
				p[i][j] += 0.1f * slope;
			}
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 150);
	float *p = random_floats(n * n), *v = random_floats(n * n);
	float *sides = random_floats(n * 2 * WIDTH), *top = random_floats(WIDTH * n);

	waves(n, 3, WIDTH, (void *)p, (void *)v, (void *)sides, (void *)top);
	PRINT_ARRAY(p, n * n);
	PRINT_ARRAY(sides, n * 2 * WIDTH);
	PRINT_ARRAY(top, WIDTH * n);
}

/* { dg-final { ran-on-cuda } } */
/* { dg-final { with-runs {150 9} [list [on-cuda STANDIN_CUDA_TRACE=1 STANDIN_CUDA_SEED=5]] {judge-runs "six streams" {expr {[regexp -all {launch run_stream} [dict get $run stderr]] == 6 ? "" : "no"}}} } } */
/* { dg-final { scan-dump cu {at.owns}; nvcc-accepts-dumps } } */
