/* Random strided bytes against random buffers, flat or behind row tables. The box must hold each
   element that shares a byte with them. If they are a box of the array, it must be just that.  */
#include "base/boxes.h"
#include "base/locate.h"

#include <stdlib.h>
#include <string.h>

enum {
	TRIALS = 30000,
	AXES = 3,
	LONGEST = 7,
	BYTES = 8,
	ROOM = 4 * LONGEST * LONGEST * LONGEST * BYTES
};

static char memory[ROOM], is_touched[ROOM];
static char *rows[LONGEST];

static int between(int64_t low, int64_t high)
{
	return (int)(low + lrand48() % (high - low + 1));
}

static struct stencil_box random_box(const int64_t *extents, int rank)
{
	struct stencil_box box = { 0 };

	for (int d = 0; d < rank; d++) {
		box.low[d] = between(0, extents[d] - 1);
		box.high[d] = between(box.low[d] + 1, extents[d]);
	}
	return box;
}

/* A part of an array with these EXTENTS. */
static struct buffer random_buffer(int64_t *extents)
{
	struct buffer buffer = { .rank = between(1, AXES), .element_bytes = BYTES };
	int64_t stride = BYTES;

	for (int64_t d = buffer.rank; d--; stride *= extents[d]) {
		extents[d] = between(1, LONGEST);
		buffer.view.stride[d] = stride;
	}
	buffer.view.base = memory + ROOM / 4;
	buffer.view.box = random_box(extents, (int)buffer.rank);
	return buffer;
}

static void add_table(struct buffer *buffer)
{
	for (int i = 0; i < LONGEST; i++)
		rows[i] = buffer->view.base + i * buffer->view.stride[0];
	buffer->tables = 1;
	buffer->view.base = (char *)rows;
	buffer->view.stride[0] = sizeof *rows;
}

static struct strided bytes_in(const struct buffer *buffer, const struct stencil_box *box)
{
	char *first = element_at(buffer, box->low);
	struct strided bytes = { .first = { first, first + BYTES } };

	for (int64_t d = buffer->rank; d--; bytes.rank++) {
		bytes.count[bytes.rank] = box->high[d] - box->low[d];
		bytes.stride[bytes.rank] = buffer->view.stride[d];
	}
	return bytes;
}

static struct strided random_bytes(void)
{
	char *first = memory + ROOM / 4 + between(-60, 300);
	struct strided bytes = { .first = { first, first + between(1, 20) },
				 .rank = between(0, 2) };

	for (int i = 0; i < bytes.rank; i++) {
		bytes.count[i] = between(1, 6);
		bytes.stride[i] = (int64_t)between(1, 40) * (lrand48() % 4 ? BYTES : 1);
	}
	return bytes;
}

static void mark(const struct strided *bytes, int i, int64_t offset)
{
	if (i == bytes->rank)
		memset(is_touched + (bytes->first.low - memory) + offset, 1,
		       (size_t)(bytes->first.high - bytes->first.low));
	for (int64_t k = 0; i < bytes->rank && k < bytes->count[i]; k++)
		mark(bytes, i + 1, offset + k * bytes->stride[i]);
}

static struct stencil_box touched_elements(const struct buffer *buffer, const struct strided *bytes)
{
	struct stencil_box hull = { 0 }, one = buffer->view.box;

	memset(is_touched, 0, sizeof is_touched);
	mark(bytes, 0, 0);
	do {
		for (int d = 0; d < buffer->rank; d++)
			one.high[d] = one.low[d] + 1;
		if (memchr(is_touched + (element_at(buffer, one.low) - memory), 1, BYTES))
			hull = hull_of(&hull, &one, buffer->rank);
	} while (next_point(one.low, &buffer->view.box, buffer->rank));
	return hull;
}

int main(void)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		int64_t extents[AXES];
		struct buffer buffer = random_buffer(extents);
		struct stencil_box part = random_box(extents, (int)buffer.rank);
		struct strided bytes = trial % 2 ? bytes_in(&buffer, &part) : random_bytes();

		if (buffer.rank > 1 && trial % 3 == 0)
			add_table(&buffer);

		struct stencil_box found = box_around(&buffer, &bytes),
				   touched = touched_elements(&buffer, &bytes);

		if (!encloses(&found, &touched, buffer.rank))
			quit("trial %d: an element is missed", trial);
		if (trial % 2 && encloses(&buffer.view.box, &part, buffer.rank) &&
		    !is_same_box(&found, &part, buffer.rank))
			quit("trial %d: the box is too large", trial);
	}
	return 0;
}
