/* A serial program may fork between two entries, though the first one started threads. */
/* { dg-options "-O2" } */
/* { dg-args "" } */
#include "two_grids.h"

#include <sys/wait.h>
#include <unistd.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	for (int generation = 0; generation < 2; generation++) {
		if (generation && fork()) {
			alarm(0);
			wait(NULL);
			return;
		}
		/* A child that hangs must not outlive the test. */
		alarm(10);
#pragma stencil
		for (int t = 0; t < steps; t++) {
			SWEEP(b, a);
			SWEEP(a, b);
		}
	}
}
