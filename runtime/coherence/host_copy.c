/* Moves boxes between the program's arrays and packed memory.

   A box around guarded or irregular accesses may hold memory that is not the array's: an unmapped
   page, or an allocator's books. Such elements are read through the kernel, and a snapshot of them
   is kept, so that only the bytes that a nest has changed are ever written back.  */
#include "replicas.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, MAX_KNOWN_BOXES = 256, THREADED_BYTES = 1 << 20 };

struct snapshot {
	struct snapshot *next;
	/* What BYTES holds, and the part of that which still matters. */
	struct stencil_box box;
	struct boxes live;
	char *bytes;
};

enum action { READ, READ_CAREFULLY, WRITE, WRITE_CHANGES };

/* BYTES is a packed copy of BOX. */
struct move {
	const struct buffer *buffer;
	enum action action;
	const struct stencil_box *box;
	char *bytes;
	struct snapshot *snapshot;
};

static int64_t packed_offset(const struct buffer *buffer, const struct stencil_box *box,
			     const int64_t *at)
{
	int64_t index = 0;

	for (int d = 0; d < buffer->rank; d++)
		index = index * (box->high[d] - box->low[d]) + at[d] - box->low[d];
	return index * buffer->element_bytes;
}

/* Unreadable pages give zeros. Where the system forbids the question, all are taken as readable. */
static void read_carefully(char *to, char *from, int64_t bytes)
{
	while (bytes) {
		struct iovec local = { to, (size_t)bytes }, remote = { from, (size_t)bytes };
		int64_t done = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);

		if (done < 0 && errno != EFAULT) {
			memcpy(to, from, (size_t)bytes);
			return;
		}
		if (done <= 0) {
			done = min(bytes, PAGE - (int64_t)((uintptr_t)from % PAGE));
			memset(to, 0, (size_t)done);
		}
		to += done;
		from += done;
		bytes -= done;
	}
}

static void write_changes(char *host, const char *values, char *old, int64_t bytes)
{
	for (int64_t i = 0; i < bytes; i++)
		if (values[i] != old[i])
			host[i] = old[i] = values[i];
}

static inline void copy_elements(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
				 int64_t count, size_t bytes)
{
	for (int64_t i = 0; i < count; i++)
		memcpy(to + i * to_pitch, from + i * from_pitch, bytes);
}

/* Columns of single numbers are most of a halo, so they get loops of their own. */
static void copy_runs(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
		      int64_t count, int64_t bytes)
{
	if (bytes == 8)
		copy_elements(to, to_pitch, from, from_pitch, count, 8);
	else if (bytes == 4)
		copy_elements(to, to_pitch, from, from_pitch, count, 4);
	else
		copy_elements(to, to_pitch, from, from_pitch, count, (size_t)bytes);
}

/* COUNT runs of BYTES each, along axis D from the subscripts AT. */
static void move_runs(const struct move *move, const int64_t *at, int d, int64_t count,
		      int64_t bytes)
{
	const struct buffer *buffer = move->buffer;
	char *host = element_at(buffer, at),
	     *packed = move->bytes + packed_offset(buffer, move->box, at);
	int64_t pitch = buffer->view.stride[d], packed_pitch = buffer->element_bytes;

	for (int k = d + 1; k < buffer->rank; k++)
		packed_pitch *= move->box->high[k] - move->box->low[k];
	if (move->action == READ)
		copy_runs(packed, packed_pitch, host, pitch, count, bytes);
	else if (move->action == WRITE)
		copy_runs(host, pitch, packed, packed_pitch, count, bytes);
	for (int64_t i = 0; i < count && move->action == READ_CAREFULLY; i++)
		read_carefully(packed + i * packed_pitch, host + i * pitch, bytes);
	if (move->action != WRITE_CHANGES)
		return;

	int64_t place[RANK];

	memcpy(place, at, sizeof place);
	for (int64_t i = 0; i < count; i++, place[d]++)
		write_changes(host + i * pitch, packed + i * packed_pitch,
			      move->snapshot->bytes +
				      packed_offset(buffer, &move->snapshot->box, place),
			      bytes);
}

static void move_part(const struct move *move, const struct stencil_box *part)
{
	const struct buffer *buffer = move->buffer;
	int last = (int)buffer->rank - 1, d = last;
	int64_t at[RANK], bytes = buffer->element_bytes, count = part->high[last] - part->low[last];

	if (buffer->view.stride[last] == bytes) {
		bytes *= count;
		d -= last > 0 && !(buffer->tables >> (last - 1) & 1);
		count = d < last ? part->high[d] - part->low[d] : 1;
	}
	memcpy(at, part->low, sizeof at);
	do
		move_runs(move, at, d, count, bytes);
	while (next_point(at, part, d));
}

/* PART is cut into COUNT along AXIS. */
struct shares {
	const struct move *move;
	const struct stencil_box *part;
	int axis, count;
};

static void move_share(void *job, int task, int member)
{
	const struct shares *shares = job;
	struct stencil_box share = *shares->part;
	int64_t low = share.low[shares->axis], extent = share.high[shares->axis] - low;
	int error = errno;

	(void)member;
	share.low[shares->axis] = low + extent * task / shares->count;
	share.high[shares->axis] = low + extent * (task + 1) / shares->count;
	if (!is_empty(&share, shares->move->buffer->rank))
		move_part(shares->move, &share);
	errno = error;
}

/* One thread cannot keep up with a device's link. */
static void move_in_parallel(const struct move *move, const struct stencil_box *part)
{
	int64_t rank = move->buffer->rank,
		most = volume_of(part, rank) * move->buffer->element_bytes / THREADED_BYTES;
	struct shares shares = { move, part, 0, 1 };

	if (most < 2) {
		move_share(&shares, 0, 0);
		return;
	}

	struct crew crew = default_crew();

	shares.count = (int)min(crew.threads, most);
	while (shares.axis + 1 < rank &&
	       part->high[shares.axis] - part->low[shares.axis] < shares.count)
		shares.axis++;
	run_tasks(&crew, shares.count, move_share, &shares);
}

void pack_box(const struct buffer *buffer, const struct stencil_box *box, char *packed)
{
	move_in_parallel(&(struct move){ buffer, READ, box, packed, NULL }, box);
}

void unpack_box(const struct buffer *buffer, const struct stencil_box *box, const char *packed)
{
	move_in_parallel(&(struct move){ buffer, WRITE, box, (char *)packed, NULL }, box);
}

/* The host's memory as it was when a copy of it was first taken is what that copy must keep. */
static void read_guessed(struct replica *replica, const struct move *move,
			 const struct stencil_box *part)
{
	const struct buffer *buffer = &replica->buffer;
	struct snapshot *snapshot = allocate(1, sizeof *snapshot), **last = &replica->snapshots;

	*snapshot = (struct snapshot){ .box = *part, .live.rank = buffer->rank };
	add_box(&snapshot->live, part);
	for (; *last; last = &(*last)->next)
		each_box (older, (*last)->live)
			remove_box(&snapshot->live, older);
	snapshot->bytes = allocate(volume_of(part, buffer->rank), (size_t)buffer->element_bytes);
	*last = snapshot;
	each_box (fresh, snapshot->live)
		move_in_parallel(
			&(struct move){ buffer, READ_CAREFULLY, part, snapshot->bytes, NULL },
			fresh);
	for (const struct snapshot *source = replica->snapshots; source; source = source->next) {
		struct buffer copy = { .rank = buffer->rank,
				       .element_bytes = buffer->element_bytes };
		struct boxes held = part_inside(part, &source->live);
		int64_t stride = buffer->element_bytes;

		copy.view.base = source->bytes;
		for (int64_t d = buffer->rank; d--;
		     stride *= source->box.high[d] - source->box.low[d]) {
			copy.view.stride[d] = stride;
			copy.view.base -= source->box.low[d] * stride;
		}
		each_box (box, held)
			move_in_parallel(
				&(struct move){ &copy, READ, move->box, move->bytes, NULL }, box);
		free_boxes(&held);
	}
	/* It may have nothing of its own. */
	drop_snapshots(replica, &(struct stencil_box){ 0 });
}

void read_host(struct replica *replica, const struct stencil_box *box, char *packed)
{
	struct boxes known = part_inside(box, &replica->known),
		     guessed = part_outside(box, &replica->known);
	struct move move = { &replica->buffer, READ, box, packed, NULL };

	each_box (part, known)
		move_in_parallel(&move, part);
	each_box (part, guessed)
		read_guessed(replica, &move, part);
	free_boxes(&known);
	free_boxes(&guessed);
}

void write_host(struct replica *replica, const struct stencil_box *box, const char *packed)
{
	struct move move = { &replica->buffer, WRITE_CHANGES, box, (char *)packed,
			     replica->snapshots };
	struct boxes plain = { .rank = replica->buffer.rank };

	add_box(&plain, box);
	for (; move.snapshot; move.snapshot = move.snapshot->next) {
		struct boxes guessed = part_inside(box, &move.snapshot->live);

		each_box (part, guessed) {
			move_in_parallel(&move, part);
			remove_box(&plain, part);
		}
		free_boxes(&guessed);
	}
	move.action = WRITE;
	each_box (part, plain)
		move_in_parallel(&move, part);
	free_boxes(&plain);
}

void drop_snapshots(struct replica *replica, const struct stencil_box *box)
{
	for (struct snapshot **link = &replica->snapshots, *snapshot; (snapshot = *link);) {
		remove_box(&snapshot->live, box);
		if (snapshot->live.count) {
			link = &snapshot->next;
			continue;
		}
		*link = snapshot->next;
		free_boxes(&snapshot->live);
		free(snapshot->bytes);
		free(snapshot);
	}
}

void vouch_for(struct replica *replica, const struct stencil_box *box)
{
	if (replica->known.count > MAX_KNOWN_BOXES)
		free_boxes(&replica->known);
	add_box(&replica->known, box);
	drop_snapshots(replica, box);
}
