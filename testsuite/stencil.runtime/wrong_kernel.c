/* STENCIL_VERIFY catches a planted wrong kernel, and says where it differs. */
/* { dg-additional-sources support/plant.c } */
/* { dg-env STENCIL_VERIFY=1 } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	long cells = 0;

#pragma stencil
	EACH_INNER_CELL(i, j, n)
	{
		b[i][j] = i + 0.25 * j;
		cells += a[i][j] < 2;
	}
	printf("%ld\n", cells);
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {""} {"STENCIL_VERIFY=1 OMP_NUM_THREADS=1 PLANT=cell"} {fails-with {wrong_kernel.c:10: verification failed: b\[3\]\[4\] is 4 as written, but 42.5 from generated code$}} } } */
/* { dg-final { with-runs {""} {"STENCIL_VERIFY=1 PLANT=result"} {fails-with {verification failed: cells is 1225 as written, but 1226 from generated code$}} } } */
