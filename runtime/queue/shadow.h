/* STENCIL_VERIFY's copies of a buffer. */
#ifndef STENCIL_SHADOW_H
#define STENCIL_SHADOW_H

#include "base/buffer.h"

/* For each of a buffer's data spans and table spans, its copy. All zeros is none. */
struct copy {
	char **data, **tables;
	char *base;
	bool is_filled;
};

/* A field says where the buffer's scalars lie. What is outside its box may be other objects. */
struct visit {
	const struct stencil_field *field;
	struct stencil_box box;
};

struct shadow {
	/* What the kernels work on, as they would on the buffer. */
	struct copy generated;
	/* What the portable kernels work on, untiled, where the loops as written may round
	 * otherwise.
	 */
	struct copy replayed;
	/* Of a row table: what the first held when it was filled. */
	struct copy initial;
	/* Since then: the fields that have used it, each once. */
	struct visit *visits;
	int64_t visit_count;
	bool is_skipped;
};

/* From SOURCE, or else from the buffer, unless it is filled already. It keeps its address. */
void fill_copy(struct copy *copy, const struct buffer *buffer, const struct copy *source);
void free_copy(struct copy *copy);

#endif
