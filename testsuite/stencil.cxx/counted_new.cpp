/* A program that replaces `new` in another file sees every call of it. */
/* { dg-additional-sources other/counting_new.cpp } */
/* { dg-additional-options -fno-allocation-dce } */
/* { dg-final { ran-generated-code; fell-back {own allocator} } } */
#include "flat_grids.h"

#include <vector>

long allocations_so_far();

void run(int n, int steps, double *u, double *v)
{
	long before = allocations_so_far();

	STEPS(std::vector<double> old(u, u + n * n);
	      EACH_FLAT_CELL(i, j) v[i * n + j] = MEAN(old, i * n + j))
	STEPS(EACH_FLAT_CELL(i, j) {
		std::vector<double> parts(2, u[i * n + j]);

		v[i * n + j] = parts[0] * parts[1];
	})
	printf("%ld\n", allocations_so_far() - before);
}
