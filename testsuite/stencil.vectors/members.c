/* The members of a cell share their loads, and their stores. A load must not move above a store
   that has moved down.  */
/* { dg-args "" "5" "17" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 203);
	float *a = random_floats(3 * n), *b = random_floats(3 * n);

#pragma stencil
	for (int j = 0; j < n; j++) {
		a[3 * j] = b[3 * j] * 2;
		a[3 * j + 1] = b[3 * j + 1] - a[3 * j + 2];
		a[3 * j + 2] = j > n / 3 ? a[3 * j] : b[3 * j + 2];
	}
	PRINT_ARRAY(a, 3 * n);
	free(a);
	free(b);
}

/* { dg-final { runs-everywhere 203 } } */
