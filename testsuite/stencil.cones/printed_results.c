/* A line that shows a result is printed later, and all output keeps its order. */
/* { dg-options "-O0 -fchecking" "-O2 -D_FORTIFY_SOURCE=2" } */
/* { dg-env OMP_NUM_THREADS=1 } */
/* { dg-args "60 25" } */
#include "two_grids.h"

#include <math.h>

void run(int n, int steps, double (*u)[n], double (*v)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		float top = 0;
		int rising = 0;

		printf("step %d of %ld: ", t, (long)steps);
		SWEEP(v, u);
		EACH_INNER_CELL(i, j, n)
		{
			top = fmaxf(top, fabsf((float)(v[i][j] - u[i][j])));
			rising -= v[i][j] > u[i][j];
			u[i][j] = v[i][j];
		}
		fprintf(stdout, "%s %a %d %g", "change", top, rising, 0.5 * t);
		putchar('\n');
		fflush(stdout);
		/* These cannot be put off. */
		if (t == 9)
			printf("%La\n", (long double)top);
		if (t == 17)
			printf("%d %d %d %d %d %d %d\n", t, t, t, t, t, t, rising);
		if (t == 22)
			print_hash("row", u[3], sizeof u[3]);
	}
}

/* { dg-final { scan-report { tile_steps=([4-9]|\d\d)} } } */
