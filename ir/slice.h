/* Parts expressions into what depends on some values, which is tainted, and the inputs to that. */
#ifndef STENCIL_SLICE_H
#define STENCIL_SLICE_H

#include "expr.h"

struct slice {
	struct arena *arena;
	/* The tainted nodes; the products that those take unrounded; and the nodes searched for
	   inputs.  */
	struct table tainted, unrounded, searched;
};

void taint(struct slice *slice, struct expr *e);
bool is_tainted(const struct slice *slice, const struct expr *e);
/* NODES has operands before their users. */
void spread_taint(struct slice *slice, expr_list nodes);
/* Appends the largest untainted parts of E that vary at DEPTH or within, each once for a slice. */
void find_inputs(struct slice *slice, struct expr *e, int depth, expr_list *inputs);

#endif
