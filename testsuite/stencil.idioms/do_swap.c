/* Parameters that a do loop swaps are rotating buffers. */
#include "harness.h"

static void relax(float *a, float *b, int n, int steps)
{
#pragma stencil tile(4, 3, 7)
	do {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				b[i * n + j] = 0.3f * (a[i * n + j - 1] + a[(i - 1) * n + j] +
						       a[(i + 1) * n + j + 1]);

		float *old = a;

		a = b;
		b = old;
	} while (--steps);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 45);
	float *a = random_floats(n * n), *b = random_floats(n * n);

	relax(a, b, n, 9);
	PRINT_ARRAY(a, n * n);
	PRINT_ARRAY(b, n * n);
}

/* { dg-final { scan-notes {time-tiled, with skew \(1, 1\)} } } */
/* { dg-final { scan-notes {time-tiled, with skew \(1} } } */
