/* A routine's loop adds to its timers and keeps a log, which does not make it a sweep over cells.
 */
/* { dg-additional-sources "other/advance.c other/tray.c" } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" } */
#include "harness.h"
#include "other/tray.h"

double counts[3];

__attribute__((noipa)) void advance_often(struct tray *tray, int times)
{
	for (int i = 0; i < times; i++) {
		advance(tray);
		counts[2] += 1;
		counts[i > 3] = i;
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };

#pragma stencil
	for (int half = 0; half < 2; half++)
		advance_often(&tray, steps);
	PRINT_ARRAY(tray.dye, n * n);
	PRINT_ARRAY(counts, 3);
	return 0;
}

/* { dg-final { with-runs {"67 12"} {OMP_NUM_THREADS=1} tiled-in-time } } */
