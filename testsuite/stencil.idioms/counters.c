/* Loops in many spellings, and the values that they leave. */
/* { dg-args "" "1" "2" "64" } */
#include "harness.h"

#define SHOW(value) printf("%s %ld\n", #value, (long)(value))

static int global;

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 101), *a = random_ints(3 * n + 3), *p, i, k = 0, last = -1;
	size_t down;
	short narrow;

#pragma stencil tile(5)
	{
		for (down = n; down-- > 0;)
			a[down] += (int)down;
		i = 0;
		do
			a[i] ^= i;
		while (++i < n - 3);
		for (p = a; p != a + 3 * n; p += 3)
			p[1] -= p[2];
		for (narrow = (short)n; narrow >= 0; narrow -= 2)
			a[narrow] /= 2;
		for (global = 1; global <= n && global < 50; global++)
			a[global] = -a[global];
	}
	SHOW(down), SHOW(i), SHOW(p - a), SHOW(narrow), SHOW(global);
	i = 0;
#pragma stencil tile(5)
	while (1) {
		if (i >= n)
			break;
		if (a[i] % 3 == 0)
			last = i;
		switch (a[i++] & 3) {
		case 0:
			continue;
		case 1:
			k += 5;
			/* fall through */
		default:
			k++;
		}
	}
	SHOW(i), SHOW(k), SHOW(last);
	PRINT_ARRAY(a, 3 * n + 3);
}
