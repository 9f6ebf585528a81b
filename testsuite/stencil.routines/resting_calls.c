/* While a region's nests are too small, its calls go to the functions themselves, which have no
   fences. A larger grid brings the routines back.  */
/* { dg-options -O2 -O0 } */
/* { dg-env STENCIL_TARGET= } */
#include "harness.h"

enum { STEPS = 6000, FEW = 10, MANY = 20000 };

static const void *latest_caller;

static __attribute__((noipa)) void note_caller(void)
{
	latest_caller = __builtin_return_address(0);
}

/* A tile size keeps the clock from deciding. */
#pragma stencil routine tile(4, 4096)
__attribute__((noipa)) void step(int n, double *a, double *b)
{
	for (int i = 1; i < n - 1; i++)
		b[i] = 0.5 * (a[i - 1] + a[i + 1]);
	for (int i = 1; i < n - 1; i++)
		a[i] = b[i];
	note_caller();
	a[0] += 1;
}

int main(void)
{
	double *a = random_doubles(MANY), *b = random_doubles(MANY);
	int plain_calls[2] = { 0 };

	step(FEW, a, b);

	const void *plain = latest_caller;

#pragma stencil
	for (int t = 0; t < 2 * STEPS; t++) {
		step(t < STEPS ? FEW : MANY, a, b);
		plain_calls[t / STEPS] += latest_caller == plain;
	}
	PRINT_ARRAY(a, MANY);
	fprintf(stderr, "small grid: %s; large grid: %s\n",
		plain_calls[0] > STEPS / 4 * 3 ? "function" : "routine",
		plain_calls[1] > STEPS / 4 * 3 ? "function" : "routine");
}

/* { dg-final { scan-stderr "small grid: function; large grid: routine" } } */
/* { dg-final { fell-back "too small" } } */
