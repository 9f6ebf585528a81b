/* GCC skips a loop that ends `if (a && b)` by a jump to the loop's own exit. */
/* { dg-additional-options "-fplugin-arg-stencil-strict=all" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int t, i, j;

#pragma stencil
	for (t = 0; t < steps; t++) {
		if (t > 0 && n > 2)
			for (i = 1; i < n - 1; i++)
				for (j = 1; j < n - 1; j++)
					b[i][j] = AVERAGE(a, i, j);
		if (t % 3 || n < 0) {
			i = 1;
			while (i < n - 1 && i < 30) {
				for (j = 1; j < n - 1; j++)
					a[i][j] = AVERAGE(b, i, j);
				i++;
			}
		}
	}
}

/* { dg-final { took-kernel-path; scan-notes {:12:.*'i' parallel, 'j' parallel}; scan-notes {:16:.*'i' parallel, 'j' parallel} } } */
