/* Borders and a point source join the stream, at the depth that the user asks for. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda) tile(3)
	for (int t = 0; t < steps; t++) {
		double(*old)[n] = a;

		SWEEP(b, a);
		for (int i = 1; i < n - 1; i++) {
			b[i][0] = b[i][1];
			b[i][n - 1] = 0.5 * b[i][n - 2];
		}
		b[n / 2][n / 3] += t;
		a = b;
		b = old;
	}
}

/* { dg-args "150 9" } */
/* { dg-env "" } */
/* { dg-final { with-runs {"150 9" "5 9"} [list [on-cuda] [on-cuda STANDIN_CUDA_SEED=5]] {ran-on-cuda; scan-report { depth=3$}} } } */
/* { dg-final { with-runs {"150 9"} [list [on-cuda STANDIN_CUDA_TRACE=1]] {judge-runs "three launches" {expr {[regexp -all {launch run_} [dict get $run stderr]] == 3 ? "" : "no"}}} } } */
/* { dg-final { scan-notes {can stream through registers} } } */
