/* A colour is packed in half the width, and walks a full array by 2 j less a parity. */
#include "two_grids.h"

enum { N = 80, W = N + 2, M = N / 2 + 2 };

static void colour(int first, double *mine, const double *other, const double *q)
{
	for (int i = 1; i <= N; i++)
		for (int j = 1; j <= N / 2; j++) {
			int side = (i + first) & 1;

			mine[i * M + j] = (other[(i - 1) * M + j] + other[i * M + j + 1 - side] +
					   q[i * W + 2 * j - side - 1]) /
					  3;
		}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *red = random_doubles(W * M), *black = random_doubles(W * M),
	       *q = random_doubles(W * W);

#pragma stencil tile(4, 5, 16)
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i <= N; i++)
			for (int j = 1; j <= N; j++)
				q[i * W + j] = 0.9 * q[i * W + j] + 0.1;
		colour(0, red, black, q);
		colour(1, black, red, q);
	}
	PRINT_ARRAY(black, W * M);
	free(red), free(black), free(q);
}
