/* Inner loops that may stop on their data before their count runs out. They are if-converted: the
   loop runs to its end, and a flag masks the iterations after the stop.

       for (k = 0; k < n; k++)                for (k = 0; k < n; k++)
	   if (x < edge[k])           ->          if (!stopped && x < edge[k])
	       break;                                 stopped = 1, kept = k;
					      k = stopped ? kept : k;

   That only pays for short loops, so a longer one runs as written.  */
#include "reader.h"

enum { LONGEST_SEARCH = 64 };

static struct slot *new_scalar(struct reader *reader, struct frame *frame, struct type type,
			       const char *name)
{
	struct listing *listing = reader->region->listing;
	struct expr *place = leaf(reader->pool, OP_VARIABLE, type, listing->variables.count, name);

	push(reader->arena, listing->variables,
	     (struct variable){ place, true, frame->span.begin, frame->span.end - 1 });

	struct slot *slot = slot_for(reader, place);

	assign(reader, &reader->state, slot, zero(reader->pool, type));
	add_phi(reader, frame, place);
	return slot;
}

void open_search(struct reader *reader, struct frame *frame)
{
	struct search *search = frame->search = make(reader->arena, struct search);
	int count = frame->phis.count;

	for (int i = 0; i < count; i++) {
		struct expr *place = frame->phis.at[i]->slot->place;
		struct slot *kept = new_scalar(reader, frame, place->type, place->name);

		push(reader->arena, search->kept, kept);
	}
	search->stop = new_scalar(reader, frame, integer_type(KIND_SIGNED, 4), "stopped");
	search->running = binary(OP_EQUAL, value_in(reader, &reader->state, search->stop),
				 zero(reader->pool, search->stop->place->type));
}

void stop_search(struct reader *reader, int target, struct state state)
{
	struct frame *frame = reader->frame;

	state.path = both(given(state.path, frame->alive), frame->search->running);
	push(reader->arena, frame->search->stops, (struct stop){ target, state });
}

void record_stops(struct reader *reader, struct frame *frame)
{
	struct search *search = frame->search;
	struct state *state = &reader->state;

	each (stop, search->stops) {
		struct expr *number = integer(reader->pool, search->stop->place->type,
					      stop - search->stops.at + 1);

		assign(reader, state, search->stop,
		       choose(stop->state.path, number, value_in(reader, state, search->stop)));
		for (int i = 0; i < search->kept.count; i++)
			assign(reader, state, search->kept.at[i],
			       choose(stop->state.path,
				      value_in(reader, &stop->state, frame->phis.at[i]->slot),
				      value_in(reader, state, search->kept.at[i])));
	}
}

/* KEPT; if THERE is the counter plus a constant, in a form that shows the model its range. */
static struct expr *with_range(const struct frame *frame, const struct count *count,
			       struct expr *there, struct expr *kept)
{
	const struct loop *loop = frame->loop;
	struct expr *counter = count->tested->symbol;
	const struct poly *gap = is_integer(kept->type) && same_type(kept->type, counter->type)
					 ? poly_add(poly_of(there), poly_of(counter), -1)
					 : NULL;

	if (!gap || !poly_is_constant(gap) || (constant_term(gap) && !gap->exact))
		return kept;

	struct expr *first = convert(kept->type, offset_by(loop->first, constant_term(gap)));
	struct expr *last =
		convert(kept->type, offset_by(count->final, constant_term(gap) - loop->step));

	return binary(OP_MIN, binary(OP_MAX, kept, loop->step > 0 ? first : last),
		      loop->step > 0 ? last : first);
}

static struct state state_at(struct reader *reader, const struct frame *frame,
			     const struct count *count, const struct stop *stop)
{
	const struct search *search = frame->search;
	struct state state = { 0 };

	each (value, reader->state.values)
		push(reader->arena, state.values, *value);
	for (int i = 0; i < search->kept.count; i++) {
		const struct phi *phi = frame->phis.at[i];
		struct expr *kept = value_in(reader, &reader->state, search->kept.at[i]);
		struct expr *there = value_in(reader, &stop->state, phi->slot);

		assign(reader, &state, phi->slot, with_range(frame, count, there, kept));
	}
	return state;
}

bool close_search(struct reader *reader, const struct frame *frame, const struct count *count)
{
	const struct search *search = frame->search;
	struct expr *stopped = value_in(reader, &reader->state, search->stop),
		    *whole = reader->state.path;

	add_stmt_to(reader, reader->frame->loop,
		    (struct stmt){ STMT_ASSUME, frame->exit_where, .when = local_condition(reader),
				   .value = binary(OP_AT_MOST, count->trips,
						   number(reader->pool, LONGEST_SEARCH)) });
	each (stop, search->stops) {
		struct state state = state_at(reader, frame, count, stop);
		struct expr *here =
			binary(OP_EQUAL, stopped,
			       integer(reader->pool, stopped->type, stop - search->stops.at + 1));

		state.path = both(whole, here);
		reader->state.path = whole = both(whole, negation(here));
		if (!go_to(reader, stop->target, state))
			return false;
	}
	return true;
}
