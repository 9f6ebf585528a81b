/* The host's accesses in a `resident` scope are right wherever the plugin sees them. STENCIL_VERIFY
   reports one that it does not.  */
/* { dg-additional-sources other/unseen.c } */
/* { dg-options "-O0" "-O2" } */
/* { dg-args "60 0" } */
/* { dg-cuda } */
#include "two_grids.h"

#include <string.h>

void poke(double *cell);

static void inject(int n, double (*a)[n])
{
	a[n / 3][n / 3] -= 2;
}

static void relax(int n, double (*a)[n], double (*b)[n])
{
#pragma stencil
	{
		SWEEP(b, a);
		SWEEP(a, b);
	}
	a[3][3] += a[4][4];
}

void run(int n, int cheats, double (*a)[n], double (*b)[n])
{
	double other = 0;

#pragma stencil resident(a, b)
	for (int t = 0; t < 9; t++) {
		relax(n, a, b);
		a[n / 2][n / 2] += 1;
		inject(n, a);
		poke(cheats ? &a[n / 2][1] : &other);
		if (t == 2)
			printf("%a\n", b[5][5]);
		if (t == 4)
			for (int j = 0; j < n; j++)
				a[7][j] = b[8][j];
		if (t == 6)
			memmove(a[9], b[10], sizeof *a);
	}
}

/* { dg-final { ran-on-cuda; scan-report-not {:18:}; with-runs {"60 0"} [list [on-cuda STENCIL_VERIFY=1] STENCIL_VERIFY=1] } } */
/* { dg-final { with-runs {"60 1"} [list [on-cuda STENCIL_VERIFY=1] STENCIL_VERIFY=1] {fails-with {resident_access.c:32: verification failed: 'poke' touches 'a', but it is resident}} } } */
