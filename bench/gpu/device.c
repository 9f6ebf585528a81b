#include "device.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76 };

/* The entry points, declared here so that building needs no toolkit. Handles and device addresses
   are all the size of a pointer. */
#define DRIVER_FUNCTIONS(F)                                                                  \
	F(cuInit, unsigned)                                                                  \
	F(cuGetErrorString, int, const char **)                                              \
	F(cuDeviceGet, int *, int)                                                           \
	F(cuDeviceGetName, char *, int, int)                                                 \
	F(cuDeviceGetAttribute, int *, int, int)                                             \
	F(cuDevicePrimaryCtxRetain, void **, int)                                            \
	F(cuCtxPushCurrent_v2, void *)                                                       \
	F(cuCtxSynchronize, void)                                                            \
	F(cuMemAlloc_v2, void **, size_t)                                                    \
	F(cuMemcpyHtoDAsync_v2, void *, const void *, size_t, void *)                        \
	F(cuMemcpyDtoHAsync_v2, void *, const void *, size_t, void *)                        \
	F(cuMemcpyDtoDAsync_v2, void *, const void *, size_t, void *)                        \
	F(cuModuleLoadData, void **, const void *)                                           \
	F(cuModuleGetFunction, struct kernel **, void *, const char *)                       \
	F(cuLaunchKernel, struct kernel *, unsigned, unsigned, unsigned, unsigned, unsigned, \
	  unsigned, unsigned, void *, void **, void **)                                      \
	F(cuEventCreate, void **, unsigned)                                                  \
	F(cuEventRecord, void *, void *)                                                     \
	F(cuEventSynchronize, void *)                                                        \
	F(cuEventElapsedTime, float *, void *, void *)

#define NVRTC_FUNCTIONS(F)                                                                   \
	F(nvrtcCreateProgram, void **, const char *, const char *, int, const char *const *, \
	  const char *const *)                                                               \
	F(nvrtcCompileProgram, void *, int, const char *const *)                             \
	F(nvrtcGetProgramLogSize, void *, size_t *)                                          \
	F(nvrtcGetProgramLog, void *, char *)                                                \
	F(nvrtcGetCUBINSize, void *, size_t *)                                               \
	F(nvrtcGetCUBIN, void *, char *)                                                     \
	F(nvrtcDestroyProgram, void **)

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
#define BIND(name, ...) name = find_symbol(library, #name);
#define DRIVER(name, ...) check_driver(name(__VA_ARGS__), #name)
#define NVRTC(name, ...) check_nvrtc(name(__VA_ARGS__), #name)

DRIVER_FUNCTIONS(DECLARE)
NVRTC_FUNCTIONS(DECLARE)

static int device;
static void *module, *timer_start, *timer_end;

void fail(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	vfprintf(stderr, format, values);
	va_end(values);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

static void check_driver(int error, const char *function)
{
	const char *text = NULL;

	if (!error)
		return;
	cuGetErrorString(error, &text);
	fail("%s: error %d: %s", function, error, text ? text : "unknown");
}

static void check_nvrtc(int error, const char *function)
{
	if (error)
		fail("%s: error %d", function, error);
}

/* NAMES ends with NULL. */
static void *open_library(const char *const *names)
{
	for (const char *const *name = names; *name; name++) {
		void *library = dlopen(*name, RTLD_NOW);

		if (library)
			return library;
	}
	fail("cannot open %s; if it is installed, add its folder to LD_LIBRARY_PATH", names[0]);
}

static void *find_symbol(void *library, const char *name)
{
	void *symbol = dlsym(library, name);

	if (!symbol)
		fail("%s", dlerror());
	return symbol;
}

void open_device(void)
{
	void *library = open_library((const char *[]){ "libcuda.so.1", NULL });
	void *context;

	DRIVER_FUNCTIONS(BIND)
	DRIVER(cuInit, 0);
	DRIVER(cuDeviceGet, &device, 0);
	DRIVER(cuDevicePrimaryCtxRetain, &context, device);
	DRIVER(cuCtxPushCurrent_v2, context);
	DRIVER(cuEventCreate, &timer_start, 0);
	DRIVER(cuEventCreate, &timer_end, 0);
}

const char *device_name(void)
{
	static char name[256];

	DRIVER(cuDeviceGetName, name, sizeof name, device);
	return name;
}

static void wait_for_device(void)
{
	check_driver(cuCtxSynchronize(), "cuCtxSynchronize");
}

void *allocate(size_t bytes)
{
	void *address;

	DRIVER(cuMemAlloc_v2, &address, bytes);
	return address;
}

void *upload(const void *from, size_t bytes)
{
	void *to = allocate(bytes);

	DRIVER(cuMemcpyHtoDAsync_v2, to, from, bytes, NULL);
	wait_for_device();
	return to;
}

void download(void *to, const void *from, size_t bytes)
{
	DRIVER(cuMemcpyDtoHAsync_v2, to, from, bytes, NULL);
	wait_for_device();
}

void copy_on_device(void *to, const void *from, size_t bytes)
{
	DRIVER(cuMemcpyDtoDAsync_v2, to, from, bytes, NULL);
}

static char *new_buffer(size_t bytes)
{
	char *buffer = malloc(bytes);

	if (!buffer)
		fail("out of memory");
	return buffer;
}

static void compile(void *program)
{
	char architecture[64];
	const char *options[] = { architecture, "--std=c++17", "--fmad=false" };
	int major, minor;
	size_t bytes;

	DRIVER(cuDeviceGetAttribute, &major, COMPUTE_CAPABILITY_MAJOR, device);
	DRIVER(cuDeviceGetAttribute, &minor, COMPUTE_CAPABILITY_MINOR, device);
	snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
	if (!nvrtcCompileProgram(program, sizeof options / sizeof *options, options))
		return;
	NVRTC(nvrtcGetProgramLogSize, program, &bytes);

	char *log = new_buffer(bytes);

	NVRTC(nvrtcGetProgramLog, program, log);
	fail("the kernels do not compile:\n%s", log);
}

void load_kernels(const char *text)
{
	void *library =
		open_library((const char *[]){ "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so",
					       "/usr/local/cuda/lib64/libnvrtc.so", NULL });
	void *program;
	size_t bytes;

	NVRTC_FUNCTIONS(BIND)
	NVRTC(nvrtcCreateProgram, &program, text, "baseline.cu", 0, NULL, NULL);
	compile(program);
	NVRTC(nvrtcGetCUBINSize, program, &bytes);

	char *image = new_buffer(bytes);

	NVRTC(nvrtcGetCUBIN, program, image);
	DRIVER(cuModuleLoadData, &module, image);
	NVRTC(nvrtcDestroyProgram, &program);
	free(image);
}

struct kernel *find_kernel(const char *name)
{
	struct kernel *kernel;

	DRIVER(cuModuleGetFunction, &kernel, module, name);
	return kernel;
}

static unsigned blocks(unsigned cells, unsigned threads)
{
	return (cells + threads - 1) / threads;
}

void launch(struct kernel *kernel, struct shape cells, struct shape block, void *argument)
{
	DRIVER(cuLaunchKernel, kernel, blocks(cells.x, block.x), blocks(cells.y, block.y),
	       blocks(cells.z, block.z), block.x, block.y, block.z, 0, NULL, &argument, NULL);
}

void start_timer(void)
{
	DRIVER(cuEventRecord, timer_start, NULL);
}

double timer_seconds(void)
{
	float milliseconds;

	DRIVER(cuEventRecord, timer_end, NULL);
	DRIVER(cuEventSynchronize, timer_end);
	DRIVER(cuEventElapsedTime, &milliseconds, timer_start, timer_end);
	return 1e-3 * milliseconds;
}
