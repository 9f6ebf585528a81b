/* Left to itself, a region waits for no compilation: sweeps stand in for a stream that is not
   ready. That stream still goes to the cache.  */
/* { dg-additional-options -ldl } */
#include "harness.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

#include "../standins/cuda/common.h"

enum { N = 300, LEAST_STEPS = 10 };

static double a[N][N], b[N][N], plain_a[N][N], plain_b[N][N];

#define SWEEP(to, from)                         \
	for (int i = 1; i < N - 1; i++)         \
		for (int j = 1; j < N - 1; j++) \
	to[i][j] = 1 + 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1])

__attribute__((noipa)) int awaits_launch(void)
{
	static const struct counts *counts;

	if (!getenv("STANDIN_CUDA_LATE_STREAMS") || !dlsym(dlopen(NULL, RTLD_NOW), "stencil_enter"))
		return 0;
	if (!counts)
		counts = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_counts");
	return !counts->launches;
}

int main(void)
{
	int steps = 0;

#pragma stencil target(cuda) nowait(awaits_launch)
	for (; steps < LEAST_STEPS || awaits_launch(); steps++) {
		SWEEP(b, a);
		SWEEP(a, b);
		/* Short batches, since the stand-in is slow. */
		if (steps % 8 == 0)
			clock();
	}
	while (steps--) {
		SWEEP(plain_b, plain_a);
		SWEEP(plain_a, plain_b);
	}
	printf("differ: %d %d\n", !!memcmp(a, plain_a, sizeof a), !!memcmp(b, plain_b, sizeof b));
	return 0;
}

/* { dg-final { set ::cache $::built(folder)/cache; file delete -force $::cache } } */
/* { dg-final { with-runs {{}} [list [on-cuda STENCIL_TARGET= OMP_NUM_THREADS=1 STENCIL_CACHE=$::cache STANDIN_CUDA_LATE_STREAMS=1]] {scan-report {target=cuda runs=1 fallbacks=0 }} } } */
/* { dg-final { judge "copies, sweeps and stream are kept" [expr {[llength [glob $::cache/*]] >= 3 ? "" : [glob $::cache/*]}] } } */
