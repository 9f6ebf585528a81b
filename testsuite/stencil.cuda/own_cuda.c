/* The program picks a card, and later resets it, as cudaSetDevice and cudaDeviceReset do. Compiling
   leaves its handler and its locale alone.  */
/* { dg-additional-options -D_GNU_SOURCE } */
#include "two_grids.h"

#include <dlfcn.h>
#include <locale.h>
#include <signal.h>

static void *driver;

static void set_device(int device)
{
	int (*start)(unsigned) = dlsym(driver, "cuInit");
	int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
	int (*set_current)(void *) = dlsym(driver, "cuCtxSetCurrent");
	void *context;

	if (start(0) || retain(&context, device) || set_current(context))
		abort();
}

static void reset_device(int device)
{
	int (*reset)(int) = dlsym(driver, "cuDevicePrimaryCtxReset_v2");

	if (reset(device))
		abort();
}

static void ignore(int signal)
{
	(void)signal;
}

static void relax(int n, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	{
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct sigaction action = { .sa_handler = ignore };

	sigaction(SIGINT, &action, NULL);
	setlocale(LC_NUMERIC, "C.UTF-8");
	driver = getenv("STANDIN_CUDA_CARDS") ? dlopen("libcuda.so.1", RTLD_NOW) : NULL;
	for (int round = 0; round < 2; round++) {
		if (driver)
			set_device(2);
		relax(n, a, b);
		if (driver)
			reset_device(2);
	}
	sigaction(SIGINT, NULL, &action);
	printf("%d %s\n", !!(action.sa_flags & SA_RESTART), setlocale(LC_NUMERIC, NULL));
}

/* { dg-final { with-runs {{}} [list [on-cuda STANDIN_CUDA_CARDS=3 STANDIN_CUDA_TRACE=1 STENCIL_CACHE=/dev/null]] {ran-on-cuda; scan-stderr {retain card=2\n.*retain card=2}; scan-report { runs=2 }} } } */
