/* Rank 0's record of which ranks have the latest values of each box. Scatters, broadcasts, halos,
   redistributions and gathers are all one thing here: a rank needs a box that it lacks.  */
#include "distribute.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BOXES = 512 };
struct holding {
	struct boxes held;
	/* The part of that which arrives in this segment's exchange, and so cannot be sent in it.
	 */
	struct boxes arriving;
};

struct spread {
	struct replica replica;
	/* By rank. */
	struct holding *holdings;
	/* The shape that the ranks have been told. */
	struct stencil_view view;
	int64_t element_bytes;
	/* In this segment. */
	struct boxes written;
	/* What rank SEEKER has asked for or overwritten, since needs were last met. */
	struct boxes settled;
	int seeker;
};

struct need {
	struct spread *spread;
	int rank;
	struct stencil_box box;
};

static struct need *needs;
static int64_t need_count, need_capacity;

static struct spread *next_spread(const struct spread *spread)
{
	struct replica *replica = spread ? spread->replica.next : replicas;

	while (replica && (replica->space != &rank_space || !((struct spread *)replica)->holdings))
		replica = replica->next;
	return (struct spread *)replica;
}

void command_move(int from, int to, struct replica *array, const struct stencil_box *box,
		  const struct stencil_member *sum)
{
	*(struct move_command *)add_command(from, IN_EXCHANGE, COMMAND_MOVE, array, box,
					    sizeof(struct move_command)) =
		(struct move_command){ SENDS, to, 0 };
	*(struct move_command *)add_command(to, IN_EXCHANGE, COMMAND_MOVE, array, box,
					    sizeof(struct move_command)) =
		(struct move_command){ sum ? ADDS : RECEIVES, from, sum ? sum->scalar : 0 };
	array->record->bytes_sent +=
		volume_of(box, array->buffer.rank) * array->buffer.element_bytes;
}

void close_segment(void)
{
	end_segment();
	for (struct spread *spread = NULL; (spread = next_spread(spread));) {
		spread->written.count = 0;
		for (int rank = 0; rank < job->size; rank++)
			spread->holdings[rank].arriving.count = 0;
	}
}

void need_box(int rank, struct replica *array, const struct stencil_box *box, bool overwrites)
{
	struct spread *spread = (struct spread *)array;

	if (spread->seeker != rank)
		spread->settled.count = 0;
	spread->seeker = rank;
	if (!overwrites) {
		struct boxes missing = part_outside(box, &spread->holdings[rank].held);

		each_box (settled, spread->settled)
			remove_box(&missing, settled);
		each_box (part, missing) {
			if (need_count == need_capacity)
				needs = reallocate(needs, need_capacity = 2 * need_count + 16,
						   sizeof *needs);
			needs[need_count++] = (struct need){ spread, rank, *part };
		}
		free_boxes(&missing);
	}
	add_box(&spread->settled, box);
}

/* Rank 0 is asked last, as it has the most to send. */
static void meet_need(const struct need *need)
{
	struct spread *spread = need->spread;
	struct boxes missing = { .rank = spread->replica.buffer.rank };

	add_box(&missing, &need->box);
	for (int rank = job->size; missing.count && rank--;) {
		struct boxes offer = part_inside(&need->box, &spread->holdings[rank].held);

		each_box (box, spread->holdings[rank].arriving)
			remove_box(&offer, box);
		each_box (box, offer) {
			struct boxes taken = part_inside(box, &missing);

			each_box (part, taken)
				command_move(rank, need->rank, &spread->replica, part, NULL);
			remove_box(&missing, box);
			free_boxes(&taken);
		}
		free_boxes(&offer);
	}
	if (missing.count)
		quit("no rank has a part of '%s'", spread->replica.buffer.name);
	free_boxes(&missing);
	add_box(&spread->holdings[need->rank].held, &need->box);
	add_box(&spread->holdings[need->rank].arriving, &need->box);
}

void meet_needs(void)
{
	bool must_wait = false;

	for (int64_t i = 0; i < need_count; i++)
		each_box (box, needs[i].spread->written)
			must_wait |= boxes_meet(box, &needs[i].box, needs[i].spread->written.rank);
	if (must_wait)
		close_segment();
	for (int64_t i = 0; i < need_count; i++)
		meet_need(&needs[i]);
	need_count = 0;
	for (struct spread *spread = NULL; (spread = next_spread(spread));)
		spread->settled.count = 0;
}

void note_written(struct replica *array, const struct stencil_box *box)
{
	struct spread *spread = (struct spread *)array;

	add_box(&spread->written, box);
	for (int rank = 0; rank < job->size; rank++)
		remove_box(&spread->holdings[rank].held, box);
}

void note_held(int rank, struct replica *array, const struct stencil_box *box)
{
	add_box(&((struct spread *)array)->holdings[rank].held, box);
}

static void fetch(struct replica *replica, const struct stencil_box *box)
{
	int64_t started = now();

	if (!((struct spread *)replica)->holdings)
		return;
	need_box(0, replica, box, false);

	bool lacks = need_count;

	meet_needs();
	if (!lacks)
		return;
	close_segment();
	issue_commands(NULL);
	replica->record->gather_nanoseconds += now() - started;
}

static void forget(struct replica *replica, const struct stencil_box *box)
{
	struct spread *spread = (struct spread *)replica;

	if (!spread->holdings)
		return;
	for (int rank = 1; rank < job->size; rank++)
		remove_box(&spread->holdings[rank].held, box);
	note_held(0, replica, box);
}

/* The ranks hear of it with their next commands. */
static void release(struct replica *replica)
{
	struct spread *spread = (struct spread *)replica;

	for (int rank = 0; rank < job->size && spread->holdings; rank++) {
		if (rank)
			add_command(rank, BEFORE_SEGMENT, COMMAND_RELEASE, replica, NULL, 0);
		free_boxes(&spread->holdings[rank].held);
		free_boxes(&spread->holdings[rank].arriving);
	}
	free_boxes(&spread->written);
	free_boxes(&spread->settled);
	free(spread->holdings);
}

const struct memory_space rank_space = { sizeof(struct spread), true, fetch, forget, release,
					 .holds_reaches = false };

static void open_spread(struct spread *spread)
{
	struct boxes none = { .rank = spread->replica.buffer.rank };
	struct stencil_box all;

	spread->holdings = allocate(job->size, sizeof *spread->holdings);
	spread->written = spread->settled = none;
	for (int rank = 0; rank < job->size; rank++)
		spread->holdings[rank] = (struct holding){ none, none };
	for (int d = 0; d < RANK; d++) {
		all.low[d] = -STENCIL_FAR;
		all.high[d] = STENCIL_FAR;
	}
	note_held(0, &spread->replica, &all);
}

static void define(struct spread *spread)
{
	const struct buffer *buffer = &spread->replica.buffer;

	spread->view = buffer->view;
	spread->element_bytes = buffer->element_bytes;
	for (int rank = 1; rank < job->size; rank++) {
		const struct boxes *held = &spread->holdings[rank].held;
		struct buffer *shape =
			add_command(rank, BEFORE_SEGMENT, COMMAND_DEFINE, &spread->replica, NULL,
				    sizeof *shape + (size_t)held->count * sizeof *held->at);
		struct stencil_box *kept = (struct stencil_box *)(shape + 1);

		*shape = *buffer;
		each_box (box, *held)
			*kept++ = *box;
	}
}

static bool prepare(struct spread *spread)
{
	const struct buffer *buffer = &spread->replica.buffer;
	bool is_new = !spread->holdings;

	if (is_new)
		open_spread(spread);
	for (int rank = 0; rank < job->size; rank++)
		if (spread->holdings[rank].held.count > MOST_BOXES + 8 * job->size) {
			fetch(&spread->replica, &buffer->view.box);
			forget(&spread->replica, &buffer->view.box);
			drop_snapshots(&spread->replica, &buffer->view.box);
		}
	if (spread->element_bytes != buffer->element_bytes ||
	    memcmp(&spread->view, &buffer->view, sizeof spread->view) != 0)
		define(spread);
	return is_new;
}

bool prepare_arrays(const struct offload *offload)
{
	bool any_new = false;

	for (const struct task *task = offload->tasks; task < offload->end; task++)
		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if (task->replicas[i])
				any_new |= prepare((struct spread *)task->replicas[i]);
	return any_new;
}
