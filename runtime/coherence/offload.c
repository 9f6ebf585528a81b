/* Surveys the stages of a batch, and finds a replica for each of their fields. */
#include "replicas.h"

#include <stdlib.h>

/* Beyond these, replicas that the last batch did not use go home. */
enum { MAX_IDLE_REPLICAS = 256 };

static int64_t offload_count;

struct task survey_stage(const struct stage *stage, const struct stencil_box *tile)
{
	const struct stencil_nest *nest = stage->nest;
	struct task task = { stage, allocate(nest->field_count, sizeof *task.views),
			     allocate(nest->reach_count, sizeof *task.reaches),
			     allocate(nest->field_count, sizeof(struct replica *)), NULL };

	nest->survey(stage->args, tile, task.views, task.reaches);
	return task;
}

void free_task(struct task *task)
{
	free(task->views);
	free(task->reaches);
	free(task->replicas);
	free(task->carries);
}

static void evict_idle_replicas(const struct memory_space *space)
{
	int idle = 0;

	for (struct replica *replica = replicas, *next; replica; replica = next) {
		next = replica->next;
		if (replica->space == space && replica->last_offload < offload_count &&
		    ++idle > MAX_IDLE_REPLICAS)
			evict_replica(replica);
	}
}

static void carry(struct stencil_box *box, int64_t last, int64_t length)
{
	box->low[last - 1]--;
	box->high[last - 1]--;
	box->low[last] += length;
	box->high[last] += length;
}

/* In rows of n + 4, the compiler may read a border's u[i][n + 1] as u[i + 1][-3]. A replica that
   grew by those columns would fold, and go home at every step. So they join the row before.  */
static void carry_border(struct task *task, int64_t number, struct stencil_view *view,
			 const struct memory_space *space)
{
	const struct stencil_nest *nest = task->stage->nest;
	const struct stencil_field *field = &nest->fields[number];
	int64_t last = field->rank - 1;

	if (last < 1 || view->box.high[last] > 0 || field->tables ||
	    field->flags & STENCIL_OUTLIVES || view->stride[last] <= 0 ||
	    view->stride[last - 1] <= 0 || view->stride[last - 1] % view->stride[last])
		return;

	const struct replica *replica = find_replica(space, field, view);
	int64_t length = view->stride[last - 1] / view->stride[last];
	struct stencil_view carried = *view;

	carry(&carried.box, last, length);
	if (!replica || replica != find_replica(space, field, &carried) ||
	    rows_fit_with(&replica->buffer, field, view) ||
	    !rows_fit_with(&replica->buffer, field, &carried))
		return;
	*view = carried;
	for (int64_t i = 0; i < nest->reach_count; i++)
		if (task->reaches[i].field == number)
			carry(&task->reaches[i].box, last, length);
	if (!task->carries)
		task->carries = allocate(nest->field_count, sizeof *task->carries);
	task->carries[number] = length;
}

static bool find_replicas(struct task *task, struct context *context,
			  const struct memory_space *space)
{
	const struct stencil_nest *nest = task->stage->nest;

	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct stencil_field *field = &nest->fields[i];
		struct stencil_view view = task->views[i];

		/* Kernels for the CPU may load more than they use. */
		if (!space->remote || field->flags & STENCIL_PRIVATE ||
		    is_empty(&view.box, field->rank))
			view.box = (struct stencil_box){ 0 };
		each_reach (reach, task)
			if (reach->field == i)
				view.box = hull_of(&view.box, &reach->box, field->rank);
		if (is_empty(&view.box, field->rank))
			continue;
		if (space->holds_reaches)
			carry_border(task, i, &view, space);

		struct replica *replica = task->replicas[i] = replica_for(space, field, &view);

		if (!replica)
			return false;
		if (replica->last_offload != offload_count)
			replica->buffer.written = false;
		replica->buffer.written |= field->flags & STENCIL_WRITTEN;
		replica->was_written |= replica->buffer.written;
		replica->last_offload = offload_count;
		replica->record = context->region->record;
		if (field->flags & STENCIL_TEMPORARY && field->flags & STENCIL_WRITTEN)
			replica->temporary_in = context;
	}
	each_reach (reach, task)
		if (reach->flags & STENCIL_EXACT && task->replicas[reach->field])
			vouch_for(task->replicas[reach->field], &reach->box);
	return true;
}

/* A replica holds apart the elements that fold onto one another, so none of them may ever be
   written. The queue's checks see to that within a batch, but a replica grows over many.  */
static bool evict_folded_replicas(void)
{
	bool found = false;

	for (struct replica *replica = replicas, *next; replica; replica = next) {
		next = replica->next;
		if (replica->buffer.folds && replica->was_written) {
			evict_replica(replica);
			found = true;
		}
	}
	return found;
}

static bool is_in_use(const struct replica *replica, const struct memory_space *space)
{
	return replica->space == space && replica->last_offload == offload_count;
}

/* A space that takes whole grids would miss, in one replica, what the batch stores to another.
   Replicas that have grown into each other start again from this batch's boxes.  */
static bool evict_overlapping_replicas(const struct memory_space *space)
{
	bool found = false;

	for (const struct replica *a = replicas; a && !space->holds_reaches; a = a->next)
		for (const struct replica *b = replicas; b && a->buffer.written; b = b->next)
			found |= is_in_use(a, space) && is_in_use(b, space) && is_alias_of(a, b);
	for (struct replica *replica = replicas, *next; replica && found; replica = next) {
		next = replica->next;
		if (is_in_use(replica, space))
			evict_replica(replica);
	}
	return found;
}

static bool evict_unfit_replicas(const struct memory_space *space)
{
	bool were_folded = evict_folded_replicas();

	return evict_overlapping_replicas(space) || were_folded;
}

static bool find_all_replicas(const struct offload *offload, struct context *context,
			      const struct memory_space *space)
{
	bool found = true;

	offload_count++;
	for (struct task *task = offload->tasks; task < offload->end && found; task++)
		found = find_replicas(task, context, space);
	return found;
}

/* A border often sees its grid in another shape than the sweeps do. Only its cells then move. */
static void recall_for(const struct offload *offload, const struct replica *replica)
{
	if (!replica->space->holds_reaches || replica->buffer.tables) {
		recall_aliases(replica, NULL, replica->buffer.written);
		return;
	}
	for (const struct task *task = offload->tasks; task < offload->end; task++)
		each_reach (reach, task)
			if (task->replicas[reach->field] == replica &&
			    !is_empty(&reach->box, replica->buffer.rank))
				recall_aliases(replica, &reach->box, reach->flags & STENCIL_STORES);
}

static void survey_batch(struct offload *offload, struct batch batch)
{
	offload->tasks = offload->end = allocate(batch.end - batch.first, sizeof *offload->tasks);
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		*offload->end++ = survey_stage(stage, &stage->box);
}

bool open_offload(struct offload *offload, struct context *context, struct batch batch,
		  const struct memory_space *space)
{
	evict_idle_replicas(space);
	survey_batch(offload, batch);

	bool found = find_all_replicas(offload, context, space);

	if (evict_unfit_replicas(space)) {
		/* Borders may have been carried into replicas that are gone. */
		close_offload(offload);
		survey_batch(offload, batch);
		found = find_all_replicas(offload, context, space);
	}
	if (evict_unfit_replicas(space) || !found)
		return false;
	for (const struct replica *replica = replicas; replica; replica = replica->next)
		if (replica->last_offload == offload_count && has_aliases(replica))
			recall_for(offload, replica);
	return true;
}

void close_offload(struct offload *offload)
{
	while (offload->end > offload->tasks)
		free_task(--offload->end);
	free(offload->tasks);
}

bool overwrites_box(const struct task *task, const struct stencil_reach *reach)
{
	/* A twin reads the box first. */
	return reach->flags & STENCIL_FILLS && !task->stage->chart &&
	       task->stage->nest->fields[reach->field].element_bytes ==
		       task->replicas[reach->field]->buffer.element_bytes;
}
