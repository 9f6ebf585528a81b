#include "driver.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Kernels take their arguments as __grid_constant__, and use C++17. */
enum { OLDEST_RELEASE = 12, OLDEST_ARCHITECTURE = 70, NON_BLOCKING = 1 };

/* Of CUdevice_attribute. */
enum attribute {
	CLOCK_KHZ = 13,
	PROCESSORS = 16,
	MEMORY_CLOCK_KHZ = 36,
	BUS_BITS = 37,
	PROCESSOR_THREADS = 39,
	MAJOR = 75,
	MINOR = 76,
	PROCESSOR_SHARED_BYTES = 81,
	PROCESSOR_REGISTERS = 82,
	SINGLES_PER_DOUBLE = 87,
	PROCESSOR_BLOCKS = 106,
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): NAME is declared here. */
#define X(name, version, ...) int (*name)(__VA_ARGS__);
DRIVER_FUNCTIONS(X)
NVRTC_FUNCTIONS(X)
#undef X

struct card card;

bool fail(const char *format, ...)
{
	static char text[400];
	va_list values;

	va_start(values, format);
	vsnprintf(text, sizeof text, format, values);
	va_end(values);
	card.error = text;
	return false;
}

bool succeeds(int result, const char *action)
{
	const char *text = NULL;

	if (!result)
		return true;
	cuGetErrorString(result, &text);
	return fail("CUDA could not %s: %s", action, text ? text : "an unknown error");
}

static bool find_function(void *library, const char *symbol, void *pointer)
{
	void *function = dlsym(library, symbol);

	memcpy(pointer, &function, sizeof function);
	return function || fail("this CUDA is too old to have %s", symbol);
}

#define FIND(name, version, ...) find_function(library, #name version, &(name)) &&

bool find_driver(void)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW);

	if (!library)
		return fail("there is no CUDA driver (%s)", dlerror());
	return DRIVER_FUNCTIONS(FIND) true;
}

/* A driver cannot load the images of a later release. */
static bool find_nvrtc(void)
{
	void *library = NULL;
	int version = 0;

	cuDriverGetVersion(&version);
	if (version / 1000 < OLDEST_RELEASE)
		return fail("the CUDA driver is older than release %d", OLDEST_RELEASE);
	for (int release = version / 1000; !library && release >= OLDEST_RELEASE; release--) {
		char *name = new_text("libnvrtc.so.%d", release);

		library = dlopen(name, RTLD_NOW);
		free(name);
	}
	if (!library)
		return fail("CUDA's compiler libnvrtc.so.%d is not on the library path",
			    version / 1000);
	return NVRTC_FUNCTIONS(FIND) true;
}

static int attribute_of(int device, enum attribute attribute)
{
	int value = 0;

	cuDeviceGetAttribute(&value, (int)attribute, device);
	return value;
}

static void measure_card(int device)
{
	card.architecture = 10 * attribute_of(device, MAJOR) + attribute_of(device, MINOR);
	card.processors = attribute_of(device, PROCESSORS);
	card.threads = attribute_of(device, PROCESSOR_THREADS);
	card.blocks = attribute_of(device, PROCESSOR_BLOCKS);
	card.registers = attribute_of(device, PROCESSOR_REGISTERS);
	card.shared_bytes = attribute_of(device, PROCESSOR_SHARED_BYTES);
	card.clock = 1e3 * attribute_of(device, CLOCK_KHZ);
	/* Two transfers a cycle, of which a copy reaches about 85%. */
	card.bandwidth = 0.85 * 2e3 * attribute_of(device, MEMORY_CLOCK_KHZ) *
			 attribute_of(device, BUS_BITS) / 8;
	card.double_rate = 4.0 * WARP * card.processors * card.clock /
			   attribute_of(device, SINGLES_PER_DOUBLE);
}

/* Ranks that share a node take its cards in turn. */
bool open_card(void)
{
	int count = 0, device = 0;

	if (!find_driver() || !succeeds(cuInit(0), "start") ||
	    !succeeds(cuDeviceGetCount(&count), "count the GPUs") ||
	    !succeeds(cuDeviceGet(&device, count ? settings.rank_on_node % count : 0),
		      "find a GPU") ||
	    !find_nvrtc())
		return false;
	measure_card(device);
	if (card.architecture < OLDEST_ARCHITECTURE)
		return fail("the GPU is older than CUDA's compute capability 7.0");
	if (!succeeds(cuDevicePrimaryCtxRetain(&card.context, device), "make a context"))
		return false;
	enter_context();

	bool opened = succeeds(cuStreamCreate(&card.stream, NON_BLOCKING), "make a stream") &&
		      succeeds(cuEventCreate(&card.started, 0), "make an event") &&
		      succeeds(cuEventCreate(&card.stopped, 0), "make an event");

	leave_context();
	return opened;
}

void enter_context(void)
{
	cuCtxPushCurrent(card.context);
}

void leave_context(void)
{
	void *context;

	cuCtxPopCurrent(&context);
}

bool launch_kernel(void *kernel, const struct launch *launch, void *argument)
{
	const int64_t *blocks = launch->blocks, *threads = launch->threads;

	return succeeds(cuLaunchKernel(kernel, (unsigned)blocks[0], (unsigned)blocks[1],
				       (unsigned)blocks[2], (unsigned)threads[0],
				       (unsigned)threads[1], (unsigned)threads[2],
				       (unsigned)launch->shared_bytes, card.stream, &argument,
				       NULL),
			"launch a kernel");
}

bool wait_for_card(void)
{
	return succeeds(cuStreamSynchronize(card.stream), "finish a kernel");
}

bool start_stopwatch(void)
{
	if (!card.is_timing)
		card.is_timing =
			succeeds(cuEventRecord(card.started, card.stream), "record an event");
	return card.is_timing;
}

bool stop_stopwatch(void)
{
	float milliseconds = 0;

	if (!card.is_timing)
		return true;
	card.is_timing = false;
	if (!succeeds(cuEventRecord(card.stopped, card.stream), "record an event") ||
	    !wait_for_card())
		return false;
	cuEventElapsedTime(&milliseconds, card.started, card.stopped);
	card.seconds += 1e-3 * milliseconds;
	return true;
}
