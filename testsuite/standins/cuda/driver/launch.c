/* The limits of a launch, and its grid. */
#include "driver.h"

#include <string.h>

static uint64_t volume(struct __standin_xyz size)
{
	return (uint64_t)size.x * size.y * size.z;
}

static CUresult run_grid(struct work *work)
{
	const struct launch *launch = (struct launch *)work;
	struct __standin_xyz grid = launch->grid;
	struct order order = shuffled_order(volume(grid));
	bool dies = standin_injects(FAULT_EXECUTE);
	CUresult error = CUDA_SUCCESS;

	__standin_grid_size = grid;
	__standin_block_size = launch->block;
	grant_access(launch);
	for (uint64_t left = dies ? (order.count + 1) / 2 : order.count; left && !error; left--) {
		uint64_t n = next_in_order(&order);

		error = run_block(launch, (struct __standin_xyz){ n % grid.x, n / grid.x % grid.y,
								  n / grid.x / grid.y });
	}
	if (error || !dies)
		return error;
	standin_say("kernel %s: injected fault", launch->function->name);
	return CUDA_ERROR_LAUNCH_FAILED;
}

static const char *broken_limit(const struct launch *launch)
{
	struct __standin_xyz grid = launch->grid, block = launch->block;
	CUfunction function = launch->function;

	if (!grid.x || !grid.y || !grid.z || !block.x || !block.y || !block.z)
		return "a dimension is zero";
	if (grid.x > MAX_GRID_X || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
		return "the grid is too large";
	if (block.x > MAX_THREADS || block.y > MAX_THREADS || block.z > MAX_BLOCK_Z ||
	    volume(block) > MAX_THREADS)
		return "the block is too large";
	if (volume(block) > function->kernel->max_threads)
		return "the block exceeds __launch_bounds__";
	if (function->static_shared_bytes > USUAL_SHARED_BYTES)
		return "too much static shared memory";
	if (launch->shared_bytes > function->dynamic_shared_limit)
		return "too much dynamic shared memory";
	if (function->kernel->parameter_bytes > MAX_PARAMETER_BYTES)
		return "the parameter is too large";
	return NULL;
}

static void describe(const struct launch *launch, const char *refusal)
{
	struct __standin_xyz grid = launch->grid, block = launch->block;
	char module[32] = "";

	if (standin_settings.dry_folder)
		snprintf(module, sizeof module, " module=%zu", launch->function->module->number);
	standin_say("%s %s grid=%u,%u,%u block=%u,%u,%u shared=%u%s%s%s",
		    refusal ? "refused" : "launch", launch->function->name, grid.x, grid.y, grid.z,
		    block.x, block.y, block.z, launch->shared_bytes, module, refusal ? ": " : "",
		    refusal ?: "");
}

static CUresult request(const struct launch *wanted, void **parameters, void **extra)
{
	if (!is_handle(wanted->function, TAG_FUNCTION) || !is_stream(wanted->work.stream))
		return CUDA_ERROR_INVALID_HANDLE;
	if (!parameters || !parameters[0] || extra)
		return CUDA_ERROR_INVALID_VALUE;

	const char *refusal = broken_limit(wanted);

	if (refusal) {
		describe(wanted, refusal);
		return CUDA_ERROR_INVALID_VALUE;
	}
	if (standin_injects(FAULT_LAUNCH))
		return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
	if (standin_settings.trace)
		describe(wanted, NULL);
	standin_counts.launches++;
	if (standin_settings.dry_folder)
		return CUDA_SUCCESS;

	size_t bytes = wanted->function->kernel->parameter_bytes;
	struct launch *launch = must(malloc(sizeof *launch + bytes));

	*launch = *wanted;
	memcpy(launch->parameter, parameters[0], bytes);
	enqueue(&launch->work);
	return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
			unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
			CUstream stream, void **parameters, void **extra)
{
	struct launch wanted = { .work = { .stream = stream, .run = run_grid },
				 .function = function,
				 .grid = { grid_x, grid_y, grid_z },
				 .block = { block_x, block_y, block_z },
				 .shared_bytes = shared_bytes };

	return IN_CONTEXT(request(&wanted, parameters, extra));
}
