/* Only what is read before it is written goes in, and only what is written and live comes out. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double(*t)[n] = random_doubles((size_t)n * n);

#pragma stencil target(cuda)
	SWEEP(b, a);
#pragma stencil target(cuda)
	for (int step = 0; step < steps; step++) {
		SWEEP(b, a);
		SWEEP(a, b);
		printf("step %d\n", step);
	}
#pragma stencil target(cuda)
	for (int step = 0; step < steps; step++) {
		EACH_INNER_CELL(i, j, n) a[i][j] *= 0.5;
		printf("%a\n", a[2][3]);
	}
#pragma stencil target(cuda) temp(t)
	{
		EACH_INNER_CELL(i, j, n) t[i][j] = 2 * a[i][j];
		EACH_INNER_CELL(i, j, n) b[i][j] = t[i][j] + 1;
	}
	free(t);
}

/* { dg-args "20 5" } */
/* { dg-final { ran-on-cuda } } */
/* { dg-final { proc at {line to from} { scan-report ":$line: .* bytes_to_device=[expr 8 * ($to)] bytes_from_device=[expr 8 * ($from)]\\M" } } } */
/* The corners stay at home. */
/* { dg-final { at 8 {20 * 20 - 4} {18 * 18} } } */
/* { dg-final { at 10 {20 * 20 - 4 + 4 * 18} {2 * 18 * 18} } } */
/* The host's statement gets one cell a step. */
/* { dg-final { at 16 {18 * 18} {18 * 18 + 4} } } */
/* { dg-final { at 21 {18 * 18} {18 * 18} } } */
/* { dg-final { with-runs {"20 5"} [list [on-cuda STANDIN_CUDA_TRACE=1]] {scan-stderr { pageable_bytes=0 }} } } */
/* { dg-final { with-runs {"20 5"} [list [on-cuda STENCIL_VERIFY=1]] ran-on-cuda } } */
