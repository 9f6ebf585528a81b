/* A progress line is at most a time tile ahead of the work, once that is worth telling. The stream
   looks at the grid behind the compiler's back; every cell counts the steps.  */
/* { dg-options "-O2 -D_GNU_SOURCE" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=2" } */
/* { dg-final { took-kernel-path; scan-report {tile_steps=[1-9]\d} } } */
#include "plate.h"

enum { n = 1000, STEPS = 300, DEEPEST_TILE = 100 };

static double *grid;
static int lines, first_seen;

static ssize_t watch(void *unused, const char *text, size_t bytes)
{
	(void)unused, (void)text;
	lines++;
	if (!first_seen && grid[n * n / 2 + n / 2] > 0)
		first_seen = lines;
	return (ssize_t)bytes;
}

int main(void)
{
	double *u = grid = calloc(n * n, sizeof *u), *v = calloc(n * n, sizeof *v);
	FILE *log = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = watch });

	setvbuf(log, NULL, _IOLBF, BUFSIZ);
#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = 1 + 0.5 * (u[(i - 1) * n + j] + u[(i + 1) * n + j]);
		SWAP(u, v);
		fprintf(log, "step %d\n", t);
	}
	printf("%s\n", first_seen && first_seen <= DEEPEST_TILE + 2 ? "in time" : "late");
	return 0;
}
