/* Scalars that look like reductions. */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 40), (*a)[n] = random_ints(n * n), sum = 0, *highest = a[0];

#pragma stencil tile(2, 3)
	for (int i = 0; i < n; i++) {
		int before = sum;

		for (int j = 0; j < n; j++)
			sum += a[i][j]++;
		if (sum != before && a[i][0] > 0)
			a[i][0] = 0;
	}
#pragma stencil tile(2, 3)
	for (int i = 0; i < n; i++) {
		int before = sum;

		for (int j = 0; j < n; j++)
			sum += a[i][j]++;
		if (a[i][0] > 1)
			sum = before;
	}
#pragma stencil tile(2, 3)
	for (int i = 0; i < n; i++)
		if (a[i][1] > 0)
			for (int j = 0; j < n; j++)
				sum += a[i][j];
#pragma stencil tile(2, 3)
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			if (a[i][j] > 900 && &a[i][j] > highest)
				highest = &a[i][j];
	printf("%d %td\n", sum, highest - a[0]);
	PRINT_ARRAY(a, n);
}

/* { dg-final { took-kernel-path } } */
