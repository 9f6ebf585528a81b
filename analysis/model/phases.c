/* Lays the nests of one host loop, or of one stretch outside all, on a common grid: a phase.

       for (t...) {
	   for (i...) for (j...) v[i][j] = f(u[i-1][j], u[i+1][j]);     axes i and j
	   for (j...) v[0][j] = v[1][j];                                at i = 0
	   for (i...) for (j...) u[i][j] = v[j][i];                     alone, on its own loops
       }

   A nest that would cost the others their outermost free axis keeps its loops as its axes. Which
   stages share tiles, and with what shifts, is planned at run time from the real buffers.  */
#include "meaning.h"
#include "model.h"
#include "analysis/passes.h"

#include <string.h>

typedef LIST(struct sweep *) sweep_list;

int64_t kind_of(const struct field *field)
{
	return (field->stride[field->rank - 1]->value * 64 + field->tables) * 8 + field->rank;
}

bool seem_same_array(const struct field *a, const struct field *b)
{
	return a->meaning == b->meaning && kind_of(a) == kind_of(b);
}

bool may_rotate_into(const struct field *a, const struct field *b)
{
	return (a->meaning == b->meaning || (a->rotates && b->rotates)) && kind_of(a) == kind_of(b);
}

bool is_called(struct expr *meaning, const struct path *name)
{
	struct expr *root = root_of(poly_of(meaning));

	return root && !strcmp(name->text, expr_text(root) + (root->op == OP_OBJECT && root->name));
}

/* A pointer that rotates names one array at the pragma, and another when the region ends. */
static bool is_temporary(const struct region *region, struct expr *meaning)
{
	each (name, region->clauses.temporaries)
		if (!meaning->varies && is_called(meaning, name))
			return true;
	return false;
}

static void name_fields(struct plan *plan, struct sweep *sweep)
{
	each (item, sweep->fields) {
		struct field *field = *item;

		field->meaning =
			simplify_address(meaning_of(plan->meanings, sweep->nest, field->base));
		field->temporary = is_temporary(plan->region, field->meaning);
		field->rotates = field->meaning->varies && sweep->nest->time_loop >= 0;
		field->is_updated = false;
	}
}

static int grid_rank(sweep_list sweeps)
{
	int rank = 0, depth = 0;

	each (sweep, sweeps) {
		const struct access *anchor = anchor_of(*sweep, 0);
		int its_depth = (*sweep)->band_depth;

		each (field, (*sweep)->fields)
			if ((*field)->written && !(*field)->private_array && anchor &&
			    (its_depth > depth || (its_depth == depth && (*field)->rank > rank))) {
				depth = its_depth;
				rank = (*field)->rank;
			}
	}
	return depth ? rank : 0;
}

static struct phase *new_phase(struct plan *plan, int rank, bool in_time_loop)
{
	const struct clauses *clauses = &plan->region->clauses;
	struct phase *phase = make(plan->arena, struct phase);

	phase->rank = rank;
	phase->tile_steps = in_time_loop ? clauses->tile[0] : 0;
	for (int d = 0; d < rank; d++)
		phase->tile[d] = clauses->tile[d + in_time_loop];
	return phase;
}

static void give_own_phase(struct plan *plan, struct sweep *sweep)
{
	place_alone(plan, sweep);
	sweep->phase = new_phase(plan, sweep->axis_count, sweep->nest->time_loop >= 0);
	sweep->phase->free_axes = sweep->free_axes;
	push(plan->arena, sweep->phase->sweeps, sweep);
}

/* A base that changes from step to step, by a swap or by t % k, may next be any other such base of
   its kind.  */
static void mark_written(struct plan *plan, struct phase *phase, const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->written && !(*field)->private_array)
			table_put2(plan->arena, &phase->written,
				   number(plan->pool, kind_of(*field)),
				   (*field)->rotates ? NULL : (*field)->meaning, phase);
}

static void find_updated(struct plan *plan, const struct phase *phase, struct sweep *sweep)
{
	each (field, sweep->fields)
		(*field)->is_updated =
			!(*field)->private_array &&
			table_get2(&phase->written, number(plan->pool, kind_of(*field)),
				   (*field)->rotates ? NULL : (*field)->meaning);
}

bool is_strip(const struct sweep *sweep, const struct field *field)
{
	each (access, sweep->accesses)
		if ((*access)->field == field && !(*access)->stmt->when->varies)
			return false;
	return field->written;
}

/* The axes on which SWEEP may share tiles with the other nests of its phase. A GPU's stream leaves
 * strips in memory. */
static unsigned shareable_axes(const struct plan *plan, const struct sweep *sweep)
{
	bool streams = plan->region->clauses.target == TARGET_ON_CUDA;
	unsigned axes = sweep->free_axes, pinned = 0;

	/* A border's own arrays lie where it does. */
	for (int d = 0; d < sweep->axis_count && sweep->parts.count == 1; d++)
		pinned |= (unsigned)!sweep->axis[d].loop << d;
	each (field, sweep->fields)
		if ((*field)->is_updated && !(streams && is_strip(sweep, *field)))
			axes &= (*field)->footprint.bounded_axes |
				(*field)->footprint.uniform_axes |
				((*field)->rank < sweep->axis_count ? pinned : 0);
	return axes;
}

static bool try_to_join(const struct plan *plan, struct phase *phase, struct sweep *sweep,
			bool first)
{
	unsigned axes = shareable_axes(plan, sweep), innermost = 1U << (phase->rank - 1);
	bool writes_grid = false;

	each (field, sweep->fields)
		writes_grid |= (*field)->written && (*field)->rank == phase->rank;
	if (first ? !(axes & ~innermost) && !(axes && phase->rank == 1)
		  : !(axes & phase->free_axes & -phase->free_axes))
		return false;
	if (!sweep->nest->outermost && (first || !writes_grid))
		return false;
	phase->free_axes = first ? axes : phase->free_axes & axes;
	return true;
}

/* A lone store shares tiles only with loops that write its array. */
static bool is_grid_point(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->written && !(*field)->private_array && !(*field)->is_updated)
			return false;
	return true;
}

static void share_tiles(struct plan *plan, sweep_list sweeps, struct phase *phase)
{
	bool first = true;

	each (sweep, sweeps) {
		(*sweep)->phase = !(*sweep)->ranks[0] && place_on_grid(plan, *sweep, phase->rank)
					  ? phase
					  : NULL;
		if ((*sweep)->phase && (*sweep)->nest->outermost)
			mark_written(plan, phase, *sweep);
	}
	each (sweep, sweeps)
		find_updated(plan, phase, *sweep);
	/* The deepest nests do most of the work, so they choose first. */
	for (int depth = MAX_LOOP_DEPTH; depth >= 0; depth--)
		each (item, sweeps) {
			struct sweep *sweep = *item;

			if (sweep->nest->depth != depth || !sweep->phase)
				continue;
			if (is_grid_point(sweep) && try_to_join(plan, phase, sweep, first))
				first = false;
			else
				sweep->phase = NULL;
		}
	each (sweep, sweeps)
		if ((*sweep)->phase)
			push(plan->arena, phase->sweeps, *sweep);
}

static void form_phase(struct plan *plan, sweep_list sweeps)
{
	const struct options *options = plan->region->options;
	bool in_time_loop = sweeps.at[0]->nest->time_loop >= 0;
	struct phase *phase = new_phase(plan, grid_rank(sweeps), in_time_loop);

	phase->is_on_grid = true;
	phase->repeats = in_time_loop && !options->no_time_tile;
	each (sweep, sweeps) {
		name_fields(plan, *sweep);
		(*sweep)->phase = NULL;
	}
	if (phase->rank && !(options->no_fuse && sweeps.count > 1))
		share_tiles(plan, sweeps, phase);
	if (phase->sweeps.count > !phase->repeats)
		push(plan->arena, plan->phases, phase);
	each (sweep, sweeps)
		if (!(*sweep)->phase || phase->sweeps.count <= !phase->repeats) {
			give_own_phase(plan, *sweep);
			push(plan->arena, plan->phases, (*sweep)->phase);
		}
}

void form_phases(struct plan *plan)
{
	plan->phases.count = 0;
	for (int begin = 0, end = 0; begin < plan->sweeps.count; begin = end) {
		struct sweep **sweeps = plan->sweeps.at;

		while (end < plan->sweeps.count &&
		       sweeps[end]->nest->time_loop == sweeps[begin]->nest->time_loop)
			end++;
		form_phase(plan, (sweep_list){ sweeps + begin, end - begin, 0 });
	}
}

/* Whether the fused nest can take its members' place in their tiles. */
static bool fits_phase(struct plan *plan, const struct fusion *fusion, const struct phase *phase)
{
	struct sweep *sweep = fusion->sweep;

	for (int i = 0; i < fusion->member_count; i++)
		if (fusion->members[i]->phase != phase)
			return false;
	find_updated(plan, phase, sweep);
	return place_on_grid(plan, sweep, phase->rank) &&
	       !(phase->free_axes & ~shareable_axes(plan, sweep));
}

void place_device_fusion(struct plan *plan, struct fusion *fusion)
{
	give_own_phase(plan, fusion->sweep);
	push(plan->arena, plan->device_fusions, fusion);
}

bool place_fusion(struct plan *plan, struct fusion *fusion)
{
	struct phase *phase = fusion->members[0]->phase;

	if ((phase->repeats || phase->sweeps.count > fusion->member_count) &&
	    fits_phase(plan, fusion, phase)) {
		fusion->sweep->phase = phase;
	} else if (phase->repeats) {
		return false;
	} else {
		give_own_phase(plan, fusion->sweep);
	}
	for (int i = 0; i < fusion->member_count; i++)
		fusion->members[i]->fusion = fusion;
	push(plan->arena, plan->fusions, fusion);
	return true;
}

void drop_lone_points(struct plan *plan)
{
	each (sweep, plan->sweeps)
		if (!(*sweep)->nest->outermost && (*sweep)->phase->sweeps.count == 1)
			reject_sweep(plan, *sweep);
}
