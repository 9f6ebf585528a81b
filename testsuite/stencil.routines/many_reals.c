/* Each real that a routine loads may be a sum that is still to come. Whether it reaches a
   comparison must be found once for all, and not along each of the many paths from it.  */
/* { dg-timeout 30 } */
#include "two_grids.h"

#define MIX(k) r = w[k], p = p + r, q = q - p, p = p * r, q = q * r
#define FOUR(k) MIX(k), MIX(k + 1), MIX(k + 2), MIX(k + 3)
#define MANY(k) FOUR(k), FOUR(k + 4), FOUR(k + 8), FOUR(k + 12)
#define MORE(k) MANY(k), MANY(k + 16), MANY(k + 32), MANY(k + 48)

#pragma stencil routine
void relax(int n, double (*a)[n], double (*b)[n], const double *w, double *total)
{
	double p = w[0], q = w[1], r, sum = 0;

	MORE(0), MORE(64), MORE(128), MORE(192);
	EACH_INNER_CELL(i, j, n)
	{
		b[i][j] = AVERAGE(a, i, j) + p * q;
		sum += b[i][j];
	}
	*total = sum;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *w = random_doubles(256), totals[2] = { 0 };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		relax(n, a, b, w, totals);
		relax(n, b, a, w, totals + 1);
	}
	PRINT_ARRAY(totals, 2);
	free(w);
}

/* { dg-final { took-kernel-path } } */
