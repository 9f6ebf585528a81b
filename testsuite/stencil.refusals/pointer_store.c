/* A sweep that also fills a row table. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *rows[n];

#pragma stencil
	for (int i = 0; i < n; i++) {
		b[1][i] = a[1][i];
		rows[i] = a[i]; /* { dg-warning "stores a pointer" .:25 } */
	}
	PRINT_ARRAY(rows[n - 1], n);
}
