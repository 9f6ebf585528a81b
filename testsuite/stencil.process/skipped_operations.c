/* Operations that the source skips raise no flag, and those that it runs do. */
/* { dg-options "-O0" "-O3" } */
/* { dg-args "131" "5" } */
/* { dg-final { took-kernel-path; with-runs 131 $::every_isa took-kernel-path } } */
#include "two_grids.h"

#include <fenv.h>
#include <math.h>

#define TRY(statement)                                                        \
	do {                                                                  \
		feclearexcept(FE_ALL_EXCEPT);                                 \
		_Pragma("stencil") EACH_INNER_CELL(i, j, n) statement;        \
		printf("%s: %#x\n", #statement, fetestexcept(FE_ALL_EXCEPT)); \
	} while (0)

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double most = 0, none = steps < 0;

	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			a[i][j] = j % 2 ? 4 : i % 2 ? 0 : -1e300;
	TRY(b[i][j] = a[i][j] > 0 ? 2 / a[i][j] : 0);
	TRY(if (a[i][j] > 0) b[i][j] = sqrt(a[i][j]) * a[i][j]);
	TRY(b[i][j] = a[i][j] >= 0 && a[i][j] * a[i][j] > 1 ? (int)a[i][j] : 7);
	TRY(b[i][j] = a[i][j] > 9 ? 1 / none + log(a[i][j]) : 1);
	TRY(b[i][j] = 1 / a[i][j]);
	b[2][2] = NAN;
	TRY(a[i][j] = fmax(b[i][j], 0.5));
	TRY(most = fmax(most, fabs(b[i][j])));
	printf("%a\n", most);
}
