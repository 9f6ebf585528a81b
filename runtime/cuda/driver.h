/* The CUDA driver, opened at run time so that building needs no toolkit. */
#ifndef STENCIL_CUDA_DRIVER_H
#define STENCIL_CUDA_DRIVER_H

#include "base/settings.h"

typedef unsigned long long device_address;

/* X(name, the symbol's version, parameters). Each returns zero or an error. */
#define DRIVER_FUNCTIONS(X)                                                                       \
	X(cuInit, "", unsigned)                                                                   \
	X(cuDriverGetVersion, "", int *)                                                          \
	X(cuGetErrorString, "", int, const char **)                                               \
	X(cuDeviceGetCount, "", int *)                                                            \
	X(cuDeviceGet, "", int *, int)                                                            \
	X(cuDeviceGetAttribute, "", int *, int, int)                                              \
	X(cuDevicePrimaryCtxRetain, "", void **, int)                                             \
	X(cuCtxGetCurrent, "", void **)                                                           \
	X(cuCtxGetDevice, "", int *)                                                              \
	X(cuCtxGetId, "", void *, unsigned long long *)                                           \
	X(cuCtxPushCurrent, "_v2", void *)                                                        \
	X(cuCtxPopCurrent, "_v2", void **)                                                        \
	X(cuMemAlloc, "_v2", device_address *, size_t)                                            \
	X(cuMemFree, "_v2", device_address)                                                       \
	X(cuMemAllocHost, "_v2", void **, size_t)                                                 \
	X(cuMemcpyHtoDAsync, "_v2", device_address, const void *, size_t, void *)                 \
	X(cuMemcpyDtoHAsync, "_v2", void *, device_address, size_t, void *)                       \
	X(cuModuleLoadData, "", void **, const void *)                                            \
	X(cuModuleGetFunction, "", void **, void *, const char *)                                 \
	X(cuFuncGetAttribute, "", int *, int, void *)                                             \
	X(cuFuncSetAttribute, "", void *, int, int)                                               \
	X(cuLaunchKernel, "", void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
	  unsigned, void *, void **, void **)                                                     \
	X(cuStreamCreate, "", void **, unsigned)                                                  \
	X(cuStreamSynchronize, "", void *)                                                        \
	X(cuEventCreate, "", void **, unsigned)                                                   \
	X(cuEventRecord, "", void *, void *)                                                      \
	X(cuEventSynchronize, "", void *)                                                         \
	X(cuEventElapsedTime, "", float *, void *, void *)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): NAME is declared here. */
#define X(name, version, ...) extern int (*name)(__VA_ARGS__);
DRIVER_FUNCTIONS(X)
#undef X

/* Kernels take their arguments as __grid_constant__, and use C++17. */
enum { OLDEST_RELEASE = 12 };
/* Limits that all supported cards share. */
enum { WARP = 32, ARGUMENT_BYTES = 4096, SHARED_BYTES = 48 << 10, MOST_BLOCKS_YZ = 65535 };

struct card {
	void *context, *stream;
	/* The context's, which changes when the program resets the card. */
	unsigned long long id;
	/* The driver's major release, and ten times the compute capability. */
	int release, architecture, processors;
	/* Of each processor. */
	int threads, blocks, registers, shared_bytes;
	/* The most shared memory that a block may ask for. */
	int block_bytes;
	/* In a second: bytes of memory, cycles, and arithmetic on doubles. */
	double bandwidth, clock, double_rate;
	void *started, *stopped;
	bool is_timing;
	double seconds;
	/* Spent waiting for NVRTC, and not yet reported. */
	int64_t compile_nanoseconds;
	/* Why the latest call failed. */
	char *error;
};

extern struct card card;

/* These return false, or null, with the card's error set. */
bool find_driver(void);
bool open_card(void);
/* Whether the program has destroyed all that we had on an open card. No handle may then be used. */
bool was_reset(void);
bool find_function(void *library, const char *symbol, void *pointer);
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool succeeds(int result, const char *action);

/* The calls between these two use the card's context, whatever the program's own is. */
void enter_context(void);
void leave_context(void);

/* Along x, y and z. */
struct launch {
	int64_t blocks[3], threads[3], shared_bytes;
};

bool launch_kernel(void *kernel, const struct launch *launch, void *argument);
bool wait_for_card(void);
/* Launches between these two count in the card's SECONDS. Each may be repeated; the second waits.
 */
bool start_stopwatch(void);
bool stop_stopwatch(void);

#endif
