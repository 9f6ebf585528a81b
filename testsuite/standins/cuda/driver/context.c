/* Initialisation, the one context, and the lock. */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>

struct CUctx_st {
	atomic_bool retained;
};

CUresult sticky_error;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primary;
static atomic_bool initialised, forked;
static _Thread_local unsigned pushes;

static void note_fork(void)
{
	forked = true;
}

static void initialise(void)
{
	Dl_info self;

	/* Images call back into this library, which the program may have opened as local. */
	dladdr(&primary, &self);
	must(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL));
	pthread_atfork(NULL, NULL, note_fork);
	initialised = true;
}

CUresult check_initialised(void)
{
	return initialised && !forked ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

static CUresult check_current(void)
{
	return check_initialised() ?: pushes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult enter_context(void)
{
	/* The lock may belong to a thread that a child does not have. */
	if (!forked)
		pthread_mutex_lock(&lock);
	return check_current();
}

CUresult leave_context(CUresult result)
{
	if (!forked)
		pthread_mutex_unlock(&lock);
	return result;
}

CUresult cuInit(unsigned flags)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (flags)
		return CUDA_ERROR_INVALID_VALUE;
	if (standin_injects(FAULT_INIT))
		return CUDA_ERROR_NO_DEVICE;
	pthread_once(&once, initialise);
	return check_initialised();
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	CUresult error = check_device(device);

	if (error || !context)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	primary.retained = true;
	*context = &primary;
	return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
	CUresult error = check_initialised();

	if (error || context != &primary || !primary.retained)
		return error ?: CUDA_ERROR_INVALID_CONTEXT;
	pushes++;
	return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
	CUresult error = check_current();

	if (error)
		return error;
	pushes--;
	if (context)
		*context = &primary;
	return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
	return IN_CONTEXT(finish_everything());
}
