/* The arrays of the ranks that serve. Kernels have the program's strides built into their
   arguments, so each array gets address space for all of itself. Only the pages of this rank's
   blocks are ever touched, and so only they take memory.  */
#include "distribute.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LINE = 64, COPIED_CELLS = 1 << 16 };

struct array {
	struct array *next;
	const struct replica *name;
	struct buffer buffer;
	char *memory;
	int64_t bytes;
};

static struct array *arrays;

static struct array **link_to(const struct replica *name)
{
	struct array **link = &arrays;

	while (*link && (*link)->name != name)
		link = &(*link)->next;
	return link;
}

struct buffer *buffer_named(const struct replica *name)
{
	return &(*link_to(name))->buffer;
}

/* With room to align it. */
static int64_t bytes_of_level(const struct buffer *buffer, int first)
{
	struct span span = level_span(buffer, buffer->view.base, first);

	return span.high - span.low + (first ? LINE : PAGE);
}

static int64_t bytes_from_level(const struct buffer *buffer, int first)
{
	int last = last_of_level(buffer, first);
	int64_t below = buffer->tables >> last & 1 ? bytes_from_level(buffer, last + 1) : 0;

	for (int d = first; d <= last; d++)
		below *= buffer->view.box.high[d] - buffer->view.box.low[d];
	return bytes_of_level(buffer, first) + below;
}

/* Takes memory from *NEXT for one table or row and all below it, and returns its origin. The first
   level lies in its page as it does on rank 0.  */
static char *lay_out(const struct buffer *buffer, int first, char **next)
{
	char *base = buffer->view.base,
	     *origin = *next + (base - level_span(buffer, base, first).low);
	int last = last_of_level(buffer, first);
	int64_t at[RANK];
	struct stencil_box box = buffer->view.box;

	origin += first ? -(uintptr_t)origin % LINE : ((uintptr_t)base - (uintptr_t)origin) % PAGE;
	*next += bytes_of_level(buffer, first);
	for (int d = 0; d < first; d++)
		box.high[d] = box.low[d] + 1;
	memcpy(at, box.low, sizeof at);
	for (bool more = buffer->tables >> last & 1; more; more = next_point(at, &box, last + 1)) {
		char *entry = origin;

		for (int d = first; d <= last; d++)
			entry += at[d] * buffer->view.stride[d];
		*(char **)entry = lay_out(buffer, last + 1, next);
	}
	return origin;
}

static void copy_cells(const struct buffer *to, const struct buffer *from,
		       const struct stencil_box *box)
{
	char *packed = allocate(COPIED_CELLS, (size_t)from->element_bytes);

	recall_box(from, box, false);
	for (struct stencil_box piece = { 0 }; next_piece(&piece, box, from->rank, COPIED_CELLS);) {
		pack_box(from, &piece, packed);
		unpack_box(to, &piece, packed);
	}
	free(packed);
}

void define_array(const struct command *command)
{
	const struct buffer *shape = (const struct buffer *)command->words;
	const struct stencil_box *kept = (const struct stencil_box *)(shape + 1);
	struct array *array = allocate(1, sizeof *array);

	*array = (struct array){ .name = command->array,
				 .buffer = { .name = "a rank's block",
					     .rank = shape->rank,
					     .tables = shape->tables,
					     .element_bytes = shape->element_bytes,
					     .view = shape->view },
				 .bytes = bytes_from_level(shape, 0) + 2 * (int64_t)PAGE };
	array->memory = mmap(NULL, (size_t)array->bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (array->memory == MAP_FAILED)
		quit("rank %d has no address space for an array of %lld bytes", job->rank,
		     (long long)array->bytes);

	char *next = array->memory + PAGE;

	array->buffer.view.base = lay_out(shape, 0, &next);
	if (!map_buffer(&array->buffer))
		quit("rank %d has no memory left", job->rank);
	for (; (const stencil_word *)kept < command->words + command->word_count; kept++)
		copy_cells(&array->buffer, buffer_named(command->array), kept);
	release_array(command->array);
	array->next = arrays;
	arrays = array;
}

void release_array(const struct replica *name)
{
	struct array **link = link_to(name), *array = *link;

	if (!array)
		return;
	*link = array->next;
	drop_replicas_in(&array->buffer);
	munmap(array->memory, (size_t)array->bytes);
	free_buffer(&array->buffer);
	free(array);
}
