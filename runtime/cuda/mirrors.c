/* The device's copies of fields, and which parts of them are up to date. */
#include "cuda.h"

/* Rows start at multiples of this many cells, so that a thread's cells load as one vector. */
enum { LONG_ROW_CELLS = 16, SHORT_ROW_CELLS = 4, MOST_BOXES = 512 };
/* Borders need about so many fetches in a step; and a receiver may read so many cells beside its
 * own. */
enum { FEW_FETCHES = 16, NEIGHBOURS = 8 };

/* A host loop over receivers asks for one cell after another, and waits for each. Once those waits
   would have paid for it, it gets the whole line, plane or grid in which its cells have lain.  */
static struct stencil_box widen_fetch(struct mirror *mirror, const struct stencil_box *box)
{
	const struct buffer *buffer = &mirror->replica.buffer;
	struct stencil_box wide = mirror->fetched =
		mirror->fetches++ ? hull_of(&mirror->fetched, box, buffer->rank) : *box;

	for (int d = 0; d < buffer->rank; d++)
		if (wide.high[d] - wide.low[d] > box->high[d] - box->low[d] + NEIGHBOURS) {
			wide.low[d] = mirror->box.low[d];
			wide.high[d] = mirror->box.high[d];
		}
	return mirror->fetches > FEW_FETCHES &&
			       volume_of(&wide, buffer->rank) * buffer->element_bytes <=
				       mirror->fetches * BYTES_IN_WAIT
		       ? wide
		       : *box;
}

static bool is_dirty_in(const struct mirror *mirror, const struct stencil_box *box)
{
	each_box (part, mirror->dirty)
		if (boxes_meet(part, box, mirror->dirty.rank))
			return true;
	return false;
}

static void fetch(struct replica *replica, const struct stencil_box *asked)
{
	struct mirror *mirror = (struct mirror *)replica;

	if (!is_dirty_in(mirror, asked))
		return;

	struct stencil_box box = widen_fetch(mirror, asked);
	struct boxes wanted = part_inside(&box, &mirror->dirty);

	if (was_reset())
		quit("%s:%lld: '%s' is lost: the program has reset the GPU while it was resident there",
		     replica->record->file, (long long)replica->record->line, replica->buffer.name);
	enter_context();
	each_box (part, wanted)
		if (!download(mirror, part))
			quit("%s:%lld: '%s' is lost: %s", replica->record->file,
			     (long long)replica->record->line, replica->buffer.name, card.error);
	leave_context();
	remove_box(&mirror->dirty, &box);
	free_boxes(&wanted);
}

static void forget(struct replica *replica, const struct stencil_box *box)
{
	struct mirror *mirror = (struct mirror *)replica;

	remove_box(&mirror->valid, box);
	remove_box(&mirror->dirty, box);
}

/* The driver would not wait for our stream. */
static void free_memory(device_address memory, device_address spare)
{
	if (was_reset())
		return;
	enter_context();
	cuStreamSynchronize(card.stream);
	if (memory)
		cuMemFree(memory);
	if (spare)
		cuMemFree(spare);
	leave_context();
}

static void release(struct replica *replica)
{
	struct mirror *mirror = (struct mirror *)replica;

	free_memory(mirror->array.memory, mirror->spare);
	free_boxes(&mirror->valid);
	free_boxes(&mirror->dirty);
	free_boxes(&mirror->supplied);
}

const struct memory_space mirror_space = { sizeof(struct mirror), false, fetch, forget, release,
					   .holds_reaches = true };

struct array array_for(const struct stencil_box *box, int64_t rank, int64_t pitch)
{
	struct array array = { .bytes = pitch, .rank = rank };

	for (int64_t d = rank; d--;) {
		array.stride[d] = array.bytes;
		array.origin -= box->low[d] * array.bytes;
		if (__builtin_mul_overflow(array.bytes, max(box->high[d] - box->low[d], 0),
					   &array.bytes))
			array.bytes = INT64_MAX;
	}
	return array;
}

/* Makes room for the replica's whole box. */
static bool fit(struct mirror *mirror)
{
	const struct buffer *buffer = &mirror->replica.buffer;
	struct stencil_box box = buffer->view.box;
	int64_t last = buffer->rank - 1;

	if (mirror->array.memory && encloses(&mirror->box, &box, buffer->rank))
		return true;

	int64_t cells = box.high[last] - box.low[last] < 4 * (int64_t)LONG_ROW_CELLS
				? SHORT_ROW_CELLS
				: LONG_ROW_CELLS;

	box.low[last] &= -cells;
	box.high[last] = (box.high[last] + cells - 1) & -cells;

	struct array grown = array_for(&box, buffer->rank, buffer->view.stride[last]);

	if (!succeeds(cuMemAlloc(&grown.memory, (size_t)grown.bytes), "allocate device memory"))
		return false;
	each_box (part, mirror->valid)
		if (!copy_box(&grown, &mirror->array, part, buffer->element_bytes)) {
			free_memory(grown.memory, 0);
			return false;
		}
	free_memory(mirror->array.memory, mirror->spare);
	mirror->box = box;
	mirror->array = grown;
	mirror->spare = 0;
	mirror->valid.rank = mirror->dirty.rank = mirror->supplied.rank = buffer->rank;
	return true;
}

bool reserve_spare(struct mirror *mirror)
{
	return mirror->spare || !cuMemAlloc(&mirror->spare, (size_t)mirror->array.bytes);
}

/* A store that may leave gaps needs the old values, since its whole box goes back. */
static bool supply(const struct task *task, const struct stencil_reach *reach)
{
	struct mirror *mirror = mirror_of(task, reach->field);
	bool sent = true;

	if (!mirror)
		return true;
	if (!overwrites_box(task, reach)) {
		struct boxes missing = part_outside(&reach->box, &mirror->supplied);

		if (!missing.count) {
			free_boxes(&missing);
			return true;
		}
		each_box (part, missing)
			if ((sent = sent && upload(mirror, part)))
				add_box(&mirror->valid, part);
		free_boxes(&missing);
	}
	add_box(&mirror->supplied, &reach->box);
	return sent;
}

static struct mirror *next_mirror(const struct mirror *mirror)
{
	struct replica *replica = mirror ? mirror->replica.next : replicas;

	while (replica && replica->space != &mirror_space)
		replica = replica->next;
	return (struct mirror *)replica;
}

bool make_room(const struct offload *offload)
{
	for (const struct task *task = offload->tasks; task < offload->end; task++)
		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if (mirror_of(task, i) && !fit(mirror_of(task, i)))
				return false;
	return true;
}

bool supply_offload(const struct offload *offload)
{
	for (struct mirror *mirror = NULL; (mirror = next_mirror(mirror));) {
		mirror->supplied.count = 0;
		each_box (part, mirror->valid)
			add_box(&mirror->supplied, part);
	}
	for (const struct task *task = offload->tasks; task < offload->end; task++)
		each_reach (reach, task)
			if (!supply(task, reach))
				return false;
	return true;
}

void note_stores(const struct task *task)
{
	each_reach (reach, task) {
		struct mirror *mirror = mirror_of(task, reach->field);

		if (mirror && reach->flags & STENCIL_STORES) {
			add_box(&mirror->valid, &reach->box);
			add_box(&mirror->dirty, &reach->box);
			mirror->fetches = 0;
		}
	}
}

void simplify_mirrors(void)
{
	for (struct mirror *mirror = NULL; (mirror = next_mirror(mirror));)
		if (mirror->valid.count + mirror->dirty.count > MOST_BOXES) {
			fetch(&mirror->replica, &mirror->box);
			forget(&mirror->replica, &mirror->box);
		}
}

bool has_dirty_mirror(void)
{
	for (const struct mirror *mirror = NULL; (mirror = next_mirror(mirror));)
		if (mirror->dirty.count)
			return true;
	return false;
}

void drop_mirrors(void)
{
	for (struct mirror *mirror; (mirror = next_mirror(NULL));)
		drop_replica(&mirror->replica);
}

void evict_mirrors(void)
{
	for (struct mirror *mirror = NULL; (mirror = next_mirror(mirror));)
		fetch(&mirror->replica, &mirror->box);
	drop_mirrors();
}

bool is_mirrored(const struct buffer *buffer)
{
	for (const struct mirror *mirror = NULL; (mirror = next_mirror(mirror));)
		if (mirror->replica.buffer.view.base == buffer->view.base && mirror->valid.count)
			return true;
	return false;
}
