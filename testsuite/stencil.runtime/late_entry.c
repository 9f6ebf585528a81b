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

/* A region of one nest has a copy of its loops for that. */
static __attribute__((noinline)) int blend(const int cells, double *v, const double *u)
{
	int i;

#pragma stencil
	for (i = 1; i < cells - 1; i++) {
		double pair[2] = { u[i - 1], u[i + 1] };

		v[i] = 0.5 * (pair[0] + pair[1]);
	}
	return i;
}

int main(void)
{
	enum { LONG = 20000 };
	struct line few = { 9, random_doubles(LONG), random_doubles(LONG) }, many = few;
	double seen = 0;

	many.cells = LONG;
	for (int call = 0; call < 100000; call++)
		seen += smooth(call == 77777 ? &many : &few);
	for (int call = 0; call < 100000; call++)
		seen += blend(call == 77777 ? LONG : 9, few.u, call == 5 ? few.u : few.v);
#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 0; i < LONG; i++)
			few.u[i] += 1;
		seen += smooth(&few) + blend(9, few.v, few.u);
	}
	printf("%a\n", seen);
	PRINT_ARRAY(few.u, LONG);
}

/* { dg-final { scan-report {:16: target=cpu runs=2\d\d fallbacks=\d\d? .*too small} } } */
/* { dg-final { scan-report {:32: target=cpu runs=[12]\d\d\d fallbacks=} } } */
