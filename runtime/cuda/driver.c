#include "driver.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCHITECTURE = 70, NON_BLOCKING = 1 };
/* Of CUresult. */
enum { INVALID_CONTEXT = 201, CONTEXT_IS_DESTROYED = 709 };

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
	BLOCK_SHARED_BYTES = 97,
	PROCESSOR_BLOCKS = 106,
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): NAME is declared here. */
#define X(name, version, ...) int (*name)(__VA_ARGS__);
DRIVER_FUNCTIONS(X)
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

bool find_function(void *library, const char *symbol, void *pointer)
{
	void *function = dlsym(library, symbol);

	memcpy(pointer, &function, sizeof function);
	return function || fail("this CUDA is too old to have %s", symbol);
}

#define FIND(name, version, ...) find_function(library, #name version, &(name)) &&

bool find_driver(void)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW);
	int version = 0;

	if (!library)
		return fail("there is no CUDA driver (%s)", dlerror());
	if (!find_function(library, "cuDriverGetVersion", &cuDriverGetVersion))
		return false;
	cuDriverGetVersion(&version);
	card.release = version / 1000;
	if (card.release < OLDEST_RELEASE)
		return fail("the CUDA driver is older than release %d", OLDEST_RELEASE);
	return DRIVER_FUNCTIONS(FIND) true;
}

/* Some cards do not tell their clocks. */
static int attribute_of(int device, enum attribute attribute, int usual)
{
	int value = 0;

	return !cuDeviceGetAttribute(&value, (int)attribute, device) && value > 0 ? value : usual;
}

/* What is missing is taken from a modest card. It only steers the choice among kernels. */
static void measure_card(int device)
{
	card.architecture = 10 * attribute_of(device, MAJOR, 0) + attribute_of(device, MINOR, 0);
	card.processors = attribute_of(device, PROCESSORS, 40);
	card.threads = attribute_of(device, PROCESSOR_THREADS, 1024);
	card.blocks = attribute_of(device, PROCESSOR_BLOCKS, 16);
	card.registers = attribute_of(device, PROCESSOR_REGISTERS, 1 << 16);
	card.shared_bytes = attribute_of(device, PROCESSOR_SHARED_BYTES, 64 << 10);
	card.block_bytes = attribute_of(device, BLOCK_SHARED_BYTES, SHARED_BYTES);
	card.clock = 1e3 * attribute_of(device, CLOCK_KHZ, 1500000);
	/* Two transfers a cycle, of which a copy reaches about 85%. */
	card.bandwidth = 0.85 * 2e3 * attribute_of(device, MEMORY_CLOCK_KHZ, 2000000) *
			 attribute_of(device, BUS_BITS, 1024) / 8;
	card.double_rate = 4.0 * WARP * card.processors * card.clock /
			   attribute_of(device, SINGLES_PER_DOUBLE, 32);
}

/* That of the program's own context, as cudaSetDevice leaves it. Otherwise, ranks that share a
   node take its cards in turn.  */
static bool choose_card(int *device)
{
	void *context = NULL;
	int count = 0;

	/* Asking for the device of no context would be an error to compute-sanitizer. */
	return (!cuCtxGetCurrent(&context) && context && !cuCtxGetDevice(device)) ||
	       (succeeds(cuDeviceGetCount(&count), "count the GPUs") &&
		succeeds(
			cuDeviceGet(device, count ? (int)max(settings.rank_on_node, 0) % count : 0),
			"find a GPU"));
}

bool was_reset(void)
{
	unsigned long long id = 0;
	int result = card.context ? cuCtxGetId(card.context, &id) : 0;

	return result ? result == CONTEXT_IS_DESTROYED || result == INVALID_CONTEXT : id != card.id;
}

bool open_card(void)
{
	int device = 0;

	card = (struct card){ 0 };
	if (!find_driver() || !succeeds(cuInit(0), "start") || !choose_card(&device))
		return false;
	measure_card(device);
	if (card.architecture < OLDEST_ARCHITECTURE)
		return fail("the GPU is older than CUDA's compute capability 7.0");
	if (!succeeds(cuDevicePrimaryCtxRetain(&card.context, device), "make a context") ||
	    !succeeds(cuCtxGetId(card.context, &card.id), "make a context"))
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
