/* Asks the runtime's own planner for shifts, as if arrays that are named alike were one buffer and
   no others were. The skew is the shift between two stages that each stand for a whole step.  */
#include "forecast.h"

#include "analysis/passes.h"
#include "runtime/schedule/shifts.h"

/* A stage in the making. */
struct stand_in {
	LIST(struct stencil_field) fields;
	LIST(struct use) uses;
};

int number_array(struct array_numbers *numbers, const struct field *field, bool across_steps)
{
	struct pool *pool = field->meaning->pool;
	const struct expr *kind = number(pool, kind_of(field)),
			  *name = across_steps && field->rotates ? NULL : field->meaning;
	struct expr *known = table_get2(&numbers->numbers, kind, name);

	if (!known) {
		known = number(pool, numbers->count++);
		table_put2(numbers->arena, &numbers->numbers, kind, name, known);
	}
	return (int)known->value;
}

static void move_offsets(struct stencil_offsets *offsets, int64_t distance)
{
	offsets->low += distance;
	offsets->high += distance;
}

/* With a LAG, the footprints are those seen from the step's point, and not from the sweep's. */
static void add_fields(struct array_numbers *numbers, struct stand_in *stand_in,
		       const struct sweep *sweep, const struct lag *lag)
{
	each (item, sweep->fields) {
		const struct field *field = *item;
		struct stencil_field described = { .flags = (field->read ? STENCIL_READ : 0) |
							    (field->written ? STENCIL_WRITTEN : 0),
						   .footprint = field->footprint };

		if (field->private_array)
			continue;
		for (int d = 0; lag && d < MAX_RANK; d++) {
			move_offsets(&described.footprint.reads[d], -lag->along[d]);
			move_offsets(&described.footprint.writes[d], -lag->along[d]);
		}
		push(numbers->arena, stand_in->fields, described);
		push(numbers->arena, stand_in->uses,
		     (struct use){ .buffer = number_array(numbers, field, lag != NULL) });
	}
}

static struct lag *lags_of(struct arena *arena, const struct phase *phase,
			   const struct stand_in *stand_ins, int count)
{
	struct stencil_nest *nests = make_many(arena, struct stencil_nest, count);
	struct stage *stages = make_many(arena, struct stage, count);
	struct shift *shifts = make_many(arena, struct shift, count);
	struct lag *lags = make_many(arena, struct lag, count);

	for (int i = 0; i < count; i++) {
		nests[i].fields = stand_ins[i].fields.at;
		nests[i].field_count = stand_ins[i].fields.count;
		stages[i] = (struct stage){ .nest = &nests[i], .uses = stand_ins[i].uses.at };
	}
	find_shifts((struct batch){ stages, stages + count }, phase->free_axes, shifts);
	for (int i = 0; i < count; i++)
		for (int d = 0; d < MAX_RANK; d++)
			lags[i].along[d] = shifts[i].lag[d];
	return lags;
}

struct forecast forecast_shifts(struct arena *arena, const struct phase *phase,
				struct sweep *const *sweeps, int count)
{
	struct array_numbers numbers = { .arena = arena };
	struct stand_in *stand_ins = make_many(arena, struct stand_in, count), steps[2] = { 0 };
	struct forecast forecast = { 0 };

	for (int i = 0; i < count; i++)
		add_fields(&numbers, &stand_ins[i], sweeps[i], NULL);
	forecast.lags = lags_of(arena, phase, stand_ins, count);
	if (!phase->repeats)
		return forecast;
	for (int i = 0; i < count; i++)
		add_fields(&numbers, &steps[0], sweeps[i], &forecast.lags[i]);
	steps[1] = steps[0];
	forecast.skew = lags_of(arena, phase, steps, COUNT(steps))[1];
	return forecast;
}
