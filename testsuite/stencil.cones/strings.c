/* Functions of strings wait only for those; even if a queued nest is to write them, or read them.
 */
/* { dg-options "-O2" "-O0" "-O2 -D_FORTIFY_SOURCE=2" } */
#include "two_grids.h"

#include <string.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	const char *method = steps % 2 ? "jacobi" : "damped";
	char writer[12] = "", *letters = allocate((size_t)n * n);
	size_t total = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		strncpy(writer, method + t % 3, sizeof writer - 1);
		SWEEP(b, a);
		if (!strcmp(method, "jacobi") || strlen(writer) > 4)
			SWEEP(a, b);
	}
	memset(letters, 0, (size_t)n * n);
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		letters[i * n + j] = j % (t + 2) ? 'a' + (i + j + t) % 26 : 0;
		total = 31 * total + strlen(letters + 5 * n + 1) +
			(strncmp(letters + 7 * n + 1, "mno", 2) > 0);
		EACH_INNER_CELL(i, j, n) a[i][j] += letters[i * n + j];
		strcpy(letters + 9 * n + 1, method);
		EACH_INNER_CELL(i, j, n) b[i][j] += letters[i * n + j];
	}
	printf("%zu %s\n", total, writer);
	PRINT_ARRAY(letters, n * n);
	free(letters);
}

/* { dg-args "131 9" "130 12" } */
/* { dg-final { scan-report {:14: .* tile_steps=([4-9]|\d\d)} } } */
