#include "shadow.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096 };

static char **allocate_spans(const struct spans *spans)
{
	char **copies = allocate(spans->count + 1, sizeof *copies);

	for (int64_t i = 0; i < spans->count; i++)
		copies[i] = allocate(spans->at[i].high - spans->at[i].low, 1);
	return copies;
}

/* A row, or what guarded accesses reach, may be shorter than the box, and an array may lack the
   box's corners. So its span may have pages that cannot be read.  */
static void read_row(char *copy, struct span span)
{
	int error = errno;

	for (char *at = span.low; at < span.high; at += PAGE - (uintptr_t)at % PAGE) {
		size_t bytes = (size_t)(span.high - at);
		ssize_t read =
			process_vm_readv(getpid(), &(struct iovec){ copy + (at - span.low), bytes },
					 1, &(struct iovec){ at, bytes }, 1, 0);

		/* Some sandboxes refuse the call. */
		if (read < 0 && errno != EFAULT) {
			memcpy(copy + (at - span.low), at, bytes);
			break;
		}
		at += max(read, 0);
	}
	errno = error;
}

/* The copy of AT, from which the level that begins with subscript D counts. */
static char *copy_of(const struct copy *copy, const struct buffer *buffer, char *at, int d)
{
	bool is_table = buffer->tables >> d;
	const struct spans *spans = is_table ? &buffer->table_spans : &buffer->data;
	const struct span *span = find_span(spans, level_span(buffer, at, d));

	return (is_table ? copy->tables : copy->data)[span - spans->at] + (at - span->low);
}

static void link_tables(const struct copy *copy, const struct buffer *buffer, char *at, char *twin,
			int d)
{
	for (int64_t i = buffer->view.box.low[d];
	     buffer->tables >> d && i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d],
		     *next_twin = twin + i * buffer->view.stride[d];

		if (buffer->tables >> d & 1) {
			next = *(char **)next;
			next_twin = *(char **)next_twin = copy_of(copy, buffer, next, d + 1);
		}
		link_tables(copy, buffer, next, next_twin, d + 1);
	}
}

void fill_copy(struct copy *copy, const struct buffer *buffer, const struct copy *source)
{
	if (copy->is_filled)
		return;
	if (!copy->data) {
		copy->data = allocate_spans(&buffer->data);
		copy->tables = allocate_spans(&buffer->table_spans);
		copy->base = copy_of(copy, buffer, buffer->view.base, 0);
	}
	for (int64_t i = 0; i < buffer->data.count; i++) {
		struct span span = buffer->data.at[i];

		if (source)
			memcpy(copy->data[i], source->data[i], (size_t)(span.high - span.low));
		else
			read_row(copy->data[i], span);
	}
	link_tables(copy, buffer, buffer->view.base, copy->base, 0);
	copy->is_filled = true;
}

static void free_spans(char **copies)
{
	for (char **copy = copies; copy && *copy; copy++)
		free(*copy);
	free(copies);
}

void free_copy(struct copy *copy)
{
	free_spans(copy->data);
	free_spans(copy->tables);
}
