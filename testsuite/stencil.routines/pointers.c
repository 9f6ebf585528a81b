/* Routines are found behind pointers. */
/* { dg-additional-sources "other/advance.c other/tray.c" } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" "-O2 -fno-pie -no-pie -DMARKED" } */
#include "harness.h"
#include "other/tray.h"

static void count(struct tray *tray)
{
	tray->steps += 100;
}

void (*stages[])(struct tray *) = { advance, advance, count };

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int stage = 0; stage < 3; stage++)
			stages[stage](&tray);
	printf("%d\n", tray.steps);
	PRINT_ARRAY(tray.dye, n * n);
	return 0;
}

/* { dg-final { took-kernel-path; with-runs {"900 6"} {{}} tiled-in-time } } */
