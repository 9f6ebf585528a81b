/* Blocks that take many messages, in row tables; and a reduction whose first value counts once. */
#include "harness.h"

int main(void)
{
	enum { N = 900 };
	double *a[N], *b[N];
	long count = 7;

	for (int i = 0; i < N; i++) {
		a[i] = random_doubles(N);
		b[i] = random_doubles(N);
	}
#pragma stencil distribute
	for (int i = 1; i < N; i++)
		for (int j = 0; j < N; j++) {
			b[i][j] = a[i - 1][j] + a[i][N - 1 - j];
			count += b[i][j] > 0;
		}
	printf("%ld\n", count);
	for (int i = 0; i < N; i++) {
		PRINT_ARRAY(b[i], N);
		free(a[i]);
		free(b[i]);
	}
	return 0;
}

/* { dg-env RANKS=3 } */
/* { dg-final { used-all-ranks } } */
