/* A 2-D grid in tiles, and extremes whose zeros and NaNs depend on the order of the points. */
/* { dg-options "-O2 -fplugin-arg-stencil-strict" } */
/* { dg-args "37 29" "5 6" } */
#include "harness.h"

#include <math.h>

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), m = arg(argc, argv, 2, 0);
	float(*a)[m] = random_floats(n * m), (*b)[m] = random_floats(n * m);
	float(*odd)[m] = random_floats(n * m), *weight = random_floats(m);
	float first = -1, after_nan = -1;

	for (int i = 0; i < n * m; i++)
		odd[0][i] = noise() < 0.05 ? NAN : noise() < 0.8 ? -noise() : noise() < 0.5 ? 0.0f : -0.0f;
#pragma stencil target(csl)
	{
		for (int t = 0; t < 4; t++) {
			for (int i = 1; i < n - 1; i++)
				for (int j = 1; j < m - 1; j++)
					b[i][j] = 0.25f * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1]) +
						  weight[j] * a[i + 1][j + 1];
			float(*old)[m] = a;

			a = b, b = old;
		}
		for (int i = 0; i < n; i++)
			for (int j = 0; j < m; j++) {
				first = odd[i][j] > first ? odd[i][j] : first;
				after_nan = after_nan < odd[i][j] ? after_nan : odd[i][j];
			}
	}
	printf("%a %a\n", first, after_nan == after_nan ? after_nan : 7);
	PRINT_ARRAY(a, n);
	PRINT_ARRAY(b, n);
	return 0;
}

/* { dg-final { ran-on-csl } } */
/* { dg-final { scan-notes {on tiles of 'b'} } } */
/* { dg-final { scan-notes {5 DSD operations .* 0 scalar loops} } } */
