/* Rows long enough to be aligned, and to have their neighbours shuffled out of registers, at every
   alignment and on exact-size blocks; also in place, and with a lookup by the cell's old value.  */
/* { dg-args "" "130" "131" "167" "400" } */
#include "harness.h"

int main(int argc, char **argv)
{
	enum { ROWS = 19 };
	int m = arg(argc, argv, 1, 343), (*codes)[m] = random_ints(ROWS * m),
	    *table = random_ints(2000);
	float(*a)[m] = random_floats(ROWS * m), (*b)[m] = random_floats(ROWS * m),
	*gain = random_floats(ROWS);
	double *u = random_doubles(m), *v = random_doubles(m);

#pragma stencil
	for (int t = 0; t < 3; t++) {
		for (int i = 0; i < ROWS; i++)
			for (int j = 5; j < m - 2; j++)
				b[i][j] = gain[i] * (a[i][j - 5] - a[i][j + 2]) + a[i][j - 1];
		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m - 3; j++)
				a[i][j] += b[i][j] / 3 - b[i][j + 3];
		for (int j = 7; j < m; j++)
			v[j] = u[j - 7] + u[j - 2] - u[j];
		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m; j++)
				codes[i][j] = table[codes[i][j] + 1000];
	}
	PRINT_ARRAY(a, ROWS);
	PRINT_ARRAY(v, m);
	PRINT_ARRAY(codes, ROWS);
}

/* { dg-final { with-runs {343} $::every_isa took-kernel-path } } */
/* { dg-final { scan-dump kernels {valignd\(} } } */
