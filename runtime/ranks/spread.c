/* Plans a batch for all ranks. Stages that share tiles run several to an exchange: each rank also
   computes, around its block, the points on which its later ones depend.  */
#include "division.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* A halo may be a tenth of a block deep, or a few layers of a small one. Time tiles need no more
   than the deepest.  */
enum { BLOCK_TO_HALO = 10, SHALLOW_HALO = 4, DEEPEST_HALO = 50 };

/* Stages between two exchanges. */
struct run {
	struct grid grid;
	struct division *first, *end;
	/* The stages from the first that could join it, and their shifts. */
	struct batch group;
	struct shift *shifts;
};

static const struct stage *stage_of(const struct division *division)
{
	return division->task->stage;
}

static bool is_cut(const struct grid *grid, int d)
{
	return grid->follows[d] >= 0 && grid->ranks[grid->follows[d]] > 1;
}

static bool may_deepen(const struct run *run, const struct task *task)
{
	const struct stage *first = stage_of(run->first), *stage = task->stage;
	const struct stencil_phase *phase = stage->nest->phase;
	const struct shift *shift = &run->shifts[stage - first];

	if (stage >= run->group.end || phase != first->nest->phase ||
	    (stage->step != first->step && !phase->repeats) || !may_be_repeated(run->first->task) ||
	    !may_be_repeated(task))
		return false;
	if (phase->tile_steps)
		return stage->step - first->step < phase->tile_steps;
	for (int d = 0; d < phase->rank; d++) {
		if (!is_cut(&run->grid, d))
			continue;

		int64_t block = (run->grid.hull.high[d] - run->grid.hull.low[d]) /
				run->grid.ranks[run->grid.follows[d]];
		int64_t limit =
			min(max(block / BLOCK_TO_HALO, min(block / 2, SHALLOW_HALO)), DEEPEST_HALO);

		if (shift->lag[d] >= limit || shift->lead[d] >= limit)
			return false;
	}
	return true;
}

/* A trapezoid that closes in to RANK's block by the end of the run. */
static struct stencil_box computed_tile(const struct run *run, const struct division *division,
					int rank)
{
	const struct shift *shift = &run->shifts[division - run->first];
	struct shift later = widest_shift(shift, run->end - division);
	struct trapezoid trapezoid = { .base = block_of(&run->grid, rank) };

	if ((division->portions[rank].is_twin && !division->portions[rank].survey.stage) ||
	    is_empty(&trapezoid.base, rank_of(stage_of(division))))
		return (struct stencil_box){ 0 };
	for (int d = 0; d < RANK; d++) {
		trapezoid.base.low[d] -= later.lead[d];
		trapezoid.base.high[d] += later.lag[d];
	}
	return slice_of(&trapezoid, stage_of(division), shift);
}

static bool is_partial(const struct division *division, int rank, const struct stencil_reach *reach)
{
	return division->portions[rank].leader != rank &&
	       stage_of(division)->nest->fields[reach->field].flags & STENCIL_WRITTEN;
}

static struct stencil_box reach_in(const struct task *task, int64_t number,
				   const struct stencil_box *tile)
{
	struct task survey = survey_stage(task->stage, tile);
	struct stencil_box box = survey.reaches[number].box;

	free_task(&survey);
	return box;
}

/* A load that wraps around a periodic grid spans all of it, though it touches only the ends.
   Halving TILE, along the axes from D on, finds the seam: it lies in the one half that spans as
   much.  */
static void need_closely(const struct run *run, int rank, const struct task *task, int64_t number,
			 struct stencil_box tile, int d)
{
	struct replica *array = task->replicas[task->reaches[number].field];
	struct stencil_box whole = reach_in(task, number, &tile), halves[2] = { tile, tile };
	bool is_as_wide[2];

	if (d == task->stage->nest->phase->rank) {
		need_box(rank, array, &whole, false);
		return;
	}
	halves[0].high[d] = halves[1].low[d] = tile.low[d] + (tile.high[d] - tile.low[d]) / 2;
	for (int i = 0; i < 2; i++) {
		struct stencil_box part = reach_in(task, number, &halves[i]);

		is_as_wide[i] = !is_cut(&run->grid, d) || halves[0].high[d] == tile.low[d] ||
				encloses(&part, &whole, array->buffer.rank);
	}
	if (is_as_wide[0] && is_as_wide[1])
		need_closely(run, rank, task, number, tile, d + 1);
	else
		for (int i = 0; i < 2; i++)
			need_closely(run, rank, task, number, halves[i], d + !is_as_wide[i]);
}

static void state_needs(const struct run *run, int rank)
{
	for (const struct division *division = run->first; division < run->end; division++) {
		const struct task *task = division->task;
		struct stencil_box tile = computed_tile(run, division, rank);

		if (is_empty(&tile, task->stage->nest->phase->rank))
			continue;

		struct task survey = survey_stage(task->stage, &tile);

		each_reach (reach, &survey) {
			if (!task->replicas[reach->field] || is_partial(division, rank, reach))
				continue;
			if (reach->flags || task->stage->nest->phase->repeats)
				need_box(rank, task->replicas[reach->field], &reach->box,
					 overwrites_box(task, reach));
			else
				need_closely(run, rank, task, reach - survey.reaches, tile, 0);
		}
		free_task(&survey);
	}
}

static bool counts(const struct portion *portion)
{
	return portion->survey.stage && !portion->is_twin;
}

static void command_stage(const struct division *division, int rank, const struct stencil_box *tile)
{
	const struct stage *stage = stage_of(division);
	const struct stencil_nest *nest = stage->nest;
	struct stage_command *command = add_command(
		rank, AFTER_EXCHANGE, COMMAND_STAGE, NULL, tile,
		sizeof *command + 8 * (size_t)(nest->word_count + 2 * nest->field_count));

	command->nest_offset = (const char *)nest - (const char *)stage->region;
	command->step = stage->step;
	command->whole = stage->whole;
	command->unwrapped = stage->unwrapped;
	memcpy(mempcpy(mempcpy(command->args, stage->args, 8 * (size_t)nest->word_count),
		       division->task->replicas, 8 * (size_t)nest->field_count),
	       stage->uses, 8 * (size_t)nest->field_count);
	/* The accumulators' first values count once. */
	for (int earlier = 0; earlier < rank && nest->state_words; earlier++)
		if (counts(&division->portions[earlier]))
			memcpy(command->args, stage->args + nest->state_words,
			       8 * (size_t)nest->state_words);
}

/* For each store of each rank. */
typedef void store_visitor(const struct division *division, int rank,
			   const struct stencil_reach *reach, struct replica *array);

static void visit_stores(const struct division *division, store_visitor *visit)
{
	for (int rank = 0; rank < division->size; rank++) {
		const struct task *survey = &division->portions[rank].survey;

		if (!survey->stage)
			continue;
		each_reach (reach, survey) {
			struct replica *array = division->task->replicas[reach->field];

			if (reach->flags & STENCIL_STORES && array &&
			    !is_empty(&reach->box, array->buffer.rank))
				visit(division, rank, reach, array);
		}
	}
}

static const struct stencil_member *member_of(const struct division *division,
					      const struct stencil_reach *reach)
{
	return stage_of(division)->nest->fields[reach->field].members;
}

/* Adding minus zero changes no real. */
static void clear_partial_sum(const struct division *division, int rank,
			      const struct stencil_reach *reach, struct replica *array)
{
	const struct stencil_member *sum = member_of(division, reach);

	if (is_partial(division, rank, reach))
		*(uint64_t *)add_command(rank, AFTER_EXCHANGE, COMMAND_FILL, array, &reach->box,
					 8) = (uint64_t)(sum->scalar == STENCIL_REAL)
					      << (8 * sum->bytes - 1);
}

static void add_partial_sum(const struct division *division, int rank,
			    const struct stencil_reach *reach, struct replica *array)
{
	if (is_partial(division, rank, reach))
		command_move(rank, division->portions[rank].leader, array, &reach->box,
			     member_of(division, reach));
}

static void outdate(const struct division *division, int rank, const struct stencil_reach *reach,
		    struct replica *array)
{
	(void)division, (void)rank;
	note_written(array, &reach->box);
}

static void credit(const struct division *division, int rank, const struct stencil_reach *reach,
		   struct replica *array)
{
	if (!is_partial(division, rank, reach))
		note_held(rank, array, &reach->box);
	if (!rank)
		add_command(rank, AFTER_EXCHANGE, COMMAND_DISOWN, array, &reach->box, 0);
}

static void command_run(const struct run *run)
{
	for (int rank = 0; rank < run->grid.size; rank++)
		state_needs(run, rank);
	meet_needs();
	for (const struct division *division = run->first; division < run->end; division++) {
		visit_stores(division, clear_partial_sum);
		for (int rank = 0; rank < run->grid.size; rank++) {
			struct stencil_box tile = computed_tile(run, division, rank);

			if (!is_empty(&tile, stage_of(division)->nest->phase->rank))
				command_stage(division, rank, &tile);
		}
		visit_stores(division, outdate);
		visit_stores(division, credit);
	}
	if (stage_of(run->first)->nest->phase->summed_axes) {
		close_segment();
		visit_stores(run->first, add_partial_sum);
		close_segment();
	}
}

static void note_run(struct stencil_record *record, const struct run *run)
{
	int busy = 0;

	for (int rank = 0; rank < run->grid.size; rank++) {
		struct stencil_box block = block_of(&run->grid, rank);

		busy += !is_empty(&block, stage_of(run->first)->nest->phase->rank);
	}
	if (busy > record->ranks) {
		record->ranks = busy;
		memcpy(record->grid, run->grid.ranks, sizeof record->grid);
	}
	record->halo_steps = max(record->halo_steps,
				 stage_of(run->end - 1)->step - stage_of(run->first)->step + 1);
}

static void command_region(const struct context *context, const struct stencil_region *region,
			   bool uses_device)
{
	struct link_map *map;
	Dl_info unused;

	if (!dladdr1(region, &unused, (void **)&map, RTLD_DL_LINKMAP))
		quit("'distribute' needs a dynamically linked program");
	for (int rank = 0; rank < job->size; rank++) {
		size_t length = strlen(map->l_name) + 1;
		struct region_command *command = add_command(rank, BEFORE_SEGMENT, COMMAND_REGION,
							     NULL, NULL, sizeof *command + length);

		command->offset = (int64_t)((uintptr_t)region - map->l_addr);
		command->id = region->id;
		command->on_first_rank = region;
		command->scratch_bytes = context->cpu->scratch_bytes;
		command->uses_device = uses_device && region->target;
		fegetenv(&command->environment);
		memcpy(command->object, map->l_name, length);
	}
}

/* Finds the stages of REST that can share the grid's cuts with its first. */
static void find_group(struct run *run, struct batch rest)
{
	int64_t cut_axes = 0;

	for (int d = 0; d < rank_of(rest.first); d++)
		cut_axes |= (int64_t)is_cut(&run->grid, d) << d;

	struct group group = next_group(rest, cut_axes, &settings.tuning);

	run->group = group.batch;
	if (cut_axes & (group.periodic_axes | ~group.axes))
		run->group.end = rest.first + 1;
	find_shifts(run->group, cut_axes, run->shifts);
}

/* Fills in a division for each task. */
static void command_offload(struct context *context, struct batch batch,
			    const struct offload *offload, struct division *divisions)
{
	struct run run = { .end = divisions,
			   .shifts = allocate(batch.end - batch.first + 1, sizeof *run.shifts) };

	for (const struct task *task = offload->tasks; task < offload->end;) {
		run.first = run.end++;
		run.grid = task->stage->whole ? lone_grid(task->stage)
					      : choose_grid(task->stage, batch);

		bool is_divided = divide_stage(run.first, task, &run.grid);

		if (!is_divided) {
			run.grid = lone_grid(task->stage);
			divide_stage(run.first, task, &run.grid);
		}
		find_group(&run, (struct batch){ task->stage, batch.end });
		while (++task < offload->end && is_divided && may_deepen(&run, task) &&
		       divide_stage(run.end, task, &run.grid))
			run.end++;
		command_run(&run);
		note_run(context->region->record, &run);
	}
	free(run.shifts);
	close_segment();
}

static void merge_states(const struct division *division)
{
	const struct stage *stage = stage_of(division);
	int64_t words = stage->nest->state_words;
	bool is_first = true;

	for (int rank = 0; rank < division->size; rank++) {
		if (!counts(&division->portions[rank]))
			continue;
		if (is_first)
			memcpy(stage->args, collected_states + rank * words, 8 * (size_t)words);
		else
			stage->nest->merge(stage->args, collected_states + rank * words);
		is_first = false;
	}
}

static void run_offload(struct context *context, struct batch batch, const struct offload *offload,
			bool uses_device)
{
	int64_t count = batch.end - batch.first, state_words = batch.end[-1].nest->state_words;
	struct division *divisions = allocate(count, sizeof *divisions);
	bool scatters = prepare_arrays(offload);

	command_region(context, batch.first->region, uses_device);
	command_offload(context, batch, offload, divisions);
	for (int rank = 0; rank < job->size && state_words; rank++)
		*(int64_t *)add_command(rank, BEFORE_SEGMENT, COMMAND_COLLECT, NULL, NULL, 8) =
			state_words;
	issue_commands(context);
	context->region->record->scatter_nanoseconds += scatters ? first_exchange_nanoseconds : 0;
	if (state_words)
		merge_states(&divisions[count - 1]);
	while (count--)
		free_division(&divisions[count]);
	free(divisions);
}

bool run_on_ranks(struct context *context, struct batch batch, const struct device *device)
{
	struct offload offload;

	if (context->region->ranks != STENCIL_DISTRIBUTED || !job || job->size == 1 ||
	    settings.forked || batch.first == batch.end)
		return false;
	lock_replicas();

	bool opened = open_offload(&offload, context, batch, &rank_space);

	if (opened)
		run_offload(context, batch, &offload, device);
	else
		note_passed_over(context->region->record,
				 "the rows of an array cannot be listed for the ranks");
	close_offload(&offload);
	unlock_replicas();
	return opened;
}
