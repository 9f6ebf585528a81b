/* Where the operands of a loop's DSD operations lie, and when: in the fabric, or in buffers that
   values share once they are dead.  */
#include "strips.h"

/* Each holds a buffer until the halos have come. */
enum { MOST_OWN_TERMS = 3 };

static bool is_own(const struct dsd_operand *source)
{
	if (source->buffer)
		return source->buffer->is_own;
	return !source->view || !is_remote(source->view);
}

static void mark_own(struct action *step)
{
	if (step->runs_ahead)
		return;
	step->runs_ahead = true;
	for (int i = 0; i < MAX_OPERANDS; i++)
		if (step->sources[i].buffer)
			mark_own(step->sources[i].buffer->producer);
}

void advance_own_terms(struct arena *arena, struct action *strips)
{
	action_list body = { 0 }, later = { 0 };
	int terms = 0;

	each (item, strips->body) {
		struct action *step = *item;
		bool own = step->form == FORM_DSD && step->target.buffer &&
			   step->target.buffer->producer;

		for (int i = 0; i < MAX_OPERANDS; i++)
			own &= is_own(&step->sources[i]);
		if (own)
			step->target.buffer->is_own = true;
		for (int i = 0; i < MAX_OPERANDS && !own; i++) {
			const struct strip_buffer *term = step->sources[i].buffer;

			if (term && term->is_own && !term->producer->runs_ahead &&
			    terms++ < MOST_OWN_TERMS)
				mark_own(term->producer);
		}
	}
	each (action, strips->body)
		if (((*action)->form == FORM_DSD && !(*action)->runs_ahead) || (*action)->loop)
			push(arena, later, *action);
		else
			push(arena, body, *action);
	each (action, later)
		push(arena, body, *action);
	strips->body = body;
}

static bool is_next_door(const struct action *view)
{
	const struct offsets *x = &view->reach[AXIS_X], *y = &view->reach[AXIS_Y];

	return x->low == x->high && y->low == y->high && x->low * x->low + y->low * y->low == 1;
}

bool can_stream(struct arena *arena, const struct pass *pass, const struct action *strips)
{
	unsigned sides = 0;

	each (arm, pass->arms)
		if (arm->margin)
			return false;
	each_action (item, arena, strips->body) {
		const struct action *action = *item;

		if (action->form != FORM_VIEW && is_remote(action))
			return false;
		for (int i = 0; i < MAX_OPERANDS; i++) {
			const struct action *view = action->sources[i].view;

			if (!view || !is_remote(view))
				continue;
			if (!is_next_door(view) || view->stride != 1 ||
			    !is_constant(action->when, 1) || sides >> side_of(view) & 1)
				return false;
			sides |= 1U << side_of(view);
		}
	}
	return __builtin_popcount(sides) == pass->arms.count;
}

struct allotter {
	/* By number: the latest buffer to have it. */
	struct strip_buffer **holders;
	int count;
};

/* A step may write the cells that it reads. */
static void allot(struct allotter *allotter, struct strip_buffer *buffer, int step)
{
	/* Either of two steps may fill it. */
	if (allotter->holders[buffer->number] == buffer)
		return;
	while (buffer->number < allotter->count &&
	       allotter->holders[buffer->number]->last_use > step)
		buffer->number++;
	allotter->count += buffer->number == allotter->count;
	allotter->holders[buffer->number] = buffer;
}

static void note_uses(const struct action *action, int step)
{
	if (action->target.buffer)
		action->target.buffer->last_use = step;
	for (int i = 0; i < MAX_OPERANDS; i++)
		if (action->sources[i].buffer)
			action->sources[i].buffer->last_use = step;
	each (inner, action->body)
		note_uses(*inner, step);
}

int allot_buffers(struct arena *arena, const struct action *strips)
{
	struct allotter allotter = { make_many(arena, struct strip_buffer *, strips->body.count),
				     0 };

	for (int step = 0; step < strips->body.count; step++)
		note_uses(strips->body.at[step], step);
	for (int step = 0; step < strips->body.count; step++) {
		const struct action *action = strips->body.at[step];

		if (action->loop)
			action = action->body.at[action->body.count - 1];
		if (action->target.buffer)
			allot(&allotter, action->target.buffer, step);
	}
	return allotter.count;
}
