/* A function that is called for thousands of short lines is no longer entered for them. It still is
   for a long one, also as a routine, and its host code sees the right values either way.  */
/* { dg-options -O0 -O2 } */
/* { dg-env STENCIL_TARGET= } */
#include "harness.h"

struct line {
	int cells;
	double *u, *v;
};

static double smooth(const struct line *line)
{
	double seen = 0;

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 1; i < line->cells - 1; i++)
			line->v[i] = 0.5 * (line->u[i - 1] + line->u[i + 1]);
		seen += line->v[2];
		for (int i = 1; i < line->cells - 1; i++)
			line->u[i] = line->v[i] + t;
	}
	return seen;
}

int main(void)
{
	enum { LONG = 20000 };
	struct line few = { 9, random_doubles(LONG), random_doubles(LONG) }, many = few;
	double seen = 0;

	many.cells = LONG;
	for (int call = 0; call < 100000; call++)
		seen += smooth(call == 77777 ? &many : &few);
#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 0; i < LONG; i++)
			few.u[i] += 1;
		seen += smooth(&few);
	}
	printf("%a\n", seen);
	PRINT_ARRAY(few.u, LONG);
}

/* { dg-final { scan-report {:16: target=cpu runs=2\d\d fallbacks=\d\d? .*too small} } } */
