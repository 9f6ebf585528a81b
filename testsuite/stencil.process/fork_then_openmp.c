/* A child that is forked after a region can use OpenMP, and gets threads for regions of its own. */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=3" } */
/* { dg-final { took-kernel-path; scan-report {(.* threads=3 .*\n?){2}} } } */
#include "plate.h"

#include <sys/wait.h>
#include <unistd.h>

enum { n = 600 };

static void relax(double *u, double *v)
{
#pragma stencil
	for (int t = 0; t < 10; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
	}
}

int main(void)
{
	double *u = random_doubles(n * n), *v = random_doubles(n * n);
	int status;

	relax(u, v);
	if (!fork()) {
		alarm(60);
#pragma omp parallel for
		for (int k = 0; k < n * n; k++)
			u[k] *= 1.01;
		relax(u, v);
		PRINT_ARRAY(u, n * n);
		return 0;
	}
	wait(&status);
	printf("status %d\n", status);
	return status;
}
