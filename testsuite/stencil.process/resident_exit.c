/* A `resident` scope is left by exit or longjmp, in its own code or in a callee's. */
/* { dg-additional-sources other/unseen.c } */
/* { dg-options "-O0" "-O2 -D_FORTIFY_SOURCE=2" } */
/* { dg-args 1 2 3 4 } */
/* { dg-cuda } */
#include "harness.h"

#include <setjmp.h>

enum { n = 40 };
static double *a, *b;
extern jmp_buf failed;

void leave(int how);

static void relax(double *u, double *v)
{
#pragma stencil
	for (int t = 0; t < 4; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[i * n + j + 1]);

		double *swap = u;

		u = v;
		v = swap;
	}
}

static void save(void)
{
	PRINT_ARRAY(a, n * n);
}

static void solve(int how)
{
#pragma stencil resident(a, b)
	for (int cycle = 0; cycle < 5; cycle++) {
		relax(a, b);
		if (cycle == 1)
			atexit(save);
		if (cycle < 3)
			continue;
		if (how == 3)
			exit(0);
		if (how == 4)
			longjmp(failed, 1);
		leave(how);
	}
}

int main(int argc, char **argv)
{
	a = random_doubles(n * n);
	b = random_doubles(n * n);
	if (!setjmp(failed))
		solve(arg(argc, argv, 1, 0));
	save();
	relax(a, b);
	save();
	return 0;
}

/* { dg-final { ran-on-cuda } } */
