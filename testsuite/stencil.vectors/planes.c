/* Two planes of a wide stencil run at once, and an odd one alone. The second has its own counter,
   conditions and stores.  */
/* { dg-args "" "5" "6" "22" } */
#include "harness.h"

static void smooth(int n, float (*u)[n][n], float (*v)[n][n], const float *weight)
{
#pragma stencil
	for (int t = 0; t < 3; t++) {
		for (int i = 2; i < n - 2; i++)
			for (int j = 0; j < n; j++)
				for (int k = 0; k < n; k++) {
					float sum = u[i - 2][j][k] + u[i - 1][j][k] + u[i][j][k] +
						    u[i + 1][j][k] + u[i + 2][j][k];

					if (k >= i && sum > 0)
						sum -= u[i][j][k - 1];
					if (i % 3 || sum > 0)
						v[i][j][k] += weight[i] * sum / i;
				}

		float(*old)[n][n] = u;

		u = v;
		v = old;
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 43);
	size_t cells = (size_t)n * n * n;
	float *u = random_floats(cells), *v = random_floats(cells), *weight = random_floats(n);

	smooth(n, (void *)u, (void *)v, weight);
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
	free(u);
	free(v);
	free(weight);
}

/* { dg-final { runs-everywhere 43; scan-notes "two planes of 'i' at once share 4 loads" } } */
