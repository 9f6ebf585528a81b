/* MPI is called only on threads that its level allows. */
#define G 1
#define PERIODIC 0
#include <mpi.h>
#include <pthread.h>

#define MPI_Init(argc, argv) MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &(int){ 0 })
#include "blocks.h"

struct job {
	MPI_Comm cart;
	int n, m;
	void *u, *v;
};

static void *sweep(void *argument)
{
	struct job *job = argument;
	MPI_Comm cart = job->cart;
	int n = job->n, m = job->m;
	GRID(u) = job->u;
	GRID(v) = job->v;

#pragma omp parallel
	{
#pragma stencil halo(u) comm(cart)
#pragma omp for
		EACH_OWNED(i, j) v[i][j] = u[i - 1][j] + u[i + 1][j];
	}
	return NULL;
}

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	struct job job = { cart, n, m, u, v };
	pthread_t thread;

	if (steps)
		sweep(&job);
	else if (!pthread_create(&thread, NULL, sweep, &job))
		pthread_join(thread, NULL);
}

/* { dg-options "-O2 -fopenmp" } */
/* { dg-env "RANKS=2 OMP_NUM_THREADS=3" } */
/* { dg-final { used-all-ranks } } */
/* { dg-final { with-runs {"23 17 0"} RANKS=2 {fails-with {ask MPI_Init_thread for MPI_THREAD_SERIALIZED}} } } */
