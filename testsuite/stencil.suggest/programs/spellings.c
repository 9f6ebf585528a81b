/* Loops whose pragma cannot simply go on the line above. */
#include "harness.h"

#define FOR_INNER(i) for (int i = 1; i < n - 1; i++)
#define SWEEP(to, from) FOR_INNER(i) to[i] = from[i - 1] - from[i + 1]

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 101), i, t = 0;
	double *a = random_doubles(n), *b = random_doubles(n);

#ifdef _OPENMP
#pragma omp parallel for \
	schedule(static)
#endif
	for (i = 1; i < n - 1; i++)
		b[i] = a[i - 1] + a[i + 1];

#pragma omp parallel for
	/* A comment
	   of two lines. */

	for (i = 1; i < n - 1; i++)
		a[i] = b[i - 1] + b[i + 1];

	if (n > 2) for (i = 1; i < n - 1; i++) b[i] = a[i - 1] * a[i + 1];

	SWEEP(a, b);

	if (n > 3) /* ; */
		for (i = 1; i < n - 1; i++)
			if (a[i] > 0) b[i] = a[i - 1];
			else b[i] = ';';
	else
		return 1;

#pragma GCC ivdep
	FOR_INNER(j)
		b[j] = a[j - 1] + a[j];

	do /* at least once */
	{
		SWEEP(a, b);
		SWEEP(b, a);
	} while (++t < 3);

	if (t) while (t--) {
		SWEEP(a, b);
		SWEEP(b, a);
	}

	for (;;) {
		SWEEP(a, b);
		if (++t == 4)
			break;
		SWEEP(b, a);
	}
	PRINT_ARRAY(a, n);
	PRINT_ARRAY(b, n);
	return 0;
}
