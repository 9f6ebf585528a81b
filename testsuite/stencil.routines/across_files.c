/* The time loop, the step and the sweep each have a file. */
/* { dg-additional-sources "other/advance.c other/tray.c" } */
/* { dg-options "-O0 -g -DMARKED -Werror" "-O2 -fopenmp -fplugin-arg-stencil-routines -fplugin-arg-stencil-strict" "-O2 -g -flto -fplugin-arg-stencil-routines" } */
#include "harness.h"
#include "other/tray.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	while (tray.steps < steps) {
		advance(&tray);
		if (tray.steps == 7)
			printf("%a\n", tray.dye[n + 1]);
	}
	/* From here it runs as written. */
	advance(&tray);
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* { dg-final { took-kernel-path; scan-report-not {tray.c|advance.c} } } */
/* { dg-final { with-runs {"900 12"} {{} STENCIL_VERIFY=1} tiled-in-time } } */
/* { dg-final { with-runs {""} STENCIL_TARGET=original {scan-report-not {runs=[1-9]}} } } */
