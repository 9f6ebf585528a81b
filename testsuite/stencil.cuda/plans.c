/* A long loop is planned only at its start and near its end. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda) tile(3)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

/* { dg-args "20 4" } */
/* { dg-final { proc planned {} { judge-runs "few plans" { if-match {(?:.*a new stream.*\n){30}} [dict get $run stderr] } } } } */
/* { dg-final { with-runs {"20 300"} [list [on-cuda STENCIL_SCHEDULES=1]] {scan-stderr {a new stream: stages=6 }; planned} } } */
