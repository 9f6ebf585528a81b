/* A handler finds the grids at the program's own step, on the main thread, and may jump out. Every
   cell counts the steps. The argument picks the loop: plain, with a convergence test, with threads
   of OpenMP's about, or on a tiny grid. At -O0 the counter stays in memory.  */
/* { dg-options "-O0 -fopenmp -D_GNU_SOURCE" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=3" "STENCIL_TARGET= OMP_NUM_THREADS=1" } */
/* { dg-args 0 1 2 3 } */
/* { dg-final { ran-generated-code } } */
#include "harness.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

int n = 700;
int step;
double *grids[2];
static sigjmp_buf out;
static volatile int faults;

static void checkpoint(int number)
{
	for (int i = 1; i < n - 1; i++) {
		double newer = fmax(grids[0][i * n + n / 2], grids[1][i * n + n / 2]);

		faults += newer < step || newer > step + 1;
	}
	faults += syscall(SYS_gettid) != getpid();
	siglongjmp(out, number);
}

#define COUNT_UP(u) \
	(1 + (u[i * n + j] > u[(i - 1) * n + j + 1] ? u[i * n + j] : u[(i - 1) * n + j + 1]))

static __attribute__((noinline)) void run(void)
{
#pragma stencil
	for (int t = 0; t < 1 << 30; step = ++t) {
		double *u = grids[t % 2], *v = grids[(t + 1) % 2];

		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = COUNT_UP(u);
	}
}

static __attribute__((noinline)) void run_tested(void)
{
	double *u = grids[0], *v = grids[1], top = 0;

#pragma stencil
	for (int t = 0; top < 1e9; step = ++t) {
		top = 0;
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++) {
				v[i * n + j] = COUNT_UP(u);
				top = v[i * n + j] > top ? v[i * n + j] : top;
			}

		double *kept = u;

		u = v;
		v = kept;
	}
}

int main(int argc, char **argv)
{
	int mode = arg(argc, argv, 1, 0);

	n = mode == 3 ? 12 : n;
#pragma omp parallel if (mode == 2)
	usleep(1);
	signal(SIGALRM, checkpoint);
	for (volatile int round = 0; round < 3; round++) {
		grids[0] = calloc(n * n, sizeof(double));
		grids[1] = calloc(n * n, sizeof(double));
		step = 0;
		if (sigsetjmp(out, 1))
			continue;
		ualarm(40000, 0);
		(mode == 1 ? run_tested : run)();
	}
	printf("%d faults\n", faults);
	return faults;
}
