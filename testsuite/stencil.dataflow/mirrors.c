/* Arrays with run-time lower bounds, as Fortran has them, and ghosts that mirror the cells within.
 */
#include "harness.h"

#define FLAT(a, x, y) a[(top + 4) * ((y) - (first - 2)) + (x) - (first - 2)]

#pragma stencil routine
static __attribute__((noipa)) void reflect(int first, int top, int depth, double *a)
{
	for (int x = first - depth; x <= top + depth; x++)
		for (int k = 1; k <= depth; k++)
			FLAT(a, x, 1 - k) = FLAT(a, x, k);
	for (int x = first - depth; x <= top + depth; x++)
		for (int k = 1; k <= depth; k++)
			FLAT(a, x, top + k) = -FLAT(a, x, top + 1 - k);
	for (int y = first - depth; y <= top + depth; y++)
		for (int k = 1; k <= depth; k++)
			FLAT(a, 1 - k, y) = FLAT(a, k, y);
	for (int y = first - depth; y <= top + depth; y++)
		for (int k = 1; k <= depth; k++)
			FLAT(a, top + k, y) = -FLAT(a, top + 1 - k, y);
}

#pragma stencil routine
static __attribute__((noipa)) void smooth(int first, int top, double *v, const double *u)
{
	for (int y = first; y <= top; y++)
		for (int x = first; x <= top; x++)
			FLAT(v, x, y) =
				0.2 * (FLAT(u, x - 2, y) + FLAT(u, x + 2, y - 1) +
				       FLAT(u, x, y - 2) + FLAT(u, x + 1, y + 2) + FLAT(v, x, y));
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 61), steps = arg(argc, argv, 2, 9), cells = (n + 4) * (n + 4);
	double *u = random_doubles(cells), *v = random_doubles(cells);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		smooth(1, n, v, u);
		reflect(1, n, 2, v);
		smooth(1, n, u, v);
		reflect(1, n, 1 + t % 2, u);
	}
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
}
