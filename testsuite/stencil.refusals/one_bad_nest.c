/* A loop that is refused costs the region nothing else, even under strict. */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n; i++) b[1][i] += a[1][i - 1]; /* { dg-note "nest accepted" } */
		for (int i = 1; i < n - 1; i++)
			b[i][i] += rand() % 3; /* { dg-warning "^loop in stencil region left as written: it calls 'rand'" } */
		for (int i = 1; i < n; i++) a[1][i] += b[1][i - 1]; /* { dg-note "nest accepted" } */
	}
}

/* { dg-final { took-kernel-path; scan-notes-not {:11:.*accepted} } } */
