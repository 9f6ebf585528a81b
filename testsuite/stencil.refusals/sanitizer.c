/* The checks of UBSan keep a loop as written, and the warning names the flag, not the compiler's own calls. */
/* { dg-options "-O1 -fsanitize=undefined" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 1; i < n; i++)
		b[1][i] = a[1][i - 1]; /* { dg-warning "left as written: .*-fsanitize" } */
}

/* { dg-final { fix-works -fno-sanitize=undefined } } */
