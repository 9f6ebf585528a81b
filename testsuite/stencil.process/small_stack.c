/* Threads with the least stack run regions, two at once. */
/* { dg-options "-O2 -pthread -D_GNU_SOURCE" } */
/* { dg-env OMP_NUM_THREADS=64 "STENCIL_TARGET= OMP_NUM_THREADS=" } */
/* { dg-final { took-kernel-path } } */
#include "plate.h"

#include <limits.h>
#include <pthread.h>

enum { n = 700 };

static void *solve(void *grids)
{
	double *u = grids, *v = u + n * n;

#pragma stencil
	for (int t = 0; t < 20; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
	}
	return NULL;
}

int main(void)
{
	double *grids = random_doubles(4 * n * n);
	pthread_attr_t attributes;
	pthread_t threads[2];

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	for (int i = 0; i < 2; i++)
		if (pthread_create(&threads[i], &attributes, solve, grids + 2 * i * n * n))
			return 1;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	PRINT_ARRAY(grids, 4 * n * n);
	return 0;
}
