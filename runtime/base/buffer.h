/* The memory of a field, as far as the nests so far have used it. */
#ifndef STENCIL_BUFFER_H
#define STENCIL_BUFFER_H

#include "spans.h"

/* Where each table and row begins, in the order of their subscripts. */
struct rows {
	char **at;
	int64_t count, capacity;
};

struct buffer {
	const char *name;
	int64_t rank, tables, element_bytes;
	bool speculative;
	struct stencil_view view;
	/* Its elements, and its row tables. */
	struct spans data, table_spans;
	struct rows rows;
	/* Some distinct subscripts may share memory. */
	bool folds;
	bool written;
};

/* An unmapped buffer for just this use. */
struct buffer buffer_for(const struct stencil_field *field, const struct stencil_view *view);
bool is_same_grid(const struct buffer *buffer, const struct stencil_field *field,
		  const struct stencil_view *view);
bool covers(const struct buffer *buffer, const struct stencil_field *field,
	    const struct stencil_view *view);
/* Makes BUFFER cover this use too, after which it must be mapped again. */
void grow_buffer(struct buffer *buffer, const struct stencil_field *field,
		 const struct stencil_view *view);
/* Whether its box and strides are small enough that no span overflows. */
bool is_plausible(const struct buffer *buffer);
/* Whether distinct subscripts within each row, and the rows of flat arrays, are distinct memory. */
bool rows_fit(const struct buffer *buffer);
/* The same, if it grew to cover this use. */
bool rows_fit_with(const struct buffer *buffer, const struct stencil_field *field,
		   const struct stencil_view *view);
/* The last subscript that counts from the same pointer as D. */
int last_of_level(const struct buffer *buffer, int d);
/* The bytes that the subscripts from FIRST up to the next table, or the last, span from BASE. */
struct span level_span(const struct buffer *buffer, char *base, int first);
/* Asks the kernel, page by page, which answers where a read would fault. */
bool is_readable(struct span span);
/* Finds the buffer's spans anew. False if a table cannot be read, or memory cannot be had. */
bool map_buffer(struct buffer *buffer);
/* Whether its row tables, which it must have, still hold what map_buffer found. */
bool tables_unchanged(const struct buffer *buffer);
char *element_at(const struct buffer *buffer, const int64_t *subscripts);
void free_buffer(struct buffer *buffer);

#endif
