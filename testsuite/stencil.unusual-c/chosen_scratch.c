/* A pointer to one of two arrays that are declared in the loop. */
#include "harness.h"

int main(int argc, char **argv)
{
	enum { N = 40 };
	int second = arg(argc, argv, 1, 0), (*a)[N] = random_ints(N * N);

#pragma stencil
	for (int i = 0; i < N; i++) {
		int one[N], other[N], *row = second ? other : one;

		for (int j = 0; j < N; j++)
			one[j] = 1;
		for (int j = 0; j < N; j++)
			row[j] = a[i][j];
		for (int j = 0; j < N; j++)
			a[i][j] = one[N - 1 - j];
	}
	PRINT_ARRAY(a, N);
}

/* { dg-args "0" "1" } */
/* { dg-final { ran-generated-code } } */
