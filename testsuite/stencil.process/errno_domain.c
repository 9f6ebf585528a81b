/* The loop stops at the step at which sqrt first reports a negative argument. A call that a test
   skips reports nothing, and an error of the host comes after those of earlier sweeps.  */
/* { dg-options "-O0" "-O2" "-O3 -fopenmp" } */
/* { dg-args "300 6" "40 6" } */
/* { dg-final { took-kernel-path; scan-stdout "stopped at step 2" } } */
#include "two_grids.h"

#include <errno.h>
#include <math.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double host = 0;
	int t;

	errno = 0;
#pragma stencil
	EACH_INNER_CELL(i, j, n) b[i][j] = a[i][j] > 0 ? sqrt(a[i][j]) : 1;
	printf("guarded: %d\n", errno);
#pragma stencil
	for (t = 0; t < steps; t++) {
		errno = 0;
		EACH_INNER_CELL(i, j, n) a[i][j] = sqrt(b[i][j] + (t == 2 && i == n - 3 ? -9 : 0));
		if (errno == EDOM)
			break;
		EACH_INNER_CELL(i, j, n) b[i][j] = 0.5 * a[i][j];
	}
	printf("stopped at step %d\n", t);
#pragma stencil
	{
		EACH_INNER_CELL(i, j, n) a[i][j] = sqrt(b[i][j] - 9);
		printf("%m\n");
		EACH_INNER_CELL(i, j, n) a[i][j] = acos(b[i][j] + 9);
		host = exp(1000.0 * n);
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j];
	}
	printf("%g: %d\n", host, errno);
}
