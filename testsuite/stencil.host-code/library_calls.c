/* Library calls that write or read a grid, or a scalar that queued nests use, wait for them. */
#include "two_grids.h"

#include <math.h>
#include <string.h>

static int compare(const void *x, const void *y)
{
	return (*(const double *)x > *(const double *)y) -
	       (*(const double *)x < *(const double *)y);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double gain = 1;
	char text[32];

#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = gain * AVERAGE(a, i, j);
		switch (t % 6) {
		case 0:
			qsort(a[1], n, sizeof **a, compare);
			break;
		case 1:
			snprintf(text, sizeof text, "0.%d", t);
			sscanf(text, "%lf", &gain);
			break;
		case 2:
			modf(2.5, &a[1][0]);
			break;
		case 3:
			memmove(a[0], a[0] + 1, n * sizeof **a);
			break;
		case 4:
			printf("%d\n", memcmp(a[1], b[1], n * sizeof **a) > 0);
			break;
		default:
			printf("step%n\n", (int *)(void *)text);
			memcpy(&gain, &b[1][1], sizeof gain);
		}
		SWEEP(a, b);
	}
}
