/* From byte offsets to strides and subscripts. Any split of an offset is exact; these rules only
   look for the one whose subscripts stay within their rows, which is checked at run time.  */
#ifndef STENCIL_DELINEARISE_H
#define STENCIL_DELINEARISE_H

#include "analysis/plan.h"

/* Outermost first. The last stride is a constant; another may be null, for unknown. */
struct shape {
	int rank;
	const struct poly *stride[MAX_RANK];
	/* The last stride is only the size of a scalar, as no counter moves along it. */
	bool completed;
	/* Another nest shows one more axis, so an opaque size is a row's rather than a plane's. */
	bool hides_axis;
};

struct split {
	const struct poly *subscript[MAX_RANK];
	int64_t member;
	/* Invariant bytes that belong to no subscript. */
	const struct poly *leftover;
};

/* The shape that OFFSET shows by itself; rank 0 if it has too many strides. */
struct shape shape_of(const struct poly *offset, int scalar_bytes);
bool shows_more(const struct shape *a, const struct shape *b);
/* Divides SHAPE's strides down to those that OFFSET steps by, as in fine[2 * i + 1][2 * j]. */
void refine_shape(struct shape *shape, const struct poly *offset, int scalar_bytes);
/* False if some subscript would not be linear. */
bool split_offset(const struct poly *offset, const struct shape *shape, struct split *split);
/* Whether IMAGE runs back along a row from where OFFSET runs on, as LOOP does over a few ghosts.
   The two then lie at one end of one row, wherever each would be put by itself.  */
bool is_mirror_image(const struct poly *image, const struct poly *offset, const struct loop *loop,
		     const struct shape *shape);
void split_image(const struct poly *image, const struct poly *offset, const struct shape *shape,
		 struct split *split);
/* The sign of the first varying term, or zero. */
int direction_of(const struct poly *subscript);
/* Whether SPLIT, within LOOP, begins at a negative column and moves only with a loop that is
   shorter than a row: u[i + 1][g - 2] may be the ghost u[i][n - 2 + g].  */
bool ends_row_before(const struct split *split, const struct loop *loop, const struct shape *shape);
void move_to_row_before(struct split *split, const struct shape *shape);
/* Whether LOOP may run the length of a row. */
bool may_span_row(const struct loop *loop, const struct shape *shape);

#endif
