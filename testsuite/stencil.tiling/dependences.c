/* The notes and dumps give dependences, shifts and footprints. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		/* { dg-note "nest accepted: 'i' parallel, 'j' parallel" .+1 } */
		for (int i = 1; i < n - 2; i++)
			for (int j = 3; j < n; j++)
				b[i][j] = 0.5 * (a[i - 1][j] + a[i + 2][j - 3]);
		/* { dg-note {fused into the tiles of the nest at line 9, with shift \(1, 3\)} .+1 } */
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				a[i][j] = b[i + 1][j];
	}
#pragma stencil
	{
		/* { dg-note {'i' parallel, 'j' sequential \(flow dependence on 'a'\)} .+1 } */
		for (int i = 0; i < n; i++)
			for (int j = 1; j < n; j++)
				a[i][j] += a[i][j - 1];
		/* { dg-note {'i' sequential \(anti dependence on 'b'\)} .+1 } */
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				b[i][j] = b[i + 1][j] + a[i][j];
		/* { dg-note {'i' sequential \(output dependence on 'a'\)} .+1 } */
		for (int i = 0; i < n - 1; i++)
			for (int j = n - 1; j >= 0; j--) {
				a[i][j] = b[i][j];
				a[i + 1][j] = 1;
			}
	}
}

/* { dg-final { scan-notes {time-tiled, with skew \(3, 3\) a step} } } */
/* { dg-final { scan-notes {run-time checks on 'a', 'b': no overlap, subscripts within their rows} } } */
/* { dg-final { scan-dump 6.*phases {reads a\[o0-1, o0\+s0\+2\)\[o1-3, o1\+s1\+0\)\n +writes b\[o0\+0, o0\+s0\+0\)} } } */
/* { dg-final { foreach kind {read write flow anti output} { scan-dump model "^  $kind .* -> " } } } */
/* { dg-final { scan-dump listing .; scan-dump kernels . } } */
