#include "queue.h"
#include "verify.h"

#include <stdlib.h>
#include <string.h>

/* Stages that may wait beyond two steps'. */
enum { SPARE_STAGES = 254 };
enum { BOX_WORDS = sizeof(struct stencil_box) / sizeof(stencil_word) };

static _Thread_local struct queue *spare;
/* It frees the spare when its thread ends. */
static pthread_key_t key;
static atomic_llong unloads;

static void free_queue(void *pointer)
{
	struct queue *queue = pointer;

	if (queue == spare)
		spare = NULL;
	forget_claims(&queue->claims);
	free_cpu(&queue->cpu);
	forget_repeats(&queue->repeats);
	empty_regridder(&queue->regridder);
	free(queue->claims.at);
	free(queue->claims.mappings.at);
	free(queue->context.operands);
	free(queue->fuser.memory);
	free(queue->submission.binding);
	free(queue->submission.cells);
	free(queue->futures.stores);
	free(queue->futures.prints);
	free(queue->magnitudes.at);
	free(queue->demands);
	free(queue->needs);
	free(queue->stages);
	free(queue->words);
	free(queue->verifier.replayed);
	free(queue);
}

static void free_spare(void *unused)
{
	(void)unused;
	if (spare)
		free_queue(spare);
}

static void make_key(void)
{
	pthread_key_create(&key, free_spare);
}

static struct queue *new_queue(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct queue *queue = calloc(1, sizeof *queue);

	if (!queue)
		return NULL;
	pthread_once(&once, make_key);
	pthread_setspecific(key, &key);
	queue->context.cpu = &queue->cpu;
	queue->claims.context = &queue->context;
	queue->cpu.signals.thread = pthread_self();
	return queue;
}

static int64_t words_for(const struct stencil_nest *nest)
{
	return nest->word_count + nest->field_count * (1 + BOX_WORDS);
}

struct queue *borrow_queue(const struct stencil_region *region)
{
	struct queue *queue = spare ? spare : new_queue();
	const struct stencil_nest *largest = region->nests;

	spare = NULL;
	for (int64_t i = 1; i < region->nest_count; i++)
		if (words_for(&region->nests[i]) > words_for(largest))
			largest = &region->nests[i];
	if (queue && !grow_queue(queue, 2 * region->nest_count + SPARE_STAGES,
				 region->nest_count ? largest : &(struct stencil_nest){ 0 })) {
		return_queue(queue);
		return NULL;
	}
	if (!queue)
		return NULL;
	if (queue->unloads != unloads || is_full(&queue->regridder)) {
		queue->unloads = unloads;
		forget_schedules(&queue->cpu);
		queue->cpu.trials = (struct trials){ 0 };
		forget_repeats(&queue->repeats);
		empty_regridder(&queue->regridder);
	}
	queue->regridder.grid = (struct grid){ 0 };
	queue->context.region = region;
	queue->fuser.has_fused = false;
	queue->light = (struct light_nests){ 0 };
	queue->heaviest = 0;
	open_cpu(&queue->cpu, region);
	return queue;
}

void return_queue(struct queue *queue)
{
	for (int64_t i = 0; settings.verify && i < queue->claims.count; i++)
		free_shadow(queue->claims.at[i]);
	if (spare)
		free_queue(spare);
	spare = queue;
}

void note_unload(void)
{
	unloads++;
}

bool prepare_submission(struct queue *queue, const struct stencil_nest *nest)
{
	struct submission *submission = &queue->submission;
	int64_t bytes = (int64_t)binding_bytes_for(nest);

	submission->nest = nest;
	submission->chart = NULL;
	submission->cell_count = 0;
	if (bytes <= queue->binding_capacity && nest->cell_count <= queue->cell_capacity)
		return true;
	if (!reserve(&submission->binding, &queue->binding_capacity, bytes, 1))
		return false;
	memset(submission->binding, 0, (size_t)queue->binding_capacity);
	return reserve(&submission->cells, &queue->cell_capacity, nest->cell_count,
		       sizeof *submission->cells);
}

/* As reserve does, but without copying the items. */
static bool replace(void *array, int64_t *capacity, int64_t count, size_t size)
{
	void *items = NULL, *old;
	int64_t room = 0;

	if (count <= *capacity)
		return true;
	if (!reserve(&items, &room, max(count, 2 * *capacity), size))
		return false;
	memcpy(&old, array, sizeof old);
	free(old);
	memcpy(array, &items, sizeof items);
	*capacity = room;
	return true;
}

bool grow_queue(struct queue *queue, int64_t stages, const struct stencil_nest *nest)
{
	assert(!queue->stage_count);
	queue->stage_limit = stages;
	return replace(&queue->stages, &queue->stage_capacity, stages, sizeof *queue->stages) &&
	       replace(&queue->words, &queue->word_capacity, stages * words_for(nest),
		       sizeof *queue->words);
}

bool has_room(const struct queue *queue, int64_t stages, const struct stencil_nest *nest)
{
	return queue->submissions + stages <= queue->stage_limit &&
	       queue->word_count + words_for(nest) <= queue->word_capacity;
}

struct use *next_uses(const struct queue *queue)
{
	return (struct use *)(queue->words + queue->word_count);
}

/* A nest that mostly calls libm has no AVX-512 kernel. Where such nests are most of the work, the
   others would slow them by more than they gain.  */
static void keep_to_narrow_kernels(struct queue *queue, struct stage *stage, int64_t work)
{
	stencil_kernel *const *kernels = stage->nest->kernel;

	if (kernels[STENCIL_AVX2] && !kernels[STENCIL_AVX512]) {
		queue->narrow_work = min(queue->narrow_work + work, STENCIL_FAR);
	} else if (kernels[STENCIL_AVX2] && stage->kernel == kernels[STENCIL_AVX512] &&
		   !settings.isa_is_fixed && queue->narrow_work > (queue->work + work) / 2) {
		stage->kernel = kernels[STENCIL_AVX2];
		stage->trial = NULL;
	}
}

struct stage *enqueue(struct queue *queue, const struct repeat *repeat, int64_t work)
{
	const struct submission *submission = &queue->submission;
	const struct stencil_nest *nest = submission->nest;
	const struct stencil_binding *binding = submission->binding;
	struct stage *stage = &queue->stages[queue->stage_count];
	struct stencil_box *extents = (void *)(next_uses(queue) + nest->field_count);

	for (int64_t i = 0; i < nest->field_count; i++)
		extents[i] = binding->views[i].box;
	stage->region = submission->region;
	stage->nest = nest;
	stage->chart = submission->chart;
	stage->uses = next_uses(queue);
	stage->extents = extents;
	stage->done = (struct boxes){ .rank = nest->phase->rank };
	stage->args = memcpy(extents + nest->field_count, submission->args,
			     (size_t)nest->word_count * sizeof *stage->args);
	stage->box = binding->box;
	stage->unwrapped = binding->unwrapped;
	stage->extra_costs = binding->extra_costs;
	stage->step = queue->step;
	stage->whole = binding->verdict == STENCIL_WHOLE;
	queue->submissions++;
	if (is_empty(&stage->box, rank_of(stage)))
		return stage;
	if (repeat && !repeat->stage.trial) {
		stage->kernel = repeat->stage.kernel;
		stage->trial = NULL;
	} else {
		choose_kernel(&queue->cpu.trials, stage);
	}
	keep_to_narrow_kernels(queue, stage, work);
	queue->heaviest = max(queue->heaviest, work);
	queue->stage_count++;
	queue->word_count += words_for(nest);
	queue->work = min(queue->work + work, STENCIL_FAR);
	queue->claims.work_to_mappings = max(queue->claims.work_to_mappings - work, 0);
	queue->has_fusions |= nest->fusion[0] || nest->fusion[1];
	queue->keeps_exceptions |= nest->keeps_exceptions;
	return stage;
}

void drop_stage(struct queue *queue, struct stage *stage)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++)
		if (stage->nest->fields[i].flags & STENCIL_WRITTEN)
			forget_magnitude(&queue->magnitudes, stage->uses[i].buffer,
					 &stage->extents[i]);
	settle_leaves(queue, stage);
	free_boxes(&stage->done);
	memmove(stage, stage + 1,
		(size_t)(queue->stages + --queue->stage_count - stage) * sizeof *stage);
}

bool holds_tile(const struct queue *queue, int64_t open_steps)
{
	if (!queue->stage_count)
		return false;

	struct planner planner = planner_for(&queue->cpu);
	struct group group = first_repeating_group(batch_of(queue), &planner);
	bool is_cut_short = group.batch.end < batch_of(queue).end &&
			    group.batch.end->step + open_steps <= queue->step;
	struct shift *shifts =
		is_cut_short ? NULL : calloc((size_t)queue->stage_count, sizeof *shifts);

	if (!shifts)
		return true;

	struct problem problem = measure_problem(&group, shifts);

	free(shifts);
	return fills_tile(&problem, &planner);
}

void clear_stages(struct queue *queue)
{
	forget_magnitudes(&queue->magnitudes);
	free_snapshots(queue);
	for (int64_t i = 0; i < queue->stage_count; i++)
		if (queue->stages[i].done.at)
			free_boxes(&queue->stages[i].done);
	queue->stage_count = queue->word_count = queue->submissions = queue->work = 0;
	queue->narrow_work = 0;
	queue->step = 0;
	queue->has_fusions = queue->keeps_exceptions = false;
}
