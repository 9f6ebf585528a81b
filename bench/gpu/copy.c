/* The least that a thread-a-cell kernel can do.
   usage: copy [n] */
#include "case.h"

static void copy(int n, double to[n][n], double from[n][n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			to[i][j] = from[i][j];
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 100);
	double *to = doubles((size_t)n * n, 0, 1), *from = doubles((size_t)n * n, 0, 1);

	copy(n, (void *)to, (void *)from);
	free(from);
	free(to);
}
