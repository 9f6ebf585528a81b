/* Initialisation, each card's primary context, and the lock. All cards share one memory and one
 * queue. */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>

struct CUctx_st {
	atomic_bool retained;
	/* Zero once it is reset, until it is retained again. */
	atomic_ullong id;
};

enum { DEEPEST_STACK = 16 };

CUresult sticky_error;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primary[MOST_CARDS];
static atomic_bool initialised, forked;
static _Thread_local CUcontext stack[DEEPEST_STACK];
static _Thread_local unsigned pushes;
/* Stale ones too, which this keeps reachable. */
static enum tag **handles;
static size_t handle_count;

static void note_fork(void)
{
	forked = true;
}

static void initialise(void)
{
	Dl_info self;

	/* Images call back into this library, which the program may have opened as local. */
	dladdr(primary, &self);
	must(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL));
	pthread_atfork(NULL, NULL, note_fork);
	initialised = true;
}

CUresult check_initialised(void)
{
	return initialised && !forked ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

void *keep_handle(void *handle)
{
	handles = must(reallocarray(handles, handle_count + 1, sizeof *handles));
	return handles[handle_count++] = handle;
}

static CUresult check_current(void)
{
	return check_initialised()
		       ?: !pushes	  ? CUDA_ERROR_INVALID_CONTEXT
		  : stack[pushes - 1]->id ? CUDA_SUCCESS
					  : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static CUresult check_context(CUcontext context)
{
	bool exists = context >= primary && context < primary + MOST_CARDS && context->retained;

	return check_initialised() ?: exists ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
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
	static atomic_ullong ids;
	CUresult error = check_device(device);

	if (error || !context)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	*context = &primary[device];
	(*context)->retained = true;
	if (!(*context)->id)
		(*context)->id = ++ids;
	if (standin_settings.trace && standin_settings.cards > 1)
		standin_say("retain card=%d", device);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
	CUresult error = check_device(device);

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	finish_everything();
	release_all_memory();
	for (size_t i = 0; i < handle_count; i++)
		*handles[i] = TAG_STALE;
	primary[device].id = 0;
	return leave_context(CUDA_SUCCESS);
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
	CUresult error = check_context(context);

	if (error || pushes == DEEPEST_STACK)
		return error ?: CUDA_ERROR_OUT_OF_MEMORY;
	stack[pushes++] = context;
	return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
	CUresult error = check_initialised();

	if (error || !pushes)
		return error ?: CUDA_ERROR_INVALID_CONTEXT;
	pushes--;
	if (context)
		*context = stack[pushes];
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
	pushes -= pushes > 0;
	return context ? cuCtxPushCurrent_v2(context) : check_initialised();
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
	*context = pushes ? stack[pushes - 1] : NULL;
	return check_initialised();
}

CUresult cuCtxGetDevice(CUdevice *device)
{
	CUresult error = check_initialised();

	if (error || !pushes)
		return error ?: CUDA_ERROR_INVALID_CONTEXT;
	*device = (CUdevice)(stack[pushes - 1] - primary);
	return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
	CUresult error = check_context(context);

	if (error || !context->id)
		return error ?: CUDA_ERROR_CONTEXT_IS_DESTROYED;
	*id = context->id;
	return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
	return IN_CONTEXT(finish_everything());
}
