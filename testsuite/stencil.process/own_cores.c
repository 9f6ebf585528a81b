/* The default is the cores that are ours: those of the affinity, shared among a launcher's ranks.
 */
/* { dg-options "-O2 -D_GNU_SOURCE" } */
/* { dg-env "OMP_NUM_THREADS= OMPI_COMM_WORLD_LOCAL_SIZE=4096" "OMP_NUM_THREADS= MPI_LOCALNRANKS=4096" "OMP_NUM_THREADS= SLURM_STEP_TASKS_PER_NODE=4096(x2)" "OMP_NUM_THREADS= ONE_CORE=1" } */
/* { dg-final { took-kernel-path; scan-report {threads=1 } } } */
/* { dg-final { with-runs {""} {"OMP_NUM_THREADS=5 MPI_LOCALNRANKS=4096" "OMP_NUM_THREADS=5 OMP_PROC_BIND=true"} { scan-report {threads=5 } } } } */
#include "plate.h"

#include <sched.h>

int main(void)
{
	int n = 200;
	double *u = random_doubles(n * n), *v = random_doubles(n * n);
	cpu_set_t one = { 0 };

	CPU_SET(sched_getcpu(), &one);
	if (getenv("ONE_CORE") && sched_setaffinity(0, sizeof one, &one))
		return 1;
#pragma stencil
	for (int t = 0; t < 6; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
	}
	PRINT_ARRAY(u, n * n);
	return 0;
}
