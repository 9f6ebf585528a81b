/* Modules, which are shared objects, and their functions. */
#include "driver.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum { SPILLED_BYTES = 4096, REGISTERS = 64 };

static size_t module_count;

static CUresult add_module(CUmodule *result, const struct CUmod_st *module)
{
	*result = keep_handle(memcpy(must(malloc(sizeof *module)), module, sizeof *module));
	module_count++;
	return CUDA_SUCCESS;
}

static CUresult open_module(CUmodule *result, int file, size_t bytes)
{
	char path[32];

	/* The loader knows a library by its path, so FILE stays open while the module lives. */
	snprintf(path, sizeof path, "/proc/self/fd/%d", file);

	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

	if (!library) {
		standin_say("%s", dlerror());
		return CUDA_ERROR_INVALID_IMAGE;
	}

	add_module(result, &(struct CUmod_st){
				   .tag = TAG_MODULE,
				   .library = library,
				   .file = file,
				   .registers = REGISTERS,
				   .local_bytes = module_count < standin_settings.spilling_modules
							  ? SPILLED_BYTES
							  : 0 });
	read_symbols(*result, bytes);
	return CUDA_SUCCESS;
}

/* A cubin runs on later cards of its own major version, and PTX on all later ones. */
static bool suits_card(uint64_t image)
{
	uint64_t card = standin_settings.architecture;

	return image % PTX_ARCHITECTURES <= card &&
	       (image > PTX_ARCHITECTURES || image / 10 == card / 10);
}

static CUresult load_module(CUmodule *module, const void *image)
{
	struct image_header header;

	if (!module || !image)
		return CUDA_ERROR_INVALID_VALUE;
	if (standin_settings.dry_folder) {
		struct CUmod_st real = { .tag = TAG_MODULE, .number = module_count };

		return read_real_image(&real, image) ? add_module(module, &real)
						     : CUDA_ERROR_INVALID_IMAGE;
	}

	int file = standin_injects(FAULT_LOAD) ? -1 : unpack_image(image, &header);

	if (file < 0)
		return CUDA_ERROR_INVALID_IMAGE;

	CUresult error = suits_card(header.architecture) ? open_module(module, file, header.bytes)
							 : CUDA_ERROR_NO_BINARY_FOR_GPU;

	if (error)
		close(file);
	return error;
}

static CUresult unload_module(CUmodule module)
{
	if (!is_handle(module, TAG_MODULE))
		return CUDA_ERROR_INVALID_HANDLE;

	CUresult error = finish_everything();

	module->tag = TAG_STALE;
	for (CUfunction function = module->functions; function; function = function->next)
		function->tag = TAG_STALE;
	if (module->library) {
		dlclose(module->library);
		close(module->file);
	}
	return error;
}

static CUfunction new_function(CUmodule module, const char *name)
{
	static const struct __standin_kernel unknown = { .max_threads = MAX_THREADS };
	char *symbol;

	if (asprintf(&symbol, "__standin_kernel_%s", name) < 0)
		must(NULL);

	const struct __standin_kernel *kernel =
		module->library ? dlsym(module->library, symbol) : &unknown;

	free(symbol);
	if (!kernel)
		return NULL;

	CUfunction function = keep_handle(must(malloc(sizeof *function)));
	unsigned shared = static_shared_bytes(module, name);

	*function = (struct CUfunc_st){
		.tag = TAG_FUNCTION,
		.next = module->functions,
		.module = module,
		.name = must(strdup(name)),
		.kernel = kernel,
		.static_shared_bytes = shared,
		.dynamic_shared_limit =
			shared < USUAL_SHARED_BYTES ? USUAL_SHARED_BYTES - shared : 0,
	};
	return module->functions = function;
}

static CUresult get_function(CUfunction *result, CUmodule module, const char *name)
{
	if (!result || !name)
		return CUDA_ERROR_INVALID_VALUE;
	if (!is_handle(module, TAG_MODULE))
		return CUDA_ERROR_INVALID_HANDLE;

	CUfunction function = module->functions;

	while (function && strcmp(function->name, name) != 0)
		function = function->next;
	*result = function ?: new_function(module, name);
	return *result ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static CUresult get_attribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
	if (!value)
		return CUDA_ERROR_INVALID_VALUE;
	if (!is_handle(function, TAG_FUNCTION))
		return CUDA_ERROR_INVALID_HANDLE;
	switch (attribute) {
	case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
		*value = function->kernel->max_threads;
		return CUDA_SUCCESS;
	case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
		*value = function->static_shared_bytes;
		return CUDA_SUCCESS;
	case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
		*value = function->module->local_bytes;
		return CUDA_SUCCESS;
	case CU_FUNC_ATTRIBUTE_NUM_REGS:
		*value = function->module->registers;
		return CUDA_SUCCESS;
	case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
		*value = function->dynamic_shared_limit;
		return CUDA_SUCCESS;
	default:
		standin_say("function attribute %d is not modelled", attribute);
		return CUDA_ERROR_INVALID_VALUE;
	}
}

static CUresult set_attribute(CUfunction function, CUfunction_attribute attribute, int value)
{
	if (!is_handle(function, TAG_FUNCTION))
		return CUDA_ERROR_INVALID_HANDLE;
	if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
		return value >= -1 && value <= 100 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
	if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
	    value + function->static_shared_bytes > MAX_SHARED_BYTES)
		return CUDA_ERROR_INVALID_VALUE;
	function->dynamic_shared_limit = value;
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return IN_CONTEXT(load_module(module, image));
}

CUresult cuModuleUnload(CUmodule module)
{
	return IN_CONTEXT(unload_module(module));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
	return IN_CONTEXT(get_function(function, module, name));
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
	return IN_CONTEXT(get_attribute(value, attribute, function));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
	return IN_CONTEXT(set_attribute(function, attribute, value));
}
