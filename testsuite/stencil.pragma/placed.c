/* Wherever C allows a loop or a block, the region is exactly that statement. GCC 11 wants braces around a body. */
/* { dg-do run } */
/* { dg-options "-O0 -g" "-O2" } */
/* { dg-additional-options "-Wall -Wextra -fplugin-arg-stencil-strict" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int t = 0;

#pragma stencil
	while (t++ < steps) { SWEEP(b, a); SWEEP(a, b); }
#pragma stencil
	do { SWEEP(b, a); SWEEP(a, b); } while (--t);
#if __GNUC__ >= 12
	for (t = 0; t < 4; t++)
		if (t % 2)
#pragma stencil
			SWEEP(b, a);
		else
#pragma stencil
			{ SWEEP(a, b); }
	for (t = 0; t < 3; t++)
#pragma stencil
		SWEEP(a, a);
#endif
	switch (steps > 0) {
	case 1:
#pragma stencil
		SWEEP(b, a);
	}
#pragma stencil
	{
#pragma stencil tile(2, 2) /* { dg-warning "inside another region, whose clauses apply instead" } */
		SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { if {[gcc-major] >= 12} { foreach {line count} {18 2 21 2 24 3} { scan-report "placed.c:$line: target=cpu runs=$count " } } } } */
