/* A sweep that stays on the host, with short nests in each cell, goes on in its copy once those
   prove too small. A sum that one of them has left is still right.  */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int count = 3 + steps % 2;
	double *work = random_doubles(count), most = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		{
			double *own = allocate(count * sizeof *own);

			for (int k = 0; k < count; k++)
				own[k] = a[i][j] * k + 0.5 * work[k];
			for (int k = 0; k < count; k++)
				most = own[k] > most ? own[k] : most, work[k] = own[k];
			b[i][j] = own[1] + most;
			free(own);
		}
		SWEEP(a, b);
	}
	printf("%a\n", most);
	free(work);
}

/* { dg-final { with-runs {"200 3"} {STENCIL_TARGET=} {ran-generated-code; fell-back "too small"} } } */
