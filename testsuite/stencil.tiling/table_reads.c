/* Reads through a table of neighbours, from an array that the nest does not write, get threads. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int left[n], kind[n];
	const double gain[4] = { 0.5, noise(), 0.25, noise() };

	for (int i = 0; i < n; i++) {
		left[i] = (i + n - 1) % n;
		kind[i] = 4 * noise();
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++) /* { dg-note "nest accepted: 'i' parallel" } */
			for (int j = 0; j < n; j++)
				b[i][j] = gain[kind[j]] * (a[left[i]][j] + a[i][left[j]]);
		SWEEP(a, b);
	}
}

/* { dg-final { scan-notes {the range of computed subscripts}; runs-everywhere "3 2" "67 5" } } */
