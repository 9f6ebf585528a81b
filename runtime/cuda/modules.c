/* From CUDA text to kernels: out of this process's list, the disk cache, or NVRTC. */
#include "base/cache.h"
#include "cuda.h"
#include "nvrtc.h"

#include <stdlib.h>
#include <string.h>

struct module {
	struct module *next;
	/* Of its region, which may be unloaded meanwhile. Null for the copy kernel. */
	const struct stencil_record *record;
	char *macros;
	struct compilation compilation;
	bool is_from_disk, is_stream;
	/* Once it has been loaded, one of these is set. */
	void *handle;
	char *error;
};

/* The second list is of cards that were reset. */
static struct module *modules, *forgotten;

static void wait_for(void (*action)(struct compilation *), struct compilation *compilation)
{
	int64_t started = now();

	action(compilation);
	card.compile_nanoseconds += now() - started;
}

/* REGION may be null. */
static struct module *request(const struct stencil_region *region, const char *macros,
			      const char *kernels)
{
	const struct stencil_cuda_region *source = region ? region->on_device : NULL;
	const struct stencil_record *record = region ? region->record : NULL;
	struct module *module = modules;

	while (module && (module->record != record || strcmp(module->macros, macros) != 0))
		module = module->next;
	if (module)
		return module;
	module = allocate(1, sizeof *module);
	*module = (struct module){ .next = modules,
				   .record = record,
				   .macros = new_text("%s", macros) };

	struct compilation *compilation = &module->compilation;

	compilation->text = new_text("%s%s%s", source ? source->nests : "", macros, kernels);
	compilation->contracts = source && source->contracts;

	char *key = key_of(compilation);

	compilation->image = read_cache(key);
	compilation->is_done = module->is_from_disk = compilation->image;
	if (!module->is_from_disk)
		wait_for(start_compilation, compilation);
	free(key);
	return modules = module;
}

struct module *request_copies(void)
{
	return request(NULL, "", copy_kernel_text);
}

struct module *request_sweeps(const struct stencil_region *region, bool uses_scratch)
{
	const struct stencil_cuda_region *source = region->on_device;

	return request(region, uses_scratch ? "\n#define USES_SCRATCH true\n" : "", source->sweeps);
}

struct module *request_stream(const struct stencil_region *region, const char *pipeline)
{
	const struct stencil_cuda_region *source = region->on_device;
	struct module *module = request(region, pipeline, source->stream);

	module->is_stream = true;
	return module;
}

bool is_compiled(const struct module *module)
{
	return module->compilation.is_done;
}

bool awaits_sweeps(void)
{
	const struct module *module = modules;

	while (module && (module->is_stream || is_compiled(module)))
		module = module->next;
	return module;
}

static bool load(struct module *module)
{
	struct compilation *compilation = &module->compilation;

	if (module->is_from_disk) {
		if (!cuModuleLoadData(&module->handle, compilation->image))
			return true;
		free(compilation->image);
		compilation->image = NULL;
		wait_for(start_compilation, compilation);
	}
	wait_for(finish_compilation, compilation);
	if (compilation->error)
		return fail("%s", compilation->error);
	return succeeds(cuModuleLoadData(&module->handle, compilation->image), "load a kernel");
}

void *kernel_in(struct module *module, const char *prefix, const char *name)
{
	void *kernel = NULL;

	if (!module->handle && !module->error && !(stop_stopwatch() && load(module))) {
		module->handle = NULL;
		module->error = new_text("%s", card.error);
	}
	if (module->error) {
		fail("%s", module->error);
		return NULL;
	}

	char *whole = new_text("%s%s", prefix, name);
	bool found = succeeds(cuModuleGetFunction(&kernel, module->handle, whole), "find a kernel");

	free(whole);
	return found ? kernel : NULL;
}

void forget_modules(void)
{
	while (modules) {
		struct module *module = modules;

		finish_compilation(&module->compilation);
		modules = module->next;
		module->next = forgotten;
		forgotten = module;
	}
}
