/* Scalars in memory that a nest keeps in registers. */
#include "harness.h"

struct options {
	int scale, failed;
};

int main(int argc, char **argv)
{
	static const struct options read_only = { 3, 0 };
	int n = arg(argc, argv, 1, 40), *a = random_ints(n), *b = random_ints(n);
	struct options *volatile hidden = (struct options *)&read_only, *options = hidden;
	int *volatile inside = a + 3, *cell = inside;

#pragma stencil
	for (int i = 0; i < n; i++) {
		b[i] = a[i] * options->scale;
		if (a[i] > 5000)
			options->failed = 1;
	}
	PRINT_ARRAY(b, n);
#pragma stencil
	for (int i = 0; i < n; i++) {
		int saved = *cell;

		*cell = 0;
		b[i] = a[i];
		*cell = saved;
	}
	PRINT_ARRAY(b, n);
}

/* { dg-final { scan-report {runs=1 fallbacks=0}; fell-back "overlaps a scalar" } } */
