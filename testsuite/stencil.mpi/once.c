/* Only rank 0 runs the program: its constructors, input, output and exit status. */
#include "two_grids.h"

#include <fenv.h>
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((constructor(101))) static void greet(void)
{
	puts("before main");
}

__attribute__((destructor)) static void part(void)
{
	puts("after main");
}

static void take_leave(void)
{
	fputs("MPI's exit handler\n", stderr);
}

/* Like MPICH, whose launcher kills the job if a rank ends without its handler. */
int MPI_Finalize(void)
{
	atexit(take_leave);
	return PMPI_Finalize();
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	fesetround(FE_UPWARD);
#pragma stencil distribute
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		printf("%a\n", b[n - 2][1]);
		b[n - 2][1] = t;
		SWEEP(a, b);
		if (t == 11)
			exit(3);
	}
	fflush(stdout);
	if (!fork()) {
#pragma stencil distribute
		SWEEP(a, b);
		PRINT_ARRAY(*a, n * n);
		exit(0);
	}
	wait(NULL);
}

/* { dg-env RANKS=3 } */
/* { dg-final { scan-report {:34: .* ranks=3 } } } */
/* { dg-final { scan-stderr {(MPI's exit handler\n(.*\n)*){3}} } } */
/* A grid too thin for its ranks uses fewer. */
/* { dg-final { with-runs 3 RANKS=3 {scan-report {:34: .* ranks=1 }} } } */
/* { dg-final { with-runs {"20 15"} RANKS=2 {fails-with {}; judge-runs "status 3" {unless-match {^3$} [dict get $run status]}} } } */
