/* Sums that keep their order, in the forms that a tape must hold. The test defines REGION. */
#include "harness.h"

#include <math.h>

static void sum_all_ways(int n, int m, float (*a)[m], float (*b)[m], const double *weight)
{
	float residual = 0, narrow = 1;
	double dot = 0.5, by_rows = 0, downwards = 0, flat = 0;
	int count = 3;

	REGION
	{
		/* Under a condition, with a count, and in place. */
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < m; j++) {
				float change = a[i - 1][j] + a[i + 1][j] - b[i][j];

				b[i][j] += 0.25f * change;
				if (change > 0.5f) {
					residual += change;
					count++;
				}
			}
		/* No store; terms of both signs; one that only the row decides; a wider one. */
		for (int i = 0; i < n; i++)
			for (int j = 0; j < m; j++) {
				dot -= (a[i][j] - 0.5) * b[i][j];
				dot += weight[i];
				narrow += 0.1 * a[i][j > 0 ? j - 1 : 0];
			}
		for (int i = 0; i < n; i++) {
			double row = 0;

			for (int j = 0; j < m; j++)
				row += b[i][j];
			by_rows += row * weight[i];
		}
		for (int i = n - 1; i >= 0; i--)
			for (int j = m - 1; j >= 0; j -= 2)
				downwards += a[i][j] * 0.3 + i;
		for (int i = 0; i < n; i++)
			flat += sqrt(fabs(weight[i]));
	}
	printf("%a %d %a %a %a %a %a\n", residual, count, dot, narrow, by_rows, downwards, flat);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 41), m = arg(argc, argv, 2, 1100);
	float *a = random_floats(n * m), *b = random_floats(n * m);
	double *weight = random_doubles(n);

	sum_all_ways(n, m, (float(*)[m])a, (float(*)[m])b, weight);
	PRINT_ARRAY(b, n * m);
	free(a);
	free(b);
	free(weight);
	return 0;
}
