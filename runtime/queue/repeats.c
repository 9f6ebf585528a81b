#include "repeats.h"

#include <stdlib.h>
#include <string.h>

static struct stencil_binding *binding_in(struct repeat *repeat, const struct stencil_nest *nest,
					  bool is_regridded)
{
	return (void *)((char *)(repeat->holdings + nest->field_count) +
			is_regridded * binding_bytes_for(nest));
}

static struct repeat **pair_of(struct repeats *repeats, const struct submission *submission)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	const struct stencil_binding *binding = submission->binding;
	uint64_t hash = (uintptr_t)submission->nest + (uint64_t)binding->box.high[0];

	for (int64_t i = 0; i < submission->nest->field_count; i++)
		hash = 31 * hash + (uintptr_t)binding->views[i].base;
	return repeats->at[hash * golden / (UINT64_MAX / REPEAT_PAIRS + 1)];
}

static bool is_same_state(const struct grid *a, const struct grid *b)
{
	return a->row == b->row && a->plane == b->plane && a->has_levels == b->has_levels &&
	       a->rank == b->rank && !memcmp(a->extent, b->extent, sizeof a->extent);
}

static bool matches(struct repeat *repeat, const struct grid *grid, const struct claims *claims,
		    const struct submission *submission)
{
	const struct stencil_nest *nest = submission->nest;

	if (!repeat || repeat->source != nest)
		return false;

	const struct chart *chart = repeat->stage.chart;

	return repeat->generation == claims->generation && repeat->has_grid == (grid != NULL) &&
	       (!grid || is_same_state(grid, &repeat->earlier_grid)) &&
	       /* A folded nest may claim whole rows, which only this epoch is known to have. */
	       (!chart || !chart->stride[0] || repeat->epoch == claims->epoch) &&
	       !memcmp(binding_in(repeat, nest, false), submission->binding,
		       binding_bytes_for(nest));
}

static bool replay(struct repeat *repeat, struct claims *claims, struct submission *submission)
{
	struct submission again = *submission;

	again.nest = repeat->stage.nest;
	again.chart = repeat->stage.chart;
	again.binding = binding_in(repeat, again.nest, again.chart);
	if ((again.chart && !reserve_scratch(claims->context->cpu, again.binding->scratch_bytes)) ||
	    !renew_holdings(claims, &again, repeat->holdings))
		return false;
	if (again.chart)
		memcpy(submission->binding, again.binding, binding_bytes_for(again.nest));
	submission->nest = again.nest;
	submission->chart = again.chart;
	return true;
}

/* Keeps the key, which regrid is about to overwrite. */
static struct repeat *open_repeat(struct repeat **slot, const struct grid *grid,
				  const struct submission *submission)
{
	const struct stencil_nest *nest = submission->nest;
	struct repeat *repeat = *slot;

	if (!repeat || repeat->field_capacity < nest->field_count) {
		free(repeat);
		*slot = repeat = malloc(sizeof *repeat + 2 * binding_bytes_for(nest) +
					(size_t)nest->field_count * sizeof *repeat->holdings);
		if (!repeat)
			return NULL;
		repeat->field_capacity = nest->field_count;
	}
	repeat->source = NULL;
	repeat->has_grid = grid;
	if (grid)
		repeat->earlier_grid = *grid;
	memcpy(binding_in(repeat, nest, false), submission->binding, binding_bytes_for(nest));
	return repeat;
}

struct repeat *find_repeat(struct repeats *repeats, struct grid *grid, struct claims *claims,
			   struct submission *submission)
{
	struct repeat **pair = pair_of(repeats, submission), *repeat = pair[0];
	bool is_found = matches(repeat, grid, claims, submission);

	if (!is_found) {
		repeat = pair[1];
		pair[1] = pair[0];
		pair[0] = repeat;
		is_found = matches(repeat, grid, claims, submission);
	}
	if (!is_found || !replay(repeat, claims, submission)) {
		repeats->open = open_repeat(pair, grid, submission);
		return NULL;
	}
	if (grid)
		*grid = repeat->grid;
	return repeat;
}

struct repeat *note_repeat(struct repeats *repeats, const struct grid *grid,
			   const struct claims *claims, const struct submission *submission,
			   const struct use *uses)
{
	const struct stencil_nest *nest = submission->nest;
	const struct stencil_binding *binding = submission->binding;
	struct repeat *repeat = repeats->open;

	if (!repeat)
		return NULL;
	repeat->stage = (struct stage){ submission->region, nest, .chart = submission->chart,
					.box = binding->box, .extra_costs = binding->extra_costs };
	choose_kernel(&claims->context->cpu->trials, &repeat->stage);
	repeat->work = work_of(&repeat->stage);
	repeat->source = source_of(&repeat->stage);
	repeat->generation = claims->generation;
	repeat->epoch = claims->epoch;
	if (grid)
		repeat->grid = *grid;
	if (submission->chart)
		memcpy(binding_in(repeat, nest, true), binding, binding_bytes_for(nest));
	for (int64_t i = 0; i < nest->field_count; i++) {
		int32_t operand = uses[i].buffer;

		repeat->holdings[i] = (struct holding){
			operand < 0 ? NULL : claim_of(&claims->context->operands[operand]),
			uses[i].cell_bytes
		};
	}
	return repeat;
}

void forget_repeats(struct repeats *repeats)
{
	for (int i = 0; i < REPEAT_PAIRS; i++) {
		free(repeats->at[i][0]);
		free(repeats->at[i][1]);
	}
	*repeats = (struct repeats){ 0 };
}
