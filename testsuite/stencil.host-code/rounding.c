/* Every thread rounds as the host did when it reached the nest. */
/* { dg-additional-options -frounding-math } */
#include "two_grids.h"

#include <fenv.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		fesetround(modes[t / 2 % 4]);
		EACH_INNER_CELL(i, j, n) b[i][j] = AVERAGE(a, i, j) / 3;
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j] * -2.9;
	}
	printf("%d\n", fegetround());
}
