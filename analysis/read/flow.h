/* Control flow of a listing: its loops, and which variables are live where. */
#ifndef STENCIL_FLOW_H
#define STENCIL_FLOW_H

#include "ir/listing.h"

/* A loop: the instructions from BEGIN to before END. An iteration runs from the label at ENTRY to
   END, and then from the label at HEAD back to ENTRY.  */
struct span {
	int begin, head, entry, end;
};

struct flow {
	const struct listing *listing;
	/* For each instruction, the loop that begins there, or NULL. */
	struct span **spans;
	/* And the innermost that holds it and begins before it, or NULL. */
	struct span **holders;
	/* For each label, the first and the last instruction that jump to it. */
	int *first_jump, *last_jump;
	int *visited, visit;
};

struct flow *find_flow(const struct listing *listing);
/* A label between BEGIN and END that is reached from outside them, or NULL. */
const struct instr *side_entrance(const struct flow *flow, int begin, int end);
/* Whether VARIABLE may be read, from instruction AT on, before it is set. */
bool is_live(struct flow *flow, struct expr *variable, int at);
bool has_loop_inside(const struct flow *flow, const struct span *span);

#endif
