/* A window of a run-time radius over pixels of three bytes has its lanes across the pixels. */
/* { dg-do run } */
/* { dg-args "" "3 2" "150 2" } */
/* { dg-final { scan-notes {lanes across 'x'.*interleaved} } } */
/* { dg-final { runs-everywhere "70 3" } } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37), radius = arg(argc, argv, 2, 1);
	unsigned char *in = random_bytes((size_t)3 * n * n), *out = random_bytes((size_t)3 * n * n);
	float *weights = random_floats(radius + 1);

#pragma stencil
	for (int y = 0; y < n; y++)
		for (int x = 0; x < n; x++) {
			float sums[3] = { 0 };

			for (int down = -radius; down <= radius; down++)
				for (int right = -radius; right <= radius; right++) {
					int row = y + down < 0	  ? 0
						  : y + down >= n ? n - 1
								  : y + down;
					int column = x + right < 0    ? 0
						     : x + right >= n ? n - 1
								      : x + right;

					for (int c = 0; c < 3; c++)
						sums[c] += weights[abs(down)] *
							   in[(row * n + column) * 3 + c];
				}
			for (int c = 0; c < 3; c++)
				out[(y * n + x) * 3 + c] = (unsigned char)(int)sums[c];
		}
	PRINT_ARRAY(out, 3 * n * n);
	free(in);
	free(out);
	free(weights);
}
