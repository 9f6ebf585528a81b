/* A sum that is reached through a pointer, and only under a condition, stays in a register if the
   source has just set it. Otherwise the pointer may be null, as long as nothing is added.  */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *total = random_doubles(2), *volatile nowhere = NULL, *absent = nowhere;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		*total = t;
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				if (b[i][j] > 0)
					*total += b[i][j] * a[i][j];
		total[1] += *total;
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++) {
				a[i][j] = b[i][j];
				if (b[i][j] > 5)
					a[i][j] += *absent;
			}
	}
	PRINT_ARRAY(total, 2);
	free(total);
}

/* { dg-final { runs-everywhere "9 3" "130 5" } } */
/* { dg-final { scan-notes {:13:\d+: .*nest accepted.*keeps its order.*lanes} } } */
