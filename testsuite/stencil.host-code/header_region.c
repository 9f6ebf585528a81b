/* A region in a header, used by two files. */
/* { dg-options "-O0" "-O3" "-O2 -flto" } */
/* { dg-additional-sources other/second.c } */
#include "two_grids.h"
#include "other/shared.h"

void relax_elsewhere(int n, double *line);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	relax(n, a[1]);
	relax_elsewhere(n, a[1]);
	relax(n, b[1]);
}

/* { dg-final { scan-report {shared.h:4: target=cpu} } } */
/* { dg-final { with-runs {""} {STENCIL_SKIP=shared.h:4} {scan-report-not {runs=[1-9]}} } } */
