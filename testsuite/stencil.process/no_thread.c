/* The threads shrink to those that can be had. The program runs itself again under each limit,
   since the C library reads the stack's at the start.  */
/* { dg-options "-O2 -D_GNU_SOURCE" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=64" } */
/* { dg-args "1000000 900000" "40000000 0" "0 200000" } */
/* { dg-final { took-kernel-path; scan-report {threads=([2-9]|\d\d) } } } */
/* { dg-final { with-runs {""} {"OMP_NUM_THREADS=8 THREADS_LEFT=0"} { took-kernel-path; scan-report {threads=1 } } } } */
/* { dg-final { with-runs {""} {"OMP_NUM_THREADS=8 THREADS_LEFT=2"} { took-kernel-path; scan-report {threads=3 } } } } */
#include "plate.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
		   void *argument)
{
	static int made;
	__typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");

	if (getenv("THREADS_LEFT") && made++ >= atoi(getenv("THREADS_LEFT")))
		return EAGAIN;
	return real(thread, attributes, run, argument);
}

static void limit(int resource, rlim_t kib)
{
	struct rlimit now;

	getrlimit(resource, &now);
	now.rlim_cur = kib && kib << 10 < now.rlim_max ? kib << 10 : now.rlim_cur;
	setrlimit(resource, &now);
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		limit(RLIMIT_STACK, atol(argv[1]));
		limit(RLIMIT_AS, atol(argv[2]));
		return execl(argv[0], argv[0], (char *)NULL);
	}

	int n = 700;
	double *u = random_doubles(n * n), *v = random_doubles(n * n);

#pragma stencil
	for (int t = 0; t < 20; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
	}
	PRINT_ARRAY(u, n * n);
	/* Our stacks leave the program its address space. */
	return !malloc(100 << 20);
}
