/* Lattice Boltzmann in one flat loop: far-flung stores that interleave, and so never meet. */
#include "harness.h"

enum { Q = 3, ROW = 50 * Q, CELLS = 40 * ROW };

static void stream(const float *from, float *to)
{
#pragma stencil
	for (int i = ROW; i < CELLS - ROW; i += Q) {
		float mean = (from[i] + from[i + 1] + from[i + 2]) / 3;

		to[i + Q] = from[i] + mean;
		to[i + 1 + ROW] = from[i + 1] - mean;
		to[i + 2 - ROW] = from[i + 2] * mean;
	}
}

int main(void)
{
	float *a = random_floats(CELLS), *b = random_floats(CELLS);

	stream(a, b);
	PRINT_ARRAY(b, CELLS);
}

/* { dg-final { scan-notes {'i' parallel} } } */
