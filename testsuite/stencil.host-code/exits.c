/* However control leaves a region, its queued nests have run. */
#include "two_grids.h"

#include <setjmp.h>

static jmp_buf escape;

static double returns(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0;; t++) {
		SWEEP(b, a);
		if (t == steps)
			return b[1][1];
		SWEEP(a, b);
	}
}

static void jumps(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0;; t++) {
		SWEEP(b, a);
		if (t == steps)
			longjmp(escape, 1);
		SWEEP(a, b);
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0;; t++) {
		SWEEP(b, a);
		if (t == steps)
			break;
		if (t % 3 == 0)
			continue;
		SWEEP(a, b);
	}
	PRINT_ARRAY(b, n);
	for (int round = 0; round < 3; round++) {
#pragma stencil
		{
			SWEEP(a, b);
			if (round == 0)
				continue;
			SWEEP(b, a);
			if (round == 1)
				goto out;
		}
	}
out:
	PRINT_ARRAY(b, n);
	printf("%a\n", returns(n, steps, a, b));
	if (!setjmp(escape))
		jumps(n, steps, a, b);
}
