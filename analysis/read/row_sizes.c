/* The size of a row of a vector of vectors, as in j < u[i].size(), is its end pointer minus its
   start. Rows nearly always have one size, so the nest takes that of the first row that it visits,
   and assumes that the others agree.  */
#include "reader.h"

/* The load of the pointer that E converts to an index, or NULL. */
static const struct stmt *pointer_load(const struct reader *reader, const struct expr *e)
{
	return e->op == OP_CONVERT && e->arg[0]->type.kind == KIND_POINTER
		       ? table_get(&reader->load_of, e->arg[0])
		       : NULL;
}

/* The depth of the innermost loop that E changes in, looking through loads of pointers; or -1 if it
   depends on other data.  */
static int depth_of(const struct reader *reader, const struct expr *e)
{
	const struct stmt *load = e ? table_get(&reader->load_of, e) : NULL;
	const struct phi *phi = e ? table_get(&reader->phi_of, e) : NULL;
	int depth = 0;

	if (!e || !e->varies)
		return 0;
	if (load)
		return e->type.kind == KIND_POINTER ? depth_of(reader, load->address) : -1;
	if (!e->arg[0])
		return phi && phi->symbol == e && depth_of(reader, phi->first) >= 0
			       ? __builtin_ctz(e->varies)
			       : -1;
	for (int i = 0; i < MAX_OPERANDS && depth >= 0; i++) {
		int own = depth_of(reader, e->arg[i]);

		depth = own < 0 || own > depth ? own : depth;
	}
	return depth;
}

/* E in the body of FRAME's loop; or with no FRAME, in the nest's first iteration. */
static struct expr *moved_to(struct reader *reader, struct frame *frame, struct expr *e)
{
	const struct stmt *load = e ? table_get(&reader->load_of, e) : NULL;
	const struct phi *phi = e ? table_get(&reader->phi_of, e) : NULL;
	struct expr *args[MAX_OPERANDS], *when = nest_condition(reader);

	if (!e || !e->varies)
		return e;
	if (phi)
		return frame ? e : moved_to(reader, frame, phi->first);
	if (!load) {
		for (int i = 0; i < MAX_OPERANDS; i++)
			args[i] = moved_to(reader, frame, e->arg[i]);
		return rebuild(e, args);
	}

	struct expr *address = simplify_address(moved_to(reader, frame, load->address));

	if (!address->varies || !frame)
		return read_cell(reader, cell_at(address, e->type), when);
	for (const struct frame *outer = frame->outer; outer; outer = outer->outer)
		when = outer->sizes_agree ? both(when, outer->sizes_agree) : when;

	struct expr *copy = new_temp(reader->pool, e->type, NULL, 1U << frame->loop->depth);

	table_put(reader->arena, &reader->load_of, copy,
		  add_stmt_to(reader, frame->loop,
			      (struct stmt){ STMT_LOAD, .when = when, .result = copy,
					     .address = address }));
	return copy;
}

struct expr *with_uniform_rows(struct reader *reader, struct expr *value)
{
	const struct stmt *end = value->op == OP_SUB ? pointer_load(reader, value->arg[0]) : NULL;
	const struct stmt *start = end ? pointer_load(reader, value->arg[1]) : NULL;
	const struct poly *gap =
		start ? poly_add(poly_of(end->address), poly_of(start->address), -1) : NULL;
	int depth = gap ? depth_of(reader, value) : -1;
	struct frame *frame = reader->frame;
	struct expr *when = depth > 0 ? nest_condition(reader) : NULL;

	if (!when || when->varies || !poly_is_constant(gap) ||
	    constant_term(gap) != pointer_type.bytes)
		return value;
	while (frame->loop->depth > depth)
		frame = frame->outer;

	struct expr *first = moved_to(reader, NULL, value);
	struct expr *agrees = binary(OP_EQUAL, moved_to(reader, frame, value), first);

	assume(reader, frame->loop, when, agrees);
	frame->sizes_agree = frame->sizes_agree ? both(frame->sizes_agree, agrees) : agrees;
	return first;
}

struct expr *with_uniform_span(struct reader *reader, struct frame *frame, struct expr *when,
			       struct expr *distance)
{
	const struct poly *span = poly_of(distance);
	const struct term *terms = span->terms.at;

	if (span->terms.count != 2 || !terms[0].varying || !terms[1].varying || terms[0].degree ||
	    terms[1].degree || terms[0].coefficient * terms[1].coefficient != -1 ||
	    !is_constant(when, 1))
		return distance;

	int start = terms[0].coefficient > 0;
	struct expr *size = minus(widen(terms[!start].varying), widen(terms[start].varying));
	struct frame *inner = reader->frame;
	struct expr *path = reader->state.path;

	reader->frame = frame;
	reader->state.path = frame->alive;

	struct expr *uniform = with_uniform_rows(reader, size);

	reader->frame = inner;
	reader->state.path = path;
	return uniform == size ? distance : uniform;
}
