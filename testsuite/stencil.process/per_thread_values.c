/* Under schedule(static), OpenMP fixes which rows each thread gets, and so whose values they use.
 */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" } */
#include "two_grids.h"

#include <omp.h>

static double bias;
#pragma omp threadprivate(bias)

static void count_rows(int n, double (*a)[n], double (*b)[n])
{
	long mine[3];
	int row = 0;

#pragma stencil
#pragma omp parallel num_threads(3)
	{
		long hot = 0;

		bias = omp_get_thread_num();
#pragma omp for schedule(static) /* { dg-warning "each thread has its own 'hot'" } */
		EACH_INNER_CELL(i, j, n) hot += (b[i][j] = AVERAGE(a, i, j)) > 0;
#pragma omp for
		SWEEP(a, b);
		mine[omp_get_thread_num()] = hot;
	}
	printf("%ld %ld %ld\n", mine[0], mine[1], mine[2]);
#pragma stencil
	{
#pragma omp parallel for num_threads(3) firstprivate(row) /* { dg-warning "own 'row'" } */
		for (int i = 0; i < n; i++) {
			for (int j = 0; j < n; j++)
				a[i][j] += row;
			row++;
		}
#pragma omp parallel for num_threads(3)
		EACH_INNER_CELL(i, j, n) a[i][j] += bias; /* { dg-warning "own 'bias'" } */
		SWEEP(b, a);
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	count_rows(n, a, b);
}

/* { dg-final { ran-generated-code } } */
