/* The host loads a nest's bounds from a local struct. A nest that may overwrite them is still
   checked, and one that waits in the queue is still waited for.  */
/* { dg-options -O3 "-O3 -fno-strict-aliasing" } */
#include "harness.h"

enum { N = 40 };

struct line {
	int counts[4];
	double *u, *v;
};

int main(int argc, char **argv)
{
	struct line line = { { N, N, N, N }, random_doubles(N), random_doubles(N) };
	int *volatile hidden = line.counts;
	int *counts = hidden, count = arg(argc, argv, 9, 4);

#pragma stencil
	for (int t = 0; t < 5; t++) {
		for (int i = 0; i < count; i++)
			counts[i] -= i + 1;
		for (int i = 1; i < line.counts[2]; i++)
			line.v[i] += line.u[i - 1];
	}
#pragma stencil
	for (int t = 0; t < 5; t++)
		for (int i = 0; i < count; i++)
			counts[i] += line.counts[1] % 7;
	PRINT_ARRAY(line.v, N);
	PRINT_ARRAY(line.counts, 4);
}

/* { dg-final { scan-report {:19: target=cpu runs=1 fallbacks=0} } } */
/* { dg-final { scan-report {:26: target=cpu runs=0 .*overlaps a scalar} } } */
