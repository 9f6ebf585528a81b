/* A client of the stand-in that prints what it sees. standin-cuda.exp says what that must be.
   usage: probe compile TEXT IMAGE [OPTION...]
	  probe launch IMAGE KERNEL GRID BLOCK SHARED N [SHARED_LIMIT]
	  probe SCENARIO IMAGE */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef REAL_HEADERS
#include <cuda.h>
#include <nvrtc.h>
#else
#include "../standins/cuda/api.h"
#endif

enum { CELLS = 64, BYTES = CELLS * sizeof(double) };

#define SHOW(label, call) printf("%s=%d ", label, (int)(call))
#define MUST(call) succeed(call, #call)

static char **words;
static CUcontext context;
static CUstream stream;
static CUdeviceptr cells;
static double *pinned;

static void succeed(CUresult result, const char *call)
{
	const char *text;

	if (!result)
		return;
	cuGetErrorString(result, &text);
	printf("%.*s=%d (%s)", (int)strcspn(call, "("), call, result, text);
	exit(0);
}

static char *read_file(const char *path)
{
	static char text[1 << 20];
	FILE *file = fopen(path, "rb");

	if (!file || !fread(text, 1, sizeof text - 1, file) || fclose(file))
		abort();
	return text;
}

static int compile(int count)
{
	static char answer[1 << 20];
	nvrtcProgram program;
	size_t bytes;
	int major, minor;
	FILE *image = fopen(words[1], "wb");

	nvrtcVersion(&major, &minor);
	nvrtcCreateProgram(&program, read_file(words[0]), "text.cu", 0, NULL, NULL);

	nvrtcResult result = nvrtcCompileProgram(program, count - 2, (const char **)words + 2);

	nvrtcGetProgramLogSize(program, &bytes);
	nvrtcGetProgramLog(program, answer);
	printf("%d.%d %s %.*s", major, minor, nvrtcGetErrorString(result), (int)bytes - 1, answer);
	nvrtcGetCUBINSize(program, &bytes);
	nvrtcGetCUBIN(program, answer);
	fwrite(answer, 1, bytes, image);
	return fclose(image) || nvrtcDestroyProgram(&program);
}

static void open_device(void)
{
	CUdevice device;

	MUST(cuInit(0));
	MUST(cuDeviceGet(&device, 0));
	MUST(cuDevicePrimaryCtxRetain(&context, device));
	MUST(cuCtxPushCurrent_v2(context));
	MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
	MUST(cuMemAlloc_v2(&cells, BYTES));
	MUST(cuMemAllocHost_v2((void **)&pinned, BYTES));
}

static CUfunction load(const char *kernel, CUmodule *module)
{
	CUfunction function;

	MUST(cuModuleLoadData(module, read_file(words[0])));
	MUST(cuModuleGetFunction(&function, *module, kernel));
	return function;
}

static CUresult start(CUfunction function, const char *grid, const char *block, int shared, long n)
{
	unsigned g[3] = { 1, 1, 1 }, b[3] = { 1, 1, 1 };
	struct {
		CUdeviceptr cells;
		double *host;
		long n;
	} argument = { cells, pinned, n };

	sscanf(grid, "%u,%u,%u", &g[0], &g[1], &g[2]);
	sscanf(block, "%u,%u,%u", &b[0], &b[1], &b[2]);
	return cuLaunchKernel(function, g[0], g[1], g[2], b[0], b[1], b[2], shared, stream,
			      (void *[]){ &argument }, NULL);
}

static void launch(void)
{
	CUmodule module;
	CUfunction function = load(words[1], &module);
	double values[CELLS] = { 0 };

	if (words[6])
		MUST(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
					atoi(words[6])));
	memset(pinned, 0, BYTES);
	MUST(cuMemcpyHtoDAsync_v2(cells, pinned, BYTES, stream));
	SHOW("launch", start(function, words[2], words[3], atoi(words[4]), atol(words[5])));
	SHOW("wait", cuStreamSynchronize(stream));
	MUST(cuMemcpyDtoHAsync_v2(values, cells, BYTES, stream));
	for (int i = 0; i < CELLS; i++)
		printf("%g ", values[i]);
	MUST(cuMemFree_v2(cells));
}

static void three_launches(void)
{
	CUmodule module;
	CUfunction function = load("reverse", &module);

	for (int i = 0; i < 3; i++) {
		SHOW("launch", start(function, "10", "64", BYTES, 1));
		SHOW("wait", cuCtxSynchronize());
	}
}

static void deferral(void)
{
	CUevent before, after;
	CUstream other;
	double pageable = 3;
	float milliseconds = 0;

	MUST(cuStreamCreate(&other, 0));
	MUST(cuEventCreate(&before, 0));
	MUST(cuEventCreate(&after, 0));
	MUST(cuEventRecord(before, stream));
	pinned[0] = 1;
	MUST(cuMemcpyHtoDAsync_v2(cells, pinned, 8, stream));
	MUST(cuMemcpyHtoDAsync_v2(cells + 8, &pageable, 8, stream));
	pinned[0] = pageable = 2;
	MUST(cuEventRecord(after, stream));
	MUST(cuMemcpyDtoDAsync_v2(cells + 24, cells, 24, stream));
	pinned[1] = 0;
	MUST(cuMemcpyDtoHAsync_v2(pinned + 1, cells + 24, 24, stream));
	MUST(cuStreamSynchronize(other));
	SHOW("early", cuEventElapsedTime(&milliseconds, before, after));
	MUST(cuEventSynchronize(after));
	MUST(cuEventElapsedTime(&milliseconds, before, after));
	printf("timed=%d pending=%g ", milliseconds > 0, pinned[1]);
	MUST(cuStreamSynchronize(stream));
	printf("pinned=%g pageable=%g fresh=%g", pinned[1], pinned[2], pinned[3]);
}

static void bad_copies(void)
{
	char host[BYTES + 1] = { 0 };

	SHOW("up", cuMemcpyHtoDAsync_v2(cells, host, BYTES + 1, stream));
	SHOW("down", cuMemcpyDtoHAsync_v2(host, cells - 1, 8, stream));
	SHOW("pinned", cuMemcpyDtoHAsync_v2(pinned + 1, cells, BYTES, stream));
	SHOW("device-as-host", cuMemcpyHtoDAsync_v2(cells, (void *)cells, 8, stream));
	SHOW("overlap", cuMemcpyDtoDAsync_v2(cells + 8, cells, 16, stream));
	SHOW("free", cuMemFree_v2(cells));
	SHOW("freed", cuMemcpyHtoDAsync_v2(cells, host, 8, stream));
	SHOW("again", cuMemFree_v2(cells));
	SHOW("free-host", cuMemFreeHost(pinned));
	SHOW("again", cuMemFreeHost(pinned));
}

static void dereference(void)
{
	MUST(cuMemcpyHtoDAsync_v2(cells, pinned, BYTES, stream));
	MUST(cuCtxSynchronize());
	printf("%g", *(volatile double *)cells);
}

static void allocations(void)
{
	CUdeviceptr more;

	SHOW("second", cuMemAlloc_v2(&more, BYTES));
	SHOW("third", cuMemAlloc_v2(&more, 1));
	MUST(cuMemFree_v2(cells));
	SHOW("after-free", cuMemAlloc_v2(&more, 1));
}

static void *synchronise(void *label)
{
	SHOW((char *)label, cuCtxSynchronize());
	return NULL;
}

static void contexts(void)
{
	pthread_t thread;
	int status = 0;

	pthread_create(&thread, NULL, synchronise, "thread");
	pthread_join(thread, NULL);
	if (fork() == 0)
		_exit(cuCtxSynchronize());
	wait(&status);
	SHOW("child", WEXITSTATUS(status));
	synchronise("current");
	MUST(cuCtxPopCurrent_v2(&context));
	synchronise("popped");
}

static void modules(void)
{
	for (int i = 0; i < 3; i++) {
		CUmodule module;
		CUfunction function = load("reverse", &module);
		int local, shared;

		MUST(cuFuncGetAttribute(&local, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function));
		MUST(cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
		MUST(start(function, "1", "64", BYTES, 1));
		MUST(cuModuleUnload(module));
		printf("local=%d shared=%d ", local, shared);
		SHOW("stale", start(function, "1", "64", BYTES, 1));
	}
}

static void card(void)
{
	static const CUdevice_attribute attributes[] = {
		CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
		CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
		CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
		CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
		CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
	};
	char name[32];
	int value;

	MUST(cuDeviceGetName(name, sizeof name, 0));
	MUST(cuDriverGetVersion(&value));
	printf("%s %d", name, value);
	MUST(cuDeviceGetCount(&value));
	printf(" %d", value);
	for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
		MUST(cuDeviceGetAttribute(&value, attributes[i], 0));
		printf(" %d", value);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "launch", launch },
		{ "three-launches", three_launches },
		{ "deferral", deferral },
		{ "bad-copies", bad_copies },
		{ "dereference", dereference },
		{ "allocations", allocations },
		{ "contexts", contexts },
		{ "modules", modules },
		{ "card", card },
	};

	words = argv + 2;
	if (!strcmp(argv[1], "compile"))
		return compile(argc - 2);
	for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
		if (!strcmp(argv[1], scenarios[i].name)) {
			open_device();
			scenarios[i].run();
			return 0;
		}
	return 1;
}
