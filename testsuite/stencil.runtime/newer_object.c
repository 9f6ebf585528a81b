/* An object for a newer runtime stops the program, and names the region and the library. */
/* { dg-additional-sources support/newer.c } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	SWEEP(b, a);
}

/* { dg-final { fails-with {newer_object.c:7: this region needs a newer libstencil: .* interface \d+, and .+libstencil.so.\d+ has interface \d+} } } */
