/* The process's replicas, and how the host gets their contents back. */
#include "replicas.h"

#include <pthread.h>
#include <stdlib.h>

struct replica *replicas;
/* Lets programs without any skip the lock. */
static atomic_int replica_count;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void lock_replicas(void)
{
	pthread_mutex_lock(&lock);
}

void unlock_replicas(void)
{
	pthread_mutex_unlock(&lock);
}

void drop_replica(struct replica *replica)
{
	struct replica **link = &replicas;

	while (*link != replica)
		link = &(*link)->next;
	*link = replica->next;
	replica->space->release(replica);
	drop_snapshots(replica, &replica->buffer.view.box);
	free_boxes(&replica->known);
	free_buffer(&replica->buffer);
	free(replica);
	replica_count--;
}

static void recall(struct replica *replica, const struct stencil_box *box, bool writes)
{
	replica->space->fetch(replica, box);
	if (writes) {
		replica->space->forget(replica, box);
		drop_snapshots(replica, box);
	}
}

void evict_replica(struct replica *replica)
{
	replica->space->fetch(replica, &replica->buffer.view.box);
	drop_replica(replica);
}

static struct replica *new_replica(const struct memory_space *space, struct buffer buffer)
{
	static bool watches_forks;
	struct replica *replica = allocate(1, space->bytes);

	/* A child can reach neither devices nor ranks. */
	if (!watches_forks)
		pthread_atfork(recall_all, NULL, NULL);
	watches_forks = true;
	*replica = (struct replica){ replicas, space, buffer, .known.rank = buffer.rank };
	replicas = replica;
	replica_count++;
	return replica;
}

struct replica *find_replica(const struct memory_space *space, const struct stencil_field *field,
			     const struct stencil_view *view)
{
	struct replica *replica = replicas;

	while (replica && (replica->space != space || !is_same_grid(&replica->buffer, field, view)))
		replica = replica->next;
	return replica;
}

struct replica *replica_for(const struct memory_space *space, const struct stencil_field *field,
			    const struct stencil_view *view)
{
	struct replica *replica = find_replica(space, field, view);

	if (replica && covers(&replica->buffer, field, view))
		return replica;

	struct buffer grown = replica ? replica->buffer : buffer_for(field, view);

	grown.data = grown.table_spans = (struct spans){ 0 };
	grown.rows = (struct rows){ 0 };
	grow_buffer(&grown, field, view);
	if (!map_buffer(&grown)) {
		free_buffer(&grown);
		return NULL;
	}
	if (!replica)
		return new_replica(space, grown);
	if (grown.element_bytes > replica->buffer.element_bytes)
		recall(replica, &replica->buffer.view.box, true);
	free_buffer(&replica->buffer);
	replica->buffer = grown;
	return replica;
}

static bool are_one_grid(const struct buffer *a, const struct buffer *b)
{
	return is_same_grid(a, &(struct stencil_field){ .rank = b->rank, .tables = b->tables },
			    &b->view);
}

bool is_alias_of(const struct replica *replica, const struct replica *other)
{
	return other->space->remote <= replica->space->remote &&
	       !are_one_grid(&other->buffer, &replica->buffer) &&
	       spans_meet(&other->buffer.data, &replica->buffer.data);
}

bool has_aliases(const struct replica *replica)
{
	const struct replica *other = replicas;

	while (other && !is_alias_of(replica, other))
		other = other->next;
	return other;
}

/* The elements of OTHER that share bytes with BOX of BUFFER, which has no row tables. */
static struct stencil_box box_in(const struct buffer *other, const struct buffer *buffer,
				 const struct stencil_box *box)
{
	struct stencil_field field = { .rank = buffer->rank,
				       .element_bytes = buffer->element_bytes };
	struct stencil_view view = buffer->view;

	view.box = *box;

	struct strided bytes = bytes_of(&field, &view);

	return box_around(other, &bytes);
}

void recall_aliases(const struct replica *replica, const struct stencil_box *box, bool writes)
{
	for (struct replica *other = replicas; other; other = other->next) {
		if (!is_alias_of(replica, other))
			continue;

		struct stencil_box part = box ? box_in(&other->buffer, &replica->buffer, box)
					      : other->buffer.view.box;

		recall(other, &part, writes);
	}
}

/* Ranks come first, as what they send outdates a device's copy. */
static void evict_all_but(bool (*stays)(const struct buffer *buffer))
{
	lock_replicas();
	for (int remote = 2; remote--;)
		for (struct replica *replica = replicas, *next; replica; replica = next) {
			next = replica->next;
			if (replica->space->remote == remote && !(stays && stays(&replica->buffer)))
				evict_replica(replica);
		}
	unlock_replicas();
}

bool has_replicas(void)
{
	return replica_count;
}

int64_t bytes_on_devices(void)
{
	int64_t bytes = 0;

	lock_replicas();
	for (const struct replica *replica = replicas; replica; replica = replica->next)
		if (!replica->space->remote)
			bytes += volume_of(&replica->buffer.view.box, replica->buffer.rank) *
				 replica->buffer.element_bytes;
	unlock_replicas();
	return bytes;
}

void recall_all(void)
{
	if (replica_count)
		evict_all_but(NULL);
}

void recall_bytes(const struct strided *bytes, bool writes)
{
	if (!replica_count)
		return;

	struct span span = span_around(bytes);

	lock_replicas();
	for (struct replica *replica = replicas, *next; replica; replica = next) {
		next = replica->next;
		if (writes && find_span(&replica->buffer.table_spans, span)) {
			evict_replica(replica);
		} else if (find_span(&replica->buffer.data, span)) {
			struct stencil_box box = box_around(&replica->buffer, bytes);

			recall(replica, &box, writes);
		}
	}
	unlock_replicas();
}

void recall_span(struct span span, bool writes)
{
	if (replica_count)
		recall_bytes(&(struct strided){ .first = span }, writes);
}

void recall_box(const struct buffer *grid, const struct stencil_box *box, bool overwrites)
{
	if (!replica_count)
		return;
	lock_replicas();
	for (struct replica *replica = replicas; replica; replica = replica->next) {
		if (replica->space->remote || !are_one_grid(&replica->buffer, grid))
			continue;
		if (!overwrites || replica->buffer.element_bytes > grid->element_bytes)
			replica->space->fetch(replica, box);
		if (overwrites) {
			replica->space->forget(replica, box);
			drop_snapshots(replica, box);
		}
	}
	unlock_replicas();
}

void drop_replicas_in(const struct buffer *memory)
{
	lock_replicas();
	for (struct replica *replica = replicas, *next; replica; replica = next) {
		next = replica->next;
		if (spans_meet(&replica->buffer.data, &memory->data))
			drop_replica(replica);
	}
	unlock_replicas();
}

void recall_operands(const struct context *context, const struct memory_space *space)
{
	if (!replica_count)
		return;
	lock_replicas();
	for (struct replica *replica = replicas; replica; replica = replica->next) {
		if (replica->space == space || (replica->space->remote && context->is_share))
			continue;
		/* Under STENCIL_VERIFY the replicas are those of copies. */
		for (const struct operand *operand = context->operands;
		     operand < context->operands + context->operand_count; operand++)
			if (operand->base != operand->buffer->view.base ||
			    spans_meet(&operand->buffer->data, &replica->buffer.data))
				recall(replica, &replica->buffer.view.box, operand->written);
	}
	unlock_replicas();
}

bool recall_unless_resident(const struct context *context)
{
	if (!replica_count)
		return has_holds();
	lock_replicas();
	for (struct replica *replica = replicas, *next; replica; replica = next) {
		next = replica->next;
		if (context && replica->temporary_in == context)
			drop_replica(replica);
	}
	evict_all_but(is_resident);
	unlock_replicas();
	return has_holds();
}
