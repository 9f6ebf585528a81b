/* The program's own `err` says nothing of errno, unlike that of <err.h>. */
/* { dg-additional-sources "other/advance.c other/tray.c" } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" } */
#include "harness.h"
#include "other/tray.h"

static void err(const char *message)
{
	puts(message);
	exit(1);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		if (tray.steps != t)
			err("a step was lost");
		advance(&tray);
	}
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* { dg-final { with-runs {"67 12"} {OMP_NUM_THREADS=1} tiled-in-time } } */
