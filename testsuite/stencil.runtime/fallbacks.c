/* Each assumption is checked at run time. Every region is entered once where its assumption holds,
   and once where it is false.  */
/* { dg-options "-O0" "-O2" } */
/* { dg-env OMP_NUM_THREADS=3 STENCIL_VERIFY=1 } */
#include "two_grids.h"

#include <sys/mman.h>

static void overlap(int n, double *to, const double *from)
{
#pragma stencil
	for (int i = 1; i < n; i++)
		to[i] = from[i] + from[i - 1];
}

static void spill(int n, int width, double *flat)
{
#pragma stencil
	for (int i = 0; i < 8; i++)
		for (int j = 0; j < width; j++)
			flat[i * n + j] = flat[i * n + j] * 0.5 + i;
}

static void shared_rows(int n, double **rows)
{
#pragma stencil
	for (int i = 0; i < 3; i++)
		for (int j = 0; j < n; j++)
			rows[i][j] = rows[i][j] * 0.5 + i;
}

static void scalar_inside(int n, double *line, const double *gain)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		line[i] *= *gain;
}

static void same_scalar(int n, const double *line, long *above, long *below)
{
#pragma stencil
	for (int i = 0; i < n; i++) {
		*above += line[i] > 0;
		*below += 2 * (line[i] < 0);
	}
}

static void wrap(unsigned char first, int n, double *line)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		line[(unsigned char)(first + i)] += i;
}

static void short_table(int count, int n, double **rows, const double *wanted)
{
#pragma stencil
	for (int i = 0; i < count; i++)
		for (int j = 0; j < n; j++)
			if (wanted[i] > 0)
				rows[i][j] += 1;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	char *pages =
		mmap(NULL, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double **last_row = (double **)(pages + (1 << 16)) - 1;
	long counts[2] = { 0 };

	mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
	*last_row = b[9];
	for (int bad = 0; bad < 2; bad++) {
		overlap(n, bad ? a[1] + 1 : b[1], a[1]);
		spill(n, n + 3 * bad, b[2]);
		shared_rows(n, (double *[]){ a[3], a[5], bad ? a[3] + 2 : a[4] });
		scalar_inside(n, a[6], bad ? &a[6][5] : &b[6][5]);
		same_scalar(n, a[7], &counts[0], &counts[!bad]);
		wrap(bad ? 250 : 5, n, a[8]);
		short_table(1 + bad, n, last_row, (double[]){ 1, 0 });
	}
	PRINT_ARRAY(counts, 2);
}

/* { dg-final { scan-report {:11: .* runs=1 fallbacks=1 .* reason="'(to|from)' overlaps another array"} } } */
/* { dg-final { scan-report {:18: .* runs=1 fallbacks=1 .* reason="'flat' has subscripts that leave their row"} } } */
/* { dg-final { scan-report {:26: .* runs=1 fallbacks=1 .* reason="'rows' has rows that overlap"} } } */
/* { dg-final { scan-report {:34: .* runs=1 fallbacks=1 .* reason="'line' overlaps a scalar that the loop uses"} } } */
/* { dg-final { scan-report {:41: .* runs=1 fallbacks=1 .* reason="two scalars of a loop overlap"} } } */
/* { dg-final { scan-report {:50: .* runs=1 fallbacks=1 .* reason="a bound or subscript may wrap or collide"} } } */
/* { dg-final { scan-report {:57: .* runs=1 fallbacks=1 .* reason="'rows' has rows that cannot be listed"} } } */
