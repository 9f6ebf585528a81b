/* The threads of a block. Each warp runs alone up to its next barrier, and each lane up to its
   next shuffle, so that nothing is in step but what the kernel synchronises. */
#include "driver.h"

#include <stdarg.h>

enum stop { AT_END, AT_BARRIER, AT_SHUFFLE };

struct thread {
	struct fiber *fiber;
	struct __standin_xyz index;
	enum stop stop;
	/* Of the barrier or shuffle, which it identifies. */
	int line;
	unsigned source_lane;
	unsigned long long sent, received;
};

struct __standin_xyz __standin_thread, __standin_block, __standin_block_size, __standin_grid_size;

static const struct launch *launch;
static struct thread threads[MAX_THREADS], *running;
static CUresult failure;

static void blame(const struct thread *thread, CUresult error, const char *what)
{
	struct __standin_xyz block = __standin_block, index = thread->index;

	standin_say("kernel %s, block %u,%u,%u, thread %u,%u,%u: %s", launch->function->name,
		    block.x, block.y, block.z, index.x, index.y, index.z, what);
	failure = error;
}

void kernel_fault(CUresult error, const char *format, ...)
{
	va_list values;
	char what[256];

	va_start(values, format);
	vsnprintf(what, sizeof what, format, values);
	va_end(values);
	blame(running, error, what);
	/* The error is sticky, so no fiber runs again. */
	suspend_fiber();
	abort();
}

static void wait_at(enum stop stop, int line)
{
	running->stop = stop;
	running->line = line;
	suspend_fiber();
}

void __standin_barrier(int line)
{
	wait_at(AT_BARRIER, line);
}

static unsigned source_lane(enum __standin_shuffle_kind kind, unsigned lane, unsigned operand,
			    unsigned width)
{
	unsigned first = lane & -width;

	/* The instruction looks at five bits. */
	operand %= WARP;
	switch (kind) {
	case __STANDIN_INDEX:
		return first + operand % width;
	case __STANDIN_UP:
		return lane >= first + operand ? lane - operand : lane;
	case __STANDIN_DOWN:
		return lane + operand < first + width ? lane + operand : lane;
	default:
		return (lane ^ operand) < first + width ? lane ^ operand : lane;
	}
}

unsigned long long __standin_shuffle(enum __standin_shuffle_kind kind, unsigned mask,
				     unsigned long long bits, unsigned operand, int width, int line)
{
	if (mask != UINT32_MAX || width < 1 || width > WARP || width & (width - 1))
		kernel_fault(CUDA_ERROR_ILLEGAL_INSTRUCTION,
			     "the shuffle on line %d has mask %#x and width %d", line, mask, width);
	running->sent = bits;
	running->source_lane = source_lane(kind, (running - threads) % WARP, operand, width);
	wait_at(AT_SHUFFLE, line);
	return running->received;
}

static void run_kernel(void)
{
	launch->function->kernel->enter(launch->parameter);
	running->stop = AT_END;
	running->line = 0;
}

static void advance(struct thread *thread)
{
	running = thread;
	__standin_thread = thread->index;
	thread->fiber = thread->fiber ?: new_fiber(run_kernel);
	if (!resume_fiber(thread->fiber))
		thread->fiber = NULL;
}

static void name_stop(char *text, size_t size, const struct thread *thread)
{
	if (thread->stop == AT_END)
		snprintf(text, size, "has returned");
	else
		snprintf(text, size, "is at the %s on line %d",
			 thread->stop == AT_BARRIER ? "barrier" : "shuffle", thread->line);
}

static bool stop_together(const struct thread *a, const struct thread *b)
{
	char here[64], there[64], what[256];

	if (a->stop == b->stop && a->line == b->line)
		return true;
	name_stop(here, sizeof here, a);
	name_stop(there, sizeof there, b);
	snprintf(what, sizeof what, "divergence: it %s, but thread %u,%u,%u %s", here, b->index.x,
		 b->index.y, b->index.z, there);
	blame(a, CUDA_ERROR_ILLEGAL_INSTRUCTION, what);
	return false;
}

static bool exchange(struct thread *lanes, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		if (lanes[i].source_lane >= count) {
			blame(&lanes[i], CUDA_ERROR_ILLEGAL_INSTRUCTION,
			      "a shuffle reads a lane that the block does not have");
			return false;
		}
		lanes[i].received = lanes[lanes[i].source_lane].sent;
	}
	standin_counts.shuffles++;
	return true;
}

/* Runs the lanes until all are at one barrier or have returned, or until a failure. */
static void run_warp(struct thread *lanes, unsigned count)
{
	struct order order = shuffled_order(count);

	do {
		for (unsigned i = 0; i < count; i++) {
			advance(&lanes[next_in_order(&order)]);
			if (failure)
				return;
		}
		for (unsigned i = 1; i < count; i++)
			if (!stop_together(&lanes[i], lanes))
				return;
	} while (lanes->stop == AT_SHUFFLE && exchange(lanes, count));
}

/* Returns whether the threads have met at a barrier. */
static bool run_warps(unsigned count)
{
	struct order order = shuffled_order((count + WARP - 1) / WARP);

	for (unsigned i = 0; i < order.count; i++) {
		unsigned first = WARP * next_in_order(&order);

		run_warp(&threads[first], count - first < WARP ? count - first : WARP);
		if (failure)
			return false;
	}
	for (unsigned first = WARP; first < count; first += WARP)
		if (!stop_together(&threads[first], threads))
			return false;
	return threads->stop == AT_BARRIER;
}

CUresult run_block(const struct launch *owner, struct __standin_xyz index)
{
	unsigned count = 0;

	launch = owner;
	__standin_block = index;
	for (unsigned z = 0; z < launch->block.z; z++)
		for (unsigned y = 0; y < launch->block.y; y++)
			for (unsigned x = 0; x < launch->block.x; x++)
				threads[count++].index = (struct __standin_xyz){ x, y, z };
	poison_shared_memory();
	while (run_warps(count))
		standin_counts.barriers++;
	return failure;
}
