/* A region's CSL program, its descriptors, and the host routines that fill in its records. */
#include "csl.h"

#include <stddef.h>
#include <string.h>

/* We cannot measure a PE's code. These are guesses at the libraries and the stack, and at an
   operation; and the sizes of the entries in the tables of halo.csl and side.csl.  */
enum {
	LIBRARY_BYTES = 10 << 10,
	OPERATION_BYTES = 8,
	GRID_BYTES = 12,
	ARM_BYTES = 22,
	SHORT_BYTES = 2
};

static void store_value(struct builder *builder, struct expr *values, int64_t *count,
			struct expr *value)
{
	struct type word = integer_type(KIND_SIGNED, 4);

	emit_store(builder, offset_by(values, 4 * (*count)++),
		   !value			   ? zero(builder->pool, word)
		   : value->type.kind == KIND_REAL ? value
						   : convert(word, value));
}

static struct routine *build_pack(const struct wafer_nest *nest, struct layout *layout)
{
	struct builder *builder = begin_routine(layout, "pack", ROUTINE_SUPPORT);
	int64_t count = 0;

	builder->args = new_param(builder, "args");

	struct expr *tile = new_param(builder, "tile"), *values = new_param(builder, "values");

	for (int64_t d = 0; d < nest->sweep->phase->rank; d++) {
		emit(builder, (struct code){ CODE_LOAD, .local = nest->tile_low[d],
					     .address = offset_by(tile, 8 * d) });
		emit(builder, (struct code){ CODE_LOAD, .local = nest->tile_high[d],
					     .address = offset_by(tile, 8 * (MAX_RANK + d)) });
	}
	store_value(builder, values, &count, nest->fits);
	store_value(builder, values, &count, nest->ordered);
	store_value(builder, values, &count, nest->narrow);
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		store_value(builder, values, &count, nest->first_point[axis]);
		store_value(builder, values, &count, nest->end_point[axis]);
	}
	each (pass, nest->passes) {
		store_value(builder, values, &count, (*pass)->first_z);
		store_value(builder, values, &count, (*pass)->end_z);
	}
	each (scalar, nest->scalars)
		store_value(builder, values, &count, *scalar);
	return end_routine(builder);
}

/* Copies a struct whose members are all integers. */
static void set_words(struct word *at, const void *integers, int count)
{
	for (int i = 0; i < count; i++)
		memcpy(&at[i].integer, (const int64_t *)integers + i, sizeof at[i].integer);
}

static const struct datum *describe_passes(const struct wafer_nest *nest, struct module *module)
{
	struct datum *datum = new_datum(nest->plan, nest->passes.count * WORDS(stencil_csl_pass));
	struct word *at = datum->words;

	each (item, nest->passes) {
		const struct pass *pass = *item;
		struct datum *arms =
			new_datum(nest->plan, pass->arms.count * WORDS(stencil_csl_arm));

		set_words(arms->words, pass->arms.at, arms->count);
		WORD(at, stencil_csl_pass, number)->integer = pass->number;
		WORD(at, stencil_csl_pass, accumulators)->integer = pass->accumulators;
		WORD(at, stencil_csl_pass, buffers)->integer = pass->buffers;
		WORD(at, stencil_csl_pass, streams)->integer = pass->streams;
		WORD(at, stencil_csl_pass, arm_count)->integer = pass->arms.count;
		WORD(at, stencil_csl_pass, arms)->datum = add_datum(nest->plan, module, arms);
		at += WORDS(stencil_csl_pass);
	}
	return add_datum(nest->plan, module, datum);
}

static const struct datum *describe_nest(const struct wafer_nest *nest, struct layout *layout,
					 struct module *module)
{
	struct datum *datum = new_datum(nest->plan, WORDS(stencil_csl_nest));
	struct datum *seats =
		new_datum(nest->plan, nest->sweep->fields.count * WORDS(stencil_csl_seat));
	struct word *at = datum->words;
	struct routine *pack = build_pack(nest, layout);
	carried_list state = state_of(nest->sweep);

	push(nest->arena, module->routines, pack);
	set_words(seats->words, nest->seats, seats->count);
	WORD(at, stencil_csl_nest, pack)->routine = pack;
	WORD(at, stencil_csl_nest, scalar_count)->integer = nest->scalars.count;
	WORD(at, stencil_csl_nest, seats)->datum = add_datum(nest->plan, module, seats);
	WORD(at, stencil_csl_nest, pass_count)->integer = nest->passes.count;
	WORD(at, stencil_csl_nest, passes)->datum = describe_passes(nest, module);
	WORD(at, stencil_csl_nest, keeps_lines)->integer = nest->keeps_lines;
	each (carried, state)
		WORD(at, stencil_csl_nest, flag_words)->integer |=
			(int64_t)((*carried)->type.bits == 1) << (carried - state.at);
	return add_datum(nest->plan, module, datum);
}

static struct wafer_nest *map_nest(struct plan *plan, const struct nest_routines *routines,
				   int orientation)
{
	struct wafer_nest *nest = make(plan->arena, struct wafer_nest);

	*nest = (struct wafer_nest){ .plan = plan,
				     .arena = plan->arena,
				     .sweep = routines->layout->sweep };
	map_to_wafer(nest, orientation);
	return nest;
}

/* One for the region, so that its fields stay where they are: that which suits most loops. */
static int choose_orientation(struct plan *plan, nest_list nests)
{
	int best = 0, least_lost = INT32_MAX;

	for (int orientation = 0; orientation < ORIENTATIONS && least_lost; orientation++) {
		int lost = 0;

		for (int i = 0; i < plan->sweeps.count; i++)
			if (map_nest(plan, nests.at[i], orientation)->obstacle)
				lost += 1 << 2 * plan->sweeps.at[i]->nest->depth;
		if (lost < least_lost) {
			best = orientation;
			least_lost = lost;
		}
	}
	return best;
}

static const char *name_for(const struct wafer_nest *nest, bool is_fused, wafer_nest_list others)
{
	const struct listing *listing = nest->plan->region->listing;
	const char *stem = arena_printf(nest->arena, "%s_%d", is_fused ? "merged" : "nest",
					listing->line_of(nest->sweep->nest->where));
	size_t length = strlen(stem);
	int repeats = 0;

	each (other, others)
		repeats += !strncmp((*other)->name, stem, length) &&
			   strchr("_", (*other)->name[length]);
	return repeats ? arena_printf(nest->arena, "%s_%d", stem, repeats + 1) : stem;
}

/* Its members then run one by one. */
static void withdraw_fusion(const struct wafer_nest *fused, nest_list nests)
{
	const struct fusion *fusion = fused->sweep->fusion;
	struct nest_routines **members = nests.at + (fusion->members - fused->plan->sweeps.at);

	remark(fused->plan->region->log, REMARK_DECISION, fused->sweep->nest->where,
	       "on the wafer the merged nest is not used: %s", fused->obstacle);
	members[0]->fused[true] = NULL;
	for (int i = 1; i < fusion->member_count; i++)
		members[i]->is_later_member[true] = false;
}

static wafer_nest_list map_all(struct plan *plan, nest_list nests, struct module *module)
{
	const struct region *region = plan->region;
	int orientation = choose_orientation(plan, nests), passes = 0;
	wafer_nest_list mapped = { 0 };

	each (routines, nests) {
		struct wafer_nest *nest = map_nest(plan, *routines, orientation);
		bool is_fused = routines - nests.at >= plan->sweeps.count;

		if (is_fused && !is_constant(nest->ordered, 1))
			obstruct(nest, 0, "its stores might depend on each other");
		if (nest->obstacle && is_fused)
			withdraw_fusion(nest, nests);
		else if (nest->obstacle)
			remark(region->log, region->options->strict ? REMARK_ERROR : REMARK_WARNING,
			       nest->where, "this loop runs on the CPU, not the wafer: %s",
			       nest->obstacle);
		if (nest->obstacle)
			continue;
		finish_passes(nest);
		nest->name = name_for(nest, is_fused, mapped);
		each (pass, nest->passes)
			(*pass)->number = passes++;
		explain_wafer_nest(nest);
		(*routines)->on_device = describe_nest(nest, (*routines)->layout, module);
		push(plan->arena, mapped, nest);
	}
	return mapped;
}

static int64_t operations_in(struct arena *arena, action_list body)
{
	return (int64_t)count_uses(arena, body).count + actions_in(arena, body).count;
}

static int64_t reserved_bytes(struct arena *arena, wafer_nest_list nests)
{
	struct halo_sizes sizes = measure_halos(nests);
	int64_t bytes = LIBRARY_BYTES + GRID_BYTES * sizes.grids +
			STENCIL_CSL_SIDES *
				(ARM_BYTES * sizes.arms +
				 SHORT_BYTES * (sizes.longest + sizes.grids * (sizes.widest + 1)));

	each (nest, nests)
		each (pass, (*nest)->passes)
			bytes += OPERATION_BYTES *
				 (operations_in(arena, (*pass)->chunk) +
				  operations_in(arena, (*pass)->done) + (*pass)->arms.count);
	return bytes;
}

static int64_t largest_narrow(wafer_nest_list nests)
{
	int64_t least = INT16_MAX;

	each (nest, nests)
		least = (*nest)->largest_narrow < least ? (*nest)->largest_narrow : least;
	return least;
}

static bool is_inexact(const struct plan *plan, wafer_nest_list nests)
{
	bool found = plan->region->contracts || plan->region->fast_math;

	each (nest, nests) {
		carried_list state = state_of((*nest)->sweep);

		each (carried, state)
			found |= (*carried)->approximate;
		each (pass, (*nest)->passes)
			found |= (*pass)->regrouped;
	}
	return found;
}

static void dump_files(struct plan *plan, wafer_nest_list nests)
{
	struct region *region = plan->region;
	const char *slash = strrchr(region->file, '/');
	const char *prefix = arena_printf(plan->arena, "%s.%d.", slash ? slash + 1 : region->file,
					  region->listing->line_of(region->where));

	for (int file = 0; file < STENCIL_CSL_FILES; file++) {
		FILE *out = open_dump(region, csl_file_names[file]);

		if (!out)
			return;
		fputs(file_text(plan, nests, file, prefix), out);
		fclose(out);
	}
}

const struct datum *lower_to_csl(struct plan *plan, nest_list nests, struct module *module)
{
	wafer_nest_list mapped = map_all(plan, nests, module);

	if (!mapped.count)
		return NULL;

	struct datum *datum = new_datum(plan, WORDS(stencil_csl_region));
	struct word *names = WORD(datum->words, stencil_csl_region, names);
	struct word *texts = WORD(datum->words, stencil_csl_region, texts);

	for (int file = 0; file < STENCIL_CSL_FILES; file++) {
		names[file].text = csl_file_names[file];
		texts[file].text = file_text(plan, mapped, file, "");
	}
	WORD(datum->words, stencil_csl_region, chunks)->integer = plan->region->clauses.chunks;
	set_words(WORD(datum->words, stencil_csl_region, farthest), measure_halos(mapped).farthest,
		  STENCIL_CSL_SIDES);
	WORD(datum->words, stencil_csl_region, largest_narrow)->integer = largest_narrow(mapped);
	WORD(datum->words, stencil_csl_region, reserved_bytes)->integer =
		reserved_bytes(plan->arena, mapped);
	WORD(datum->words, stencil_csl_region, inexact)->integer = is_inexact(plan, mapped);
	dump_files(plan, mapped);
	return add_datum(plan, module, datum);
}
