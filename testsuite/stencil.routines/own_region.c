/* A function that contains a region is a routine, with the statements around that region. */
/* { dg-additional-sources other/tray.c } */
/* { dg-options "-O0 -DWITH_REGION" "-O2 -fopenmp -DWITH_REGION" } */
#include "harness.h"
#include "other/tray.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int t = 0; t < steps; t++)
		spread(&tray, 0.2);
	/* { dg-note "done by 'spread', so it gains only if that is a routine" .-1 } */
	spread(&tray, 0.3);
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {"900 12"} {{}} {tiled-in-time; scan-report {tray.c:\d+: target=cpu runs=13 }} } } */
/* { dg-final { with-runs {""} {STENCIL_SKIP=tray.c:17 STENCIL_SKIP=own_region.c:12} } } */
