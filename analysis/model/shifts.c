/* The shifts that let a phase's nests, and its steps, run in one tile; and the windows they leave.

   If point X of an earlier nest and point Y of a later one touch one element, and either writes it,
   then X - Y is at most the later footprint's high offset minus the earlier one's low. Moving the
   later nest's tile edges down by that much keeps X in the same tile as Y, or in an earlier one.
   That is the lag; the lead is its mirror image. Running extremes for each field make this linear
   in the number of nests.  */
#include "analysis/passes.h"

#define NEVER (INT64_MIN / 4)

/* The greatest shift minus trailing offset, among the nests that have read or written a field. */
struct front {
	int64_t reads, writes;
};

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static int64_t ahead(struct stencil_offsets offsets, bool lag)
{
	return lag ? offsets.high : -offsets.low;
}

static int64_t behind(struct stencil_offsets offsets, bool lag)
{
	return lag ? offsets.low : -offsets.high;
}

/* The least shift that honours the flow, anti and output dependences on FIELD from FRONT. */
static int64_t shift_after(struct front front, const struct field *field, int axis, bool lag)
{
	int64_t shift =
		field->read ? front.writes + ahead(field->footprint.reads[axis], lag) : NEVER;

	if (field->written)
		shift = larger(shift, larger(front.reads, front.writes) +
					      ahead(field->footprint.writes[axis], lag));
	return shift;
}

static void advance(struct front *front, const struct field *field, int axis, bool lag,
		    int64_t shift)
{
	if (field->read)
		front->reads =
			larger(front->reads, shift - behind(field->footprint.reads[axis], lag));
	if (field->written)
		front->writes =
			larger(front->writes, shift - behind(field->footprint.writes[axis], lag));
}

static int field_numbers(const struct phase *phase)
{
	int64_t count = 0;

	each (sweep, phase->sweeps)
		each (field, (*sweep)->fields)
			count = larger(count, 1 + larger((*field)->id, (*field)->group));
	return (int)count;
}

static int64_t *shift_of(struct sweep *sweep, int axis, bool lag)
{
	return &(lag ? sweep->shift.lag : sweep->shift.lead)[axis];
}

/* The least shift that puts SWEEP after all that FRONTS have seen of its ids, or groups. */
static int64_t least_shift(const struct sweep *sweep, const struct front *fronts, bool by_group,
			   int axis, bool lag)
{
	int64_t shift = NEVER;

	each (field, sweep->fields)
		if (!(*field)->private_array)
			shift = larger(
				shift,
				shift_after(fronts[by_group ? (*field)->group : (*field)->id],
					    *field, axis, lag));
	return shift;
}

/* A fused nest follows what its members follow, and precedes what they precede. */
static struct sweep *fused_in_place_of(const struct sweep *sweep, bool as_last)
{
	const struct fusion *fusion = sweep->fusion;

	if (!fusion || fusion->sweep->phase != sweep->phase ||
	    fusion->members[as_last ? fusion->member_count - 1 : 0] != sweep)
		return NULL;
	return fusion->sweep;
}

static void shift_along(struct plan *plan, struct phase *phase, int axis, bool lag)
{
	int count = field_numbers(phase);
	struct front *by_id = make_many(plan->arena, struct front, 2 * count),
		     *by_group = by_id + count;
	LIST(struct sweep *) placed = { 0 };
	int64_t *per_step = &(lag ? phase->per_step.lag : phase->per_step.lead)[axis];

	for (int i = 0; i < 2 * count; i++)
		by_id[i] = (struct front){ NEVER, NEVER };
	each (sweep, phase->sweeps) {
		struct sweep *starting[] = { *sweep, fused_in_place_of(*sweep, false) };
		struct sweep *ending[] = { *sweep, fused_in_place_of(*sweep, true) };

		for (int i = 0; i < COUNT(starting) && starting[i]; i++)
			*shift_of(starting[i], axis, lag) =
				larger(least_shift(starting[i], by_id, false, axis, lag), 0);
		for (int i = 0; i < COUNT(ending) && ending[i]; i++) {
			int64_t shift = *shift_of(ending[i], axis, lag);

			each (field, ending[i]->fields)
				if (!(*field)->private_array) {
					advance(&by_id[(*field)->id], *field, axis, lag, shift);
					advance(&by_group[(*field)->group], *field, axis, lag,
						shift);
				}
			push(plan->arena, placed, ending[i]);
		}
	}
	*per_step = 0;
	each (sweep, placed)
		if (phase->repeats)
			*per_step =
				larger(*per_step, least_shift(*sweep, by_group, true, axis, lag) -
							  *shift_of(*sweep, axis, lag));
}

static void widen_window(struct offsets *layers, struct stencil_offsets touched, int64_t lag)
{
	layers->low =
		layers->bounded ? -larger(-layers->low, lag - touched.low) : touched.low - lag;
	layers->high =
		layers->bounded ? larger(layers->high, touched.high - lag) : touched.high - lag;
	layers->bounded = true;
}

static void find_windows(struct plan *plan, struct phase *phase)
{
	struct window *windows = make_many(plan->arena, struct window, field_numbers(phase));

	phase->windows.count = 0;
	each (sweep, phase->sweeps)
		each (item, (*sweep)->fields)
			for (int axis = 0; axis < phase->rank; axis++) {
				const struct field *field = *item;
				struct window *window = &windows[field->id];

				if (!phase->written[field->group] ||
				    !(field->footprint.bounded_axes >> axis & 1))
					continue;
				if (field->read)
					widen_window(&window->layers[axis],
						     field->footprint.reads[axis],
						     (*sweep)->shift.lag[axis]);
				if (field->written)
					widen_window(&window->layers[axis],
						     field->footprint.writes[axis],
						     (*sweep)->shift.lag[axis]);
				if (window->layers[axis].bounded && !window->field)
					window->field = field;
			}
	for (int id = 0, count = field_numbers(phase); id < count; id++)
		if (windows[id].field)
			push(plan->arena, phase->windows, windows[id]);
}

static int64_t radius_of(struct stencil_offsets offsets)
{
	return larger(offsets.high, -offsets.low);
}

static void note_seam(struct phase *phase, const struct sweep *sweep, int axis)
{
	each (field, sweep->fields) {
		if (!phase->written[(*field)->group])
			continue;
		phase->seam_axes |= (*field)->footprint.seam_axes & 1 << axis;
		phase->margin[axis] = larger(phase->margin[axis],
					     larger(radius_of((*field)->footprint.reads[axis]),
						    radius_of((*field)->footprint.writes[axis])));
	}
}

void choose_shifts(struct plan *plan, struct phase *phase)
{
	for (int axis = 0; axis < phase->rank; axis++)
		if (phase->free_axes >> axis & 1) {
			shift_along(plan, phase, axis, true);
			shift_along(plan, phase, axis, false);
			each (sweep, phase->sweeps) {
				note_seam(phase, *sweep, axis);
				if (fused_in_place_of(*sweep, false))
					note_seam(phase, (*sweep)->fusion->sweep, axis);
			}
		}
	find_windows(plan, phase);
}
