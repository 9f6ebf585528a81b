/* A message that runs the queue leaves the process's mappings known. Otherwise the next steps could
   not wait, until it was worth reading them again.  */
#define _GNU_SOURCE
#include "ring.h"

#include <dlfcn.h>
#include <string.h>

static int readings;

FILE *fopen(const char *path, const char *mode)
{
	FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");

	readings += !strcmp(path, "/proc/self/maps");
	return next(path, mode);
}

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
	int earlier = readings;

#pragma stencil
	for (int t = 0; t < 3000 * steps; t++) {
		MPI_Sendrecv(u[1], n + 2, MPI_DOUBLE, MPI_PROC_NULL, 0, u[n + 1], n + 2, MPI_DOUBLE,
			     MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
		SWEEP;
		SWAP;
	}
	fprintf(stderr, "readings: %d\n", readings - earlier);
}

/* { dg-env "RANKS=1 OMP_NUM_THREADS=1 MALLOC_MMAP_THRESHOLD_=4096" } */
/* { dg-final { scan-report {fallbacks=0 .*tile_steps=\d\d} } } */
/* { dg-final { scan-stderr "^readings: 1$" } } */
