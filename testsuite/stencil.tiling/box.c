/* A 5 by 5 box of floats, with constant weights and its time levels chosen by parity. */
/* { dg-options "-O2 -DTILE=0" "-O0 -DTILE=3,2,5" "-O3 -march=native -DTILE=2,7,19" } */
#include "harness.h"

static const float weights[5] = { 0.06f, 0.24f, 0.4f, 0.23f, 0.07f };

int main(int argc, char **argv)
{
	long rows = arg(argc, argv, 1, 41), columns = arg(argc, argv, 2, 53);
	int steps = arg(argc, argv, 3, 7);
	float(*u)[rows][columns] = random_floats(2 * rows * columns);

#pragma stencil tile(TILE)
	for (int t = 0; t < steps; t++)
		for (long y = 2; y <= rows - 3; y++)
			for (long x = 2; x <= columns - 3; x++) {
				float sum = 0;

				for (int dy = -2; dy <= 2; dy++)
					for (int dx = -2; dx <= 2; dx++)
						sum += weights[dy + 2] * weights[dx + 2] *
						       u[t % 2][y + dy][x + dx];
				u[(t + 1) % 2][y][x] = sum;
			}
	PRINT_ARRAY(u, 2);
	free(u);
}

/* { dg-final { scan-notes {stencil: time-tiled, with skew \(2, 2\) a step} } } */
/* { dg-final { scan-dump phases {reads u\[o0-2, o0\+s0\+2\)\[o1-2, o1\+s1\+2\)} } } */
/* { dg-final { runs-everywhere "5 5 3" "6 131 4" "131 7 5" "97 101 23" } } */
