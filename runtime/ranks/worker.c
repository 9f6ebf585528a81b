/* Carries out one rank's commands. Rank 0 works in the program's own arrays. */
#include "distribute.h"

#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* Messages stay in the cache between packing and sending, and rank 0 may have one for every rank.
 */
enum { LARGEST_MESSAGE = 1 << 20, SMALLEST_MESSAGE = 64 << 10, ALL_MESSAGES = 64 << 20 };

stencil_word *collected_states;
int64_t first_exchange_nanoseconds;

static struct exchange exchange;
/* Those of a rank that has no region of its own. */
static struct cpu own_cpu;
static struct context own_context = { .cpu = &own_cpu };

struct worker {
	struct context *context;
	/* Of the stages. On rank 0 it may be a routine that has joined the context's. */
	const struct stencil_region *region;
	const struct device *device;
	struct stage *stages;
	int64_t stage_count, stage_capacity;
	/* The arguments of the stage that has a state, if this rank has a part of it. */
	const stencil_word *state;
};

static const struct buffer *buffer_of(const struct replica *array)
{
	return job->rank ? buffer_named(array) : &array->buffer;
}

static struct stencil_region *find_region(const struct region_command *command)
{
	void *object = dlopen(*command->object ? command->object : NULL, RTLD_NOW);
	struct link_map *map;

	if (!object || dlinfo(object, RTLD_DI_LINKMAP, &map))
		quit("rank %d cannot load a region's kernels: %s", job->rank, dlerror());

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives its addresses as integers. */
	struct stencil_region *region = (struct stencil_region *)(map->l_addr + command->offset);

	if (region->id != command->id)
		quit("rank %d does not run the same program as rank 0", job->rank);
	if (!region->record)
		open_record(region);
	return region;
}

static void enter_region(struct worker *worker, const struct region_command *command)
{
	worker->region = job->rank ? find_region(command) : command->on_first_rank;
	if (job->rank) {
		fesetenv(&command->environment);
		worker->context = &own_context;
		own_context.region = worker->region;
		open_cpu(&own_cpu, own_context.region);
		if (!reserve_scratch(&own_cpu, command->scratch_bytes))
			quit("rank %d has no memory left", job->rank);
	}
	worker->device = command->uses_device ? device_if_present(worker->context) : NULL;
}

static void queue_move(const struct command *command)
{
	const struct move_command *how = (const struct move_command *)command->words;

	exchange.group = job;
	exchange.message_limit =
		max(min(ALL_MESSAGES / job->size, LARGEST_MESSAGE), SMALLEST_MESSAGE);
	add_move(&exchange,
		 &(struct move){ (enum way)how->way, (int)how->peer, *buffer_of(command->array),
				 job->rank ? NULL : command->array, command->box,
				 (enum stencil_scalar)how->scalar });
}

static void run_exchange(void)
{
	int64_t started = now();

	begin_exchange(&exchange);
	if (!end_exchange(&exchange))
		quit("rank %d got a message that its commands do not describe", job->rank);
	if (!first_exchange_nanoseconds)
		first_exchange_nanoseconds = now() - started;
}

static void add_operand(struct buffer *buffer, bool writes)
{
	int64_t i = 0;

	while (i < own_context.operand_count && own_context.operands[i].buffer != buffer)
		i++;
	if (i == own_context.operand_count) {
		own_context.operands = reallocate(own_context.operands, ++own_context.operand_count,
						  sizeof *own_context.operands);
		own_context.operands[i] = (struct operand){ buffer, buffer->view.base, false };
	}
	own_context.operands[i].written |= writes;
}

static void queue_stage(struct worker *worker, struct command *command)
{
	struct stage_command *stage = (struct stage_command *)command->words;
	const struct stencil_region *region = worker->region;

	/* A region's command comes first. */
	assert(region);

	const struct stencil_nest *nest =
		(const struct stencil_nest *)((const char *)region + stage->nest_offset);
	struct replica *const *arrays = (struct replica **)(stage->args + nest->word_count);

	for (int64_t i = 0; i < nest->field_count && job->rank; i++)
		if (arrays[i]) {
			struct buffer *buffer = buffer_named(arrays[i]);

			stage->args[nest->fields[i].base_word] = (stencil_word)buffer->view.base;
			add_operand(buffer, nest->fields[i].flags & STENCIL_WRITTEN);
		}
	if (!reserve(&worker->stages, &worker->stage_capacity, worker->stage_count + 1,
		     sizeof *worker->stages))
		quit("rank %d has no memory left", job->rank);
	worker->stages[worker->stage_count++] =
		(struct stage){ .region = region,
				.nest = nest,
				.kernel = guess_kernel(region, nest, &command->box),
				.args = stage->args,
				.uses = (const struct use *)(arrays + nest->field_count),
				.box = command->box,
				.unwrapped = stage->unwrapped,
				.step = stage->step,
				.whole = stage->whole };
	if (nest->state_words)
		worker->state = stage->args;
}

static void run_queued(struct worker *worker)
{
	struct context *context = worker->context;

	context->is_share = true;
	run_here(context, (struct batch){ worker->stages, worker->stages + worker->stage_count },
		 worker->device);
	context->is_share = false;
	worker->stage_count = 0;
	own_context.operand_count = 0;
}

static void fill(const struct command *command)
{
	const struct buffer *buffer = buffer_of(command->array);
	int64_t at[RANK];

	recall_box(buffer, &command->box, true);
	memcpy(at, command->box.low, sizeof at);
	do
		memcpy(element_at(buffer, at), command->words, (size_t)buffer->element_bytes);
	while (next_point(at, &command->box, buffer->rank));
}

static void collect(const struct worker *worker, int64_t words)
{
	stencil_word *none = allocate(words, sizeof *none);

	if (!job->rank)
		collected_states = reallocate(collected_states, words * job->size, sizeof *none);
	transport->collect(job, worker->state ? worker->state : none, (int)words, collected_states);
	free(none);
}

static void run_command(struct worker *worker, struct command *command)
{
	switch (command->kind) {
	case COMMAND_REGION:
		enter_region(worker, (const struct region_command *)command->words);
		break;
	case COMMAND_DEFINE:
		define_array(command);
		break;
	case COMMAND_RELEASE:
		release_array(command->array);
		break;
	case COMMAND_MOVE:
		queue_move(command);
		break;
	case COMMAND_EXCHANGE:
		run_exchange();
		break;
	case COMMAND_FILL:
		run_queued(worker);
		fill(command);
		break;
	case COMMAND_STAGE:
		queue_stage(worker, command);
		break;
	case COMMAND_RUN:
		run_queued(worker);
		break;
	case COMMAND_DISOWN:
		drop_snapshots(command->array, &command->box);
		break;
	case COMMAND_COLLECT:
		collect(worker, command->words[0]);
		break;
	case COMMAND_STOP:
		break;
	}
}

bool run_commands(struct context *context, stencil_word *commands, int64_t word_count)
{
	struct worker worker = { .context = context };
	struct command *command = NULL;

	first_exchange_nanoseconds = 0;
	for (stencil_word *at = commands; at < commands + word_count;
	     at = command->words + command->word_count)
		run_command(&worker, command = (struct command *)at);
	free(worker.stages);
	return !command || command->kind != COMMAND_STOP;
}
