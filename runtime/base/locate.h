/* From bytes back to subscripts. */
#ifndef STENCIL_LOCATE_H
#define STENCIL_LOCATE_H

#include "buffer.h"

/* The bytes of FIRST, and of its repetitions: a row, a column or a face of some array. */
struct strided {
	struct span first;
	int rank;
	/* The strides are positive. */
	int64_t count[RANK], stride[RANK];
};

struct span span_around(const struct strided *bytes);
/* Of the box of VIEW, which is not empty. FIELD has no row tables. */
struct strided bytes_of(const struct stencil_field *field, const struct stencil_view *view);
/* A box that holds all elements of BUFFER that share one of BYTES. */
struct stencil_box box_around(const struct buffer *buffer, const struct strided *bytes);
/* The sorted spans from *NEXT on, as far as they are equally long and evenly spaced. Moves *NEXT
   past them.  */
struct strided take_even_spans(const struct span **next, const struct span *end);

#endif
