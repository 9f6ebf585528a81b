/* What stands between a nest's loops happens once a row, however the row is tiled. */
/* { dg-args "" "2 50" "40 1" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 23), m = arg(argc, argv, 2, 31);
	int(*a)[m] = random_ints(n * m), *edge = random_ints(n);
	long total = 0;

#pragma stencil tile(3, 4)
	for (int i = 0; i < n; i++) {
		total += edge[i];
		for (int j = 0; j < m; j++)
			total += a[i][j] *= 2;
	}
#pragma stencil tile(3, 4)
	for (int i = 0; i < n; i++) {
		int first = a[i][0];

		for (int j = 0; j < m; j++)
			a[i][j] -= first;
	}
	printf("%ld\n", total);
	PRINT_ARRAY(a, n);
}
