/* Loops that damp opposite sides of a grid share its time tiles. Where the sides meet, the order of
   their updates shows.  */
#include "harness.h"

#define EACH(i, first, end) for (int i = first; i < (end); i++)

static void run(int inner, int width, float *memory, const float *weight)
{
	int n = inner + 2 * width;
	float(*u)[n][n] = (void *)memory, (*v)[n][n] = u + n;

#pragma stencil
	for (int t = 0; t < 6; t++) {
		float(*old)[n][n] = u;

		EACH(i, 1, n - 1)
		EACH(j, 1, n - 1)
		EACH(k, 1, n - 1)
		v[i][j][k] = 0.3f * (u[i - 1][j][k] + u[i][j + 1][k] + u[i][j][k - 1]);
		EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, width)
		{
			v[i][j][k] *= weight[k];
			v[i][j][n - 1 - k] += weight[k];
		}
		EACH(i, 0, n) EACH(j, 0, width) EACH(k, 0, n)
		{
			v[i][width - 1 - j][k] *= weight[j];
			v[i][n - width + j][k] += u[i][n - width + j][k];
		}
		EACH(i, 0, 3) EACH(j, 0, n) EACH(k, 0, n)
		{
			v[i][j][k] *= weight[i];
			v[n - 1 - i][j][k] += weight[i];
		}
		u = v;
		v = old;
	}
	PRINT_ARRAY(memory, 2 * (size_t)n * n * n);
}

int main(int argc, char **argv)
{
	enum { MOST = 110 };
	static float memory[2 * MOST * MOST * MOST], weight[MOST];

	EACH(i, 0, 2 * MOST * MOST * MOST) memory[i] = weight[i % MOST] = (float)noise();
	run(arg(argc, argv, 1, 40), arg(argc, argv, 2, 5), memory, weight);
}

/* { dg-final { with-runs {"-3 6" "-1 3"} {{}} { fell-back collide } } } */
/* { dg-final { runs-everywhere "9 0" "0 4" "17 19" } } */
