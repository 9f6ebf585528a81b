/* The program runs once though its only region is left as written. */
/* { dg-options "-O2 -w" } */
#include "two_grids.h"

static volatile double damping = 0.5;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil distribute
	EACH_INNER_CELL(i, j, n) b[i][j] = damping * a[i][j];
}

/* { dg-env RANKS=3 } */
/* MPI itself may complain, in a root without /sys. */
/* { dg-final { scan-stderr {\A(\[hwloc[^\n]*\n)*\Z} } } */
