/* A block that the runtime keeps is freed in the end, and is never taken for one of another size.
 */
/* { dg-final { took-kernel-path } } */
#include "harness.h"

#include <malloc.h>
#include <string.h>

enum { SIDE = 500 };

static void smooth(int rows, double (*u)[SIDE], int shrinks)
{
	double(*old)[SIDE] = malloc(rows * sizeof *old);

	if (shrinks)
		old = realloc(old, (rows /= 2) * sizeof *old);
	memcpy(old, u, rows * sizeof *old);
	for (int i = 1; i < rows; i++)
		for (int j = 1; j < SIDE; j++)
			u[i][j] = 0.5 * (old[i - 1][j] + old[i][j - 1]);
	free(old);
}

static size_t grids_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();

	return (heap.uordblks + heap.hblkhd) / (sizeof(double) * SIDE * SIDE);
}

int main(void)
{
	double(*u)[SIDE] = random_doubles((size_t)SIDE * SIDE);

#pragma stencil
	for (int t = 0; t < 24; t++)
		smooth(SIDE - t / 3 % 4, u, t % 5 == 1);
	printf("%zu\n", grids_in_use());
	PRINT_ARRAY(u, SIDE);
	free(u);
}
