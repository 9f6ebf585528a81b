/* A sum in source order runs in vectors, with the serial loop's bits: through ties, changes of
   binade and of sign, a total that stalls, infinities and other rounding modes.  */
/* { dg-options "-O2 -frounding-math -DREAL=float" "-O2 -frounding-math -DREAL=double" } */
#include "harness.h"

#include <fenv.h>
#include <math.h>

enum { ROWS = 40, COLUMNS = 1500, KINDS = 7 };

static REAL cells[ROWS][COLUMNS];

static REAL term(int kind, int at)
{
	REAL last_place = sizeof(REAL) == 4 ? 0x1p-23 : 0x1p-52;

	switch (kind) {
	case 0:
		return fabs(noise());
	case 1:
		return noise();
	case 2:
		return (at % 97 ? 1 : 0.5) * last_place * (at % 3);
	case 3:
		return 0.4 * last_place * (at % 4000 == 3999 ? -1 : 1);
	case 4:
		return at % 1500 == 700 ? -0.3 : at % 1500 == 701 ? 0.3 : 1e-6 * noise();
	case 5:
		return at == 30000 ? INFINITY : -fabs(noise());
	default:
		return -0.0;
	}
}

static void add_up(REAL sum)
{
	REAL some = sum;

#pragma stencil
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < COLUMNS - i; j++) {
			sum += cells[i][j];
			if (j % 3)
				some -= cells[i][j];
			some += cells[i][j] / 4;
		}
	printf("%a %a\n", sum, isnan(some) ? 0 : some);
}

int main(void)
{
	const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO };
	const REAL starts[] = { -0.0, 1, 1.1, -1.9, 1e5 };

	for (int kind = 0; kind < KINDS; kind++) {
		for (int at = 0; at < ROWS * COLUMNS; at++)
			cells[at / COLUMNS][at % COLUMNS] = term(kind, at);
		for (int run = 0; run < 15; run++) {
			fesetround(modes[run / 5]);
			add_up(starts[run % 5]);
		}
		fesetround(FE_TONEAREST);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path; scan-notes "exact sums" } } */
