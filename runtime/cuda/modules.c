/* From CUDA text to kernels: out of this process's list, the disk cache, or NVRTC. */
#include "base/cache.h"
#include "cuda.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 16, LOCAL_BYTES_ATTRIBUTE = 3 };
/* A few words that spill stay in the first-level cache. */
enum { HARMLESS_LOCAL_BYTES = 64 };

struct module {
	struct module *next;
	/* Of its region, which may be unloaded meanwhile. */
	const struct stencil_record *record;
	char *pipeline;
	/* One of these is null. */
	void *handle;
	char *error;
	bool spills;
};

static struct module *modules;

static void fail_with_log(void *program)
{
	size_t bytes = 0;

	nvrtcGetProgramLogSize(program, &bytes);

	char *log = allocate(1, bytes + 1);

	nvrtcGetProgramLog(program, log);

	const char *error = strstr(log, "error"), *line = error ? error : log;

	fail("CUDA could not compile a kernel: %.*s", (int)strcspn(line, "\n"), line);
	free(log);
}

static char *compile(const char *text, const char *const *options, int option_count, size_t *bytes)
{
	void *program = NULL;
	char *image = NULL;

	if (nvrtcCreateProgram(&program, text, "stencil.cu", 0, NULL, NULL)) {
		fail("CUDA could not start a compilation");
		return NULL;
	}
	if (nvrtcCompileProgram(program, option_count, options) ||
	    nvrtcGetCUBINSize(program, bytes))
		fail_with_log(program);
	else
		nvrtcGetCUBIN(program, image = allocate(1, *bytes));
	nvrtcDestroyProgram(&program);
	return image;
}

static void *load(const char *text, bool contracts)
{
	char *architecture = new_text("--gpu-architecture=sm_%d", card.architecture);
	const char *options[] = { architecture, contracts ? "--fmad=true" : "--fmad=false",
				  "--std=c++17" };
	int major = 0, minor = 0;
	void *handle = NULL;
	size_t bytes = 0;

	nvrtcVersion(&major, &minor);

	char *key = new_text("nvrtc %d.%d %s %s\n%s", major, minor, options[0], options[1], text);
	char *image = read_cache(key);

	if (!image || cuModuleLoadData(&handle, image)) {
		free(image);
		image = compile(text, options, sizeof options / sizeof *options, &bytes);
		if (image && succeeds(cuModuleLoadData(&handle, image), "load a kernel"))
			write_cache(key, image, bytes);
		else
			handle = NULL;
	}
	free(image);
	free(key);
	free(architecture);
	return handle;
}

static struct module *find_module(const struct stencil_record *record, const char *pipeline)
{
	struct module *module = modules;

	while (module && (module->record != record || strcmp(module->pipeline, pipeline) != 0))
		module = module->next;
	return module;
}

/* REGION may be null. */
static struct module *module_for(const struct stencil_region *region, const char *pipeline,
				 const char *kernels)
{
	const struct stencil_cuda_region *source = region ? region->on_device : NULL;
	const struct stencil_record *record = region ? region->record : NULL;
	struct module *module = find_module(record, pipeline);

	if (module)
		return module;

	char *text = new_text("%s%s%s", source ? source->nests : "", pipeline, kernels);

	module = allocate(1, sizeof *module);
	*module = (struct module){ .next = modules,
				   .record = record,
				   .pipeline = new_text("%s", pipeline),
				   .handle = stop_stopwatch()
						     ? load(text, source && source->contracts)
						     : NULL };
	if (!module->handle)
		module->error = new_text("%s", card.error);
	free(text);
	return modules = module;
}

static void *kernel_in(const struct module *module, const char *name)
{
	void *kernel = NULL;
	bool found = module->handle ? succeeds(cuModuleGetFunction(&kernel, module->handle, name),
					       "find a kernel")
				    : fail("%s", module->error);

	return found ? kernel : NULL;
}

void *copy_kernel(void)
{
	return kernel_in(module_for(NULL, "", copy_kernel_text), "copy_box");
}

void *sweep_kernel(const struct stencil_region *region, const struct stencil_cuda_nest *nest)
{
	const struct stencil_cuda_region *source = region->on_device;
	char *name = new_text("run_%s", nest->name);
	void *kernel = kernel_in(module_for(region, "", source->sweeps), name);

	free(name);
	return kernel;
}

void *stream_kernel(const struct stencil_region *region, const char *pipeline, bool *spills)
{
	const struct stencil_cuda_region *source = region->on_device;
	struct module *module = module_for(region, pipeline, source->stream);
	void *kernel = kernel_in(module, "run_stream");
	int local_bytes = 0;

	if (kernel)
		cuFuncGetAttribute(&local_bytes, LOCAL_BYTES_ATTRIBUTE, kernel);
	*spills = module->spills = local_bytes > HARMLESS_LOCAL_BYTES;
	return *spills ? NULL : kernel;
}

bool may_stream(const struct stencil_region *region, const char *pipeline)
{
	const struct module *known = find_module(region->record, pipeline);
	int count = 0;

	if (known)
		return !known->spills;
	for (const struct module *module = modules; module; module = module->next)
		count += module->record == region->record && *module->pipeline;
	return count < MOST_STREAMS;
}
