/* Flags that are joined by `&&`, `||` and `|=`. One that starts as 7 keeps that if no point sets
 * it. */
/* { dg-args "" "40 1" "2 3" } */
#include "two_grids.h"
#include <math.h>
#include <stdbool.h>

static bool changed;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int calm, hot = 0, odd = steps == 5 ? 7 : 1;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		calm = 1;
		changed = false;
		EACH_INNER_CELL(i, j, n)
		{
			double old = a[i][j], next = AVERAGE(a, i, j);

			b[i][j] = next;
			calm = calm && fabs(next - old) < 0.2;
			hot = hot || next > 0.5 + 0.1 * t;
			changed |= fabs(next - old) > 0.1;
			if (old > 2)
				odd = odd && next > 0;
		}
		SWEEP(a, b);
		printf("%d %d %d %d\n", calm, hot, changed, odd);
	}
}

/* { dg-final { scan-notes-not {sequential} } } */
/* { dg-final { with-runs {"37 5"} {OMP_NUM_THREADS=3} {fell-back .} } } */
