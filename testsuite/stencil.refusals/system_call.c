/* A call inside a macro of the C library goes by the macro's name, at the user's line. */
#include "two_grids.h"
#include <ctype.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = isdigit((int)(99 * a[1][i] * a[1][i])); /* { dg-warning "it calls 'isdigit'" } */
}
