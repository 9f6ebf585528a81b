/* A right wall whose subscripts read as the next row's left ghosts still keeps its grid on the
   card.  */
/* { dg-additional-options "-fplugin-arg-stencil-routines -fplugin-arg-stencil-target=cuda" } */
#include "harness.h"

#define AT(u, i, j) u[((i) + 1) * (n + 4) + (j) + 1]

__attribute__((noipa)) void reflect(int n, int depth, double *u)
{
	for (int i = 1; i <= n; i++)
		for (int j = 1; j <= depth; j++)
			AT(u, i, 1 - j) = AT(u, i, j);
	for (int i = 1; i <= n; i++)
		for (int j = 1; j <= depth; j++)
			AT(u, i, n + j) = -AT(u, i, n + 1 - j);
}

__attribute__((noipa)) void smooth(int n, double *to, const double *from)
{
	for (int i = 1; i <= n; i++)
		for (int j = 1; j <= n; j++)
			AT(to, i, j) = 0.25 * (AT(from, i, j - 2) + AT(from, i, j + 2) +
					       AT(from, i - 1, j) + AT(from, i + 1, j));
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 60), depth = arg(argc, argv, 2, 2), cells = (n + 4) * (n + 4);
	double *a = random_doubles(cells), *b = random_doubles(cells);

#pragma stencil
	for (int t = 0; t < 12; t++) {
		reflect(n, depth, a);
		smooth(n, b, a);
		reflect(n, depth, b);
		smooth(n, a, b);
	}
	PRINT_ARRAY(a, cells);
	PRINT_ARRAY(b, cells);
	free(a);
	free(b);
	return 0;
}

/* { dg-args "60 2" "60 1" "9 2" "2 2" } */
/* { dg-final { ran-on-cuda } } */
/* Two grids are 65536 bytes. */
/* { dg-final { with-runs {"60 2"} [list [on-cuda]] {scan-report { bytes_from_device=\d{5}\M}} } } */
