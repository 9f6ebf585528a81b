/* Ranks that may all run on the same cores share them. */
/* { dg-additional-options -D_GNU_SOURCE } */
#include "two_grids.h"

#include <dirent.h>
#include <sched.h>

static int count_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = 0;

	while (tasks && readdir(tasks))
		count++;
	if (tasks)
		closedir(tasks);
	return count;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int before = count_threads();
	cpu_set_t cores;

#pragma stencil distribute
	SWEEP(b, a);
	sched_getaffinity(0, sizeof cores, &cores);
	fprintf(stderr, "%s its share\n",
		2 * (count_threads() - before) < CPU_COUNT(&cores) ? "within" : "beyond");
}

/* { dg-args 600 } */
/* { dg-env "RANKS=2 OMP_NUM_THREADS= OMPI_MCA_hwloc_base_binding_policy=none" } */
/* { dg-final { used-all-ranks; scan-stderr {within its share} } } */
/* A rank that has all the cores keeps them, though OpenMP has bound its first thread to one. */
/* { dg-final { if {[exec nproc] > 1} { with-runs 2000 {"RANKS=1 OMP_NUM_THREADS= OMP_PROC_BIND=true OMPI_MCA_hwloc_base_binding_policy=none"} {scan-report { threads=([2-9]|\d\d)}} } } } */
