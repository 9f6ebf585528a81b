/* Several threads are in one region at once, each with its own grids. */
/* { dg-additional-options -pthread } */
#include "two_grids.h"

#include <pthread.h>

enum { THREADS = 4, ENTRIES = 25 };

struct job {
	int n, steps;
	void *a, *b;
	pthread_t thread;
};

static void *work(void *data)
{
	const struct job *job = data;
	int n = job->n;
	double(*a)[n] = job->a, (*b)[n] = job->b;

	for (int entry = 0; entry < ENTRIES; entry++) {
#pragma stencil
		for (int t = 0; t < job->steps; t++) {
			SWEEP(b, a);
			SWEEP(a, b);
		}
	}
	return NULL;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct job jobs[THREADS];

	for (int k = 0; k < THREADS; k++, n++) {
		jobs[k] = (struct job){ n, steps, random_doubles(n * n), random_doubles(n * n) };
		if (pthread_create(&jobs[k].thread, NULL, work, &jobs[k]))
			abort();
	}
	for (int k = 0; k < THREADS; k++) {
		pthread_join(jobs[k].thread, NULL);
		print_hash("job", jobs[k].a, sizeof(double) * jobs[k].n * jobs[k].n);
	}
}

/* { dg-final { scan-report { runs=100 } } } */
