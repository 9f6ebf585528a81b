/* Launches one nest by itself, with a thread for each point or column. */
#include "cuda.h"

enum { BLOCK_THREADS = 256, WIDEST_ROW = 128, DEEPEST_BLOCK = 64, REDUCING_BLOCKS = 1024 };

#define MOST_SCRATCH_BYTES (INT64_C(1) << 30)

/* Device memory that only grows. */
struct pool {
	device_address memory;
	int64_t bytes;
};

static struct pool scratch, results;
static int64_t result_count;

static bool reserve_pool(struct pool *pool, int64_t bytes)
{
	if (bytes <= pool->bytes)
		return true;
	if (pool->memory &&
	    !(wait_for_card() && succeeds(cuMemFree(pool->memory), "free device memory")))
		return false;
	*pool = (struct pool){ 0 };
	if (!succeeds(cuMemAlloc(&pool->memory, (size_t)bytes), "allocate device memory"))
		return false;
	pool->bytes = bytes;
	return true;
}

static int64_t product_of(const int64_t *sizes)
{
	return sizes[0] * sizes[1] * sizes[2];
}

static int64_t power_of_two(int64_t wanted, int64_t most)
{
	int64_t power = 1;

	while (power < wanted && 2 * power <= most)
		power *= 2;
	return power;
}

/* Blocks of whole warps, since reductions shuffle. */
static struct launch shape_launch(const struct task *task, int64_t most_threads)
{
	const struct stencil_cuda_nest *nest = cuda_nest_of(task);
	struct launch launch = { .threads = { 1, 1, 1 } };
	int64_t trips[STENCIL_TRIPS], *threads = launch.threads;

	count_trips(task->stage, trips);
	threads[0] =
		power_of_two(trips[0], trips[1] > 1 ? min(WIDEST_ROW, most_threads) : most_threads);
	for (int i = 1; i < 3; i++)
		threads[i] = power_of_two(trips[i],
					  min(most_threads / product_of(threads), DEEPEST_BLOCK));
	while (nest->loop_count && product_of(threads) < WARP)
		threads[0] *= 2;
	for (int i = 0; i < 3; i++)
		launch.blocks[i] = divide_up(trips[i], threads[i]);
	return launch;
}

/* Threads then take several iterations each. */
static void limit_blocks(struct launch *launch, int64_t most)
{
	for (int i = 0; i < 3; i++) {
		launch->blocks[i] =
			max(min(launch->blocks[i], min(most, i ? MOST_BLOCKS_YZ : INT32_MAX)), 1);
		most /= launch->blocks[i];
	}
}

/* The threads whose private arrays fit a block's shared memory. */
static int64_t sharers_of(const struct task *task)
{
	int64_t state_bytes = 8 * task->stage->nest->state_words, own_bytes = private_bytes(task);

	return own_bytes ? (SHARED_BYTES - WARP * state_bytes) / own_bytes : BLOCK_THREADS;
}

struct module *module_of_sweep(const struct task *task)
{
	return request_sweeps(task->stage->region, sharers_of(task) < WARP);
}

void forget_pools(void)
{
	scratch = results = (struct pool){ 0 };
}

static bool launch_sweep(const struct task *task)
{
	int64_t state_bytes = 8 * task->stage->nest->state_words, own_bytes = private_bytes(task);
	int64_t sharers = sharers_of(task);
	bool uses_scratch = sharers < WARP;
	struct launch launch =
		shape_launch(task, uses_scratch ? BLOCK_THREADS : min(sharers, BLOCK_THREADS));
	struct workspace workspace = { .threads = product_of(launch.threads) };
	bool has_tape = cuda_nest_of(task)->tracks;
	int64_t most = state_bytes && !has_tape ? REDUCING_BLOCKS : INT64_MAX;
	stencil_word words[ARGUMENT_BYTES / 8];

	if (uses_scratch)
		most = min(2 * (int64_t)card.processors,
			   MOST_SCRATCH_BYTES / own_bytes / workspace.threads);
	limit_blocks(&launch, cuda_nest_of(task)->ordered ? INT64_MAX : most);
	result_count = product_of(launch.blocks);
	if (uses_scratch)
		workspace.threads *= result_count;
	else
		launch.shared_bytes = own_bytes * workspace.threads;
	if (!reserve_pool(&scratch, uses_scratch * own_bytes * workspace.threads) ||
	    !reserve_pool(&results, has_tape ? round_up(count_places(task->stage), TRACK_UNIT) *
						       task->stage->nest->tape_bytes
					     : result_count * state_bytes))
		return false;
	workspace.scratch = uses_scratch ? scratch.memory : 0;
	workspace.results = results.memory;
	write_arguments(words, task, &workspace);

	void *kernel = kernel_in(module_of_sweep(task), "run_", cuda_nest_of(task)->name);

	return kernel && start_stopwatch() && launch_kernel(kernel, &launch, words);
}

/* Where each thread takes just one point, one launch covers only so many along each axis. */
bool run_sweep(const struct task *task)
{
	static const int64_t longest[] = { INT32_MAX - BLOCK_THREADS, MOST_BLOCKS_YZ,
					   MOST_BLOCKS_YZ };
	const struct stencil_cuda_nest *nest = cuda_nest_of(task);
	struct stage stage = *task->stage;
	struct task part = *task;

	part.stage = &stage;
	for (int i = 0; nest->one_point_each && i < nest->loop_count && i < 3; i++) {
		int64_t d = nest->axis[i], end = stage.box.high[d];

		if (end - stage.box.low[d] <= longest[i])
			continue;
		for (; stage.box.low[d] < end; stage.box.low[d] = stage.box.high[d]) {
			stage.box.high[d] = min(stage.box.low[d] + longest[i], end);
			if (!run_sweep(&part))
				return false;
		}
		return true;
	}
	return launch_sweep(task);
}

bool finish_sweep(const struct stage *stage)
{
	const struct stencil_cuda_nest *kernel = stage->nest->on_device;

	if (kernel->tracks)
		return play_from_device(stage, results.memory);
	return !stage->nest->state_words || merge_results(stage, results.memory, result_count);
}
