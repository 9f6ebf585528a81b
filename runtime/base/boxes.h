/* Boxes of subscripts, and sets of them. */
#ifndef STENCIL_BOXES_H
#define STENCIL_BOXES_H

#include "base.h"

/* Disjoint, and none empty. With a RANK, all zeros is an empty set. */
struct boxes {
	int64_t rank, count, capacity;
	struct stencil_box *at;
};

/* BOX points at each of SET's in turn. SET must not change. */
/* NOLINTBEGIN(bugprone-macro-parentheses): BOX is declared here. */
#define each_box(box, set) \
	for (const struct stencil_box *box = (set).at; box && box < (set).at + (set).count; box++)
/* NOLINTEND(bugprone-macro-parentheses) */

int64_t volume_of(const struct stencil_box *box, int64_t rank);
struct stencil_box overlap_of(const struct stencil_box *a, const struct stencil_box *b);
/* Either may be empty. */
struct stencil_box hull_of(const struct stencil_box *a, const struct stencil_box *b, int64_t rank);
bool boxes_meet(const struct stencil_box *a, const struct stencil_box *b, int64_t rank);
bool is_same_box(const struct stencil_box *a, const struct stencil_box *b, int64_t rank);
bool encloses(const struct stencil_box *outer, const struct stencil_box *inner, int64_t rank);
/* Moves AT to the next point of BOX's first AXES axes, the last fastest. False after the last. */
bool next_point(int64_t *at, const struct stencil_box *box, int64_t axes);
/* Cuts BOX into pieces of at most CELLS. *PIECE starts as all zeros. False after the last. */
bool next_piece(struct stencil_box *piece, const struct stencil_box *box, int64_t rank,
		int64_t cells);

void add_box(struct boxes *set, const struct stencil_box *box);
void remove_box(struct boxes *set, const struct stencil_box *box);
/* The caller frees these. */
struct boxes part_inside(const struct stencil_box *box, const struct boxes *set);
struct boxes part_outside(const struct stencil_box *box, const struct boxes *set);
/* Leaves it empty. */
void free_boxes(struct boxes *set);

#endif
