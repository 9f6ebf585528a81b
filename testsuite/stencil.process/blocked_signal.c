/* A signal that the program blocks stays pending, since no thread of ours takes it. The process
   also ends when its last thread does.  */
/* { dg-options "-O2 -pthread" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=3" } */
/* { dg-final { took-kernel-path; scan-report threads=3 } } */
#include "plate.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

int main(void)
{
	int n = 600, number;
	double *u = random_doubles(n * n), *v = random_doubles(n * n);
	sigset_t set;

#pragma stencil
	for (int t = 0; t < 10; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
	}
	sigprocmask(SIG_BLOCK, NULL, &set);
	printf("blocked %d\n", sigismember(&set, SIGTERM) + sigismember(&set, SIGINT));
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	kill(getpid(), SIGTERM);
	usleep(50000);
	sigwait(&set, &number);
	printf("signal %d\n", number);
	PRINT_ARRAY(u, n * n);
	pthread_exit(NULL);
}
