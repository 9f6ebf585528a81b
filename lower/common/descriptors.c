/* The plan as the constant descriptors of stencil_descriptors.h. */
#include "builder.h"
#include "ir/offer.h"

#include <stddef.h>

/* What a point costs more for each loop inside it that the grid does not show. */
enum { CALL_COST = 100, MAX_COST = 1 << 24 };

struct describer {
	struct plan *plan;
	struct module *module;
	struct table phases;
};

struct datum *new_datum(struct plan *plan, int words)
{
	struct datum *datum = make(plan->arena, struct datum);

	*datum = (struct datum){ make_many(plan->arena, struct word, words), words };
	return datum;
}

const struct datum *add_datum(struct plan *plan, struct module *module, struct datum *datum)
{
	return datum->count ? *push(plan->arena, module->data, datum) : NULL;
}

static const struct datum *add(struct describer *describer, struct datum *datum)
{
	return add_datum(describer->plan, describer->module, datum);
}

static void set_integers(struct word *words, const int64_t *values)
{
	for (int d = 0; d < MAX_RANK; d++)
		words[d].integer = values[d];
}

static void set_footprint(struct word *words, const struct stencil_footprint *footprint)
{
	WORD(words, stencil_footprint, bounded_axes)->integer = footprint->bounded_axes;
	WORD(words, stencil_footprint, seam_axes)->integer = footprint->seam_axes;
	WORD(words, stencil_footprint, uniform_axes)->integer = footprint->uniform_axes;
	WORD(words, stencil_footprint, last_axes)->integer = footprint->last_axes;
	for (int d = 0; d < MAX_RANK; d++) {
		struct word *reads = WORD(words, stencil_footprint, reads[d]),
			    *writes = WORD(words, stencil_footprint, writes[d]),
			    *track = WORD(words, stencil_footprint, tracks[d]);

		WORD(track, stencil_track, subscript)->integer = footprint->tracks[d].subscript;
		WORD(track, stencil_track, spacing)->integer = footprint->tracks[d].spacing;
		WORD(track, stencil_track, density)->integer = footprint->tracks[d].density;
		WORD(reads, stencil_offsets, low)->integer = footprint->reads[d].low;
		WORD(reads, stencil_offsets, high)->integer = footprint->reads[d].high;
		WORD(writes, stencil_offsets, low)->integer = footprint->writes[d].low;
		WORD(writes, stencil_offsets, high)->integer = footprint->writes[d].high;
	}
}

struct stencil_member describe_scalar(struct type type)
{
	/* The x87 format has padding after its ten bytes. */
	return (struct stencil_member){ .bytes = type.bits == 80 ? 10 : type.bytes,
					.scalar = type.kind == KIND_REAL     ? STENCIL_REAL
						  : type.kind == KIND_SIGNED ? STENCIL_SIGNED
									     : STENCIL_UNSIGNED };
}

static const struct datum *describe_members(struct describer *describer, const struct field *field,
					    int64_t *element_bytes)
{
	struct datum *datum =
		new_datum(describer->plan, field->members.count * WORDS(stencil_member));
	struct word *at = datum->words;

	each (member, field->members) {
		WORD(at, stencil_member, offset)->integer = member->offset;
		WORD(at, stencil_member, bytes)->integer = describe_scalar(member->type).bytes;
		WORD(at, stencil_member, scalar)->integer = describe_scalar(member->type).scalar;
		if (member->offset + member->type.bytes > *element_bytes)
			*element_bytes = member->offset + member->type.bytes;
		at += WORDS(stencil_member);
	}
	return add(describer, datum);
}

static const struct datum *describe_fields(struct describer *describer, struct layout *layout)
{
	struct datum *datum =
		new_datum(describer->plan, layout->sweep->fields.count * WORDS(stencil_field));
	struct word *at = datum->words;

	each (item, layout->sweep->fields) {
		const struct field *field = *item;

		WORD(at, stencil_field, name)->text = field->name;
		WORD(at, stencil_field, flags)->integer =
			(field->written ? STENCIL_WRITTEN : 0) |
			(field->private_array && !field->outlives ? STENCIL_PRIVATE : 0) |
			(field->speculative ? STENCIL_SPECULATIVE : 0) |
			(field->temporary ? STENCIL_TEMPORARY : 0) |
			(field->outlives ? STENCIL_OUTLIVES : 0) |
			(field->read ? STENCIL_READ : 0) | (field->has_ghosts ? STENCIL_HALO : 0) |
			(field->is_untracked ? STENCIL_UNTRACKED : 0);
		set_footprint(WORD(at, stencil_field, footprint), &field->footprint);
		WORD(at, stencil_field, twins)->integer = twins_of(layout->sweep, field);
		WORD(at, stencil_field, rank)->integer = field->rank;
		WORD(at, stencil_field, tables)->integer = field->tables;
		WORD(at, stencil_field, base_word)->integer =
			word_for(layout, table_get(&layout->base_of, field));
		WORD(at, stencil_field, member_count)->integer = field->members.count;
		WORD(at, stencil_field, members)->datum = describe_members(
			describer, field, &WORD(at, stencil_field, element_bytes)->integer);
		at += WORDS(stencil_field);
	}
	return add(describer, datum);
}

static const struct datum *describe_results(struct describer *describer,
					    const struct layout *layout)
{
	struct datum *datum =
		new_datum(describer->plan, layout->results.count * WORDS(stencil_result));
	struct word *at = datum->words;

	each (result, layout->results) {
		WORD(at, stencil_result, name)->text = result->name;
		WORD(at, stencil_result, word)->integer = result->word;
		WORD(at, stencil_result, bytes)->integer = result->bytes;
		WORD(at, stencil_result, scalar)->integer = result->scalar;
		WORD(at, stencil_result, address_word)->integer = result->address_word;
		WORD(at, stencil_result, old_word)->integer = result->old_word;
		WORD(at, stencil_result, approximate)->integer = result->approximate;
		WORD(at, stencil_result, is_check)->integer = layout->sweep->nest->is_check;
		WORD(at, stencil_result, needs_state)->integer = result->needs_state;
		WORD(at, stencil_result, future_word)->integer = result->future_word;
		WORD(at, stencil_result, trend)->integer = result->trend;
		WORD(at, stencil_result, raised)->integer = result->raised;
		at += WORDS(stencil_result);
	}
	return add(describer, datum);
}

static const struct datum *describe_phase(struct describer *describer, const struct phase *phase)
{
	struct datum *datum = table_get(&describer->phases, phase);

	if (datum)
		return datum;
	datum = new_datum(describer->plan, WORDS(stencil_phase));
	WORD(datum->words, stencil_phase, rank)->integer = phase->rank;
	WORD(datum->words, stencil_phase, free_axes)->integer =
		phase->free_axes & ~phase->summed_axes;
	WORD(datum->words, stencil_phase, summed_axes)->integer = phase->summed_axes;
	set_integers(WORD(datum->words, stencil_phase, grid.ranks), phase->grid.ranks);
	set_integers(WORD(datum->words, stencil_phase, grid.follows), phase->grid.follows);
	WORD(datum->words, stencil_phase, repeats)->integer = phase->repeats;
	WORD(datum->words, stencil_phase, tile_steps)->integer =
		describer->plan->region->options->no_time_tile ? 1 : phase->tile_steps;
	set_integers(WORD(datum->words, stencil_phase, tile), phase->tile);
	table_put(describer->plan->arena, &describer->phases, phase, datum);
	return add(describer, datum);
}

static int64_t cost_of(struct plan *plan, const struct sweep *sweep)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	int64_t cost = sweep->accesses.count;
	int hidden = sweep->is_perimeter ? __builtin_popcount(sponge_axes(sweep, sweep->axis_count))
					 : sweep->nest->depth;

	each (stmt, statements)
		collect_usual((*stmt)->value, &seen, &nodes);
	each (node, nodes)
		if ((*node)->varies && (*node)->arg[0])
			cost += (*node)->op == OP_CALL ? CALL_COST : 1;
	for (int d = 0; d < sweep->phase->rank; d++)
		/* The grid shows the points of a strip, though the loop only counts strips. */
		if (sweep->axis[d].loop)
			hidden -= 1 + (sweep->axis[d].loop->step >= STENCIL_HIDDEN_TRIPS);
	while (hidden-- > 0 && cost < MAX_COST)
		cost *= STENCIL_HIDDEN_TRIPS;
	return cost;
}

/* A perimeter has as many points as the faces across its first axes; a sponge, across its own. */
static int64_t gap_axes_of(const struct sweep *sweep)
{
	int64_t axes = 0;

	if (sweep->is_perimeter)
		return ((INT64_C(1) << (sweep->axis_count - sweep->nest->depth)) - 1) |
		       sponge_axes(sweep, sweep->axis_count);
	for (int d = 0; d < sweep->axis_count && sweep->parts.count > 1; d++)
		axes |= (int64_t)(sweep->parts.at->coordinate[d] != NULL) << d;
	return axes;
}

static enum stencil_rounding rounding_of(struct plan *plan, const struct nest_routines *nest)
{
	const struct sweep *sweep = nest->layout->sweep;
	const struct region *region = plan->region;
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	bool has_reals = false, has_sums = false;

	each (stmt, statements)
		collect_stmt(*stmt, &seen, &nodes);
	each (live_out, sweep->nest->live_outs)
		collect(live_out->value, &seen, &nodes);
	each (node, nodes) {
		bool is_real = (*node)->type.kind == KIND_REAL;

		has_reals |= is_real;
		has_sums |= is_real && ((*node)->op == OP_ADD || (*node)->op == OP_SUB);
	}
	if ((has_reals && region->fast_math) ||
	    (has_sums && region->contracts && region->clauses.target != TARGET_ON_CPU))
		return STENCIL_ANY_ROUNDING;
	if (nest->is_inexact_on_device)
		return STENCIL_DEVICE_ROUNDING;
	return has_sums && region->contraction != CONTRACT_NONE ? STENCIL_OWN_ROUNDING
								: STENCIL_SAME_ROUNDING;
}

/* A nest that starts a team as written costs more than any dispatch. */
static int64_t least_work(const struct region *region, const struct nest *nest)
{
	enum { AGAINST_SCALARS = 400, AGAINST_VECTORS = 30000 };

	if (nest->threaded && !nest->collective)
		return 0;
	return region->vectorises ? AGAINST_VECTORS : AGAINST_SCALARS;
}

static const struct datum *describe_imports(struct describer *describer, offer_list offers)
{
	struct datum *all = new_datum(describer->plan, offers.count * WORDS(stencil_import));
	struct word *at = all->words;

	each (offer, offers) {
		number_list variables = recorded_objects(describer->plan->arena, *offer, false),
			    functions = recorded_objects(describer->plan->arena, *offer, true);
		struct datum *addresses =
			new_datum(describer->plan, variables.count + functions.count);
		struct word *address = addresses->words;

		each (number, variables)
			(address++)->handle = (*offer)->handles[*number];
		each (number, functions)
			(address++)->handle = (*offer)->handles[*number];
		WORD(at, stencil_import, variable_count)->integer = variables.count;
		WORD(at, stencil_import, name)->text = (*offer)->self.name;
		WORD(at, stencil_import, record)->handle = (*offer)->record;
		WORD(at, stencil_import, addresses)->datum = add(describer, addresses);
		WORD(at, stencil_import, count)->integer = addresses->count;
		at += WORDS(stencil_import);
	}
	return add(describer, all);
}

static void describe_nest(struct describer *describer, struct word *at,
			  const struct nest_routines *nest)
{
	struct layout *layout = nest->layout;
	const struct sweep *sweep = layout->sweep;
	offer_list offers = offers_in(describer->plan->region, sweep->nest);

	WORD(at, stencil_nest, file)->text =
		describer->plan->region->listing->file_of(sweep->nest->where);
	WORD(at, stencil_nest, line)->integer =
		describer->plan->region->listing->line_of(sweep->nest->where);
	if (sweep->nest->avoided_call)
		WORD(at, stencil_nest, avoided_call)->text = sweep->nest->avoided_call->subject;
	WORD(at, stencil_nest, has_checks)->integer = sweep->nest->has_checks;
	WORD(at, stencil_nest, import_count)->integer = offers.count;
	WORD(at, stencil_nest, imports)->datum = describe_imports(describer, offers);
	WORD(at, stencil_nest, phase)->datum = describe_phase(describer, sweep->phase);
	WORD(at, stencil_nest, parallel_axes)->integer = sweep->free_axes;
	WORD(at, stencil_nest, runs_in_slabs)->integer = runs_in_slabs(sweep);
	WORD(at, stencil_nest, seam_axes)->integer = sweep->seam_axes;
	WORD(at, stencil_nest, collective)->integer = sweep->nest->collective;
	WORD(at, stencil_nest, cost)->integer = cost_of(describer->plan, sweep);
	WORD(at, stencil_nest, least_work)->integer =
		least_work(describer->plan->region, sweep->nest);
	WORD(at, stencil_nest, lane_bytes)->integer = nest->lane_bytes;
	WORD(at, stencil_nest, has_vector_core)->integer = sweep->has_vector_core;
	WORD(at, stencil_nest, has_scattered_lanes)->integer = sweep->has_scattered_lanes;
	WORD(at, stencil_nest, allocates)->integer = sweep->nest->allocates;
	WORD(at, stencil_nest, line_lanes)->integer = sweep->line_lanes;
	WORD(at, stencil_nest, line_axes)->integer = sweep->line_axes;
	WORD(at, stencil_nest, has_wavefront)->integer = sweep->has_wavefront;
	WORD(at, stencil_nest, gap_axes)->integer = gap_axes_of(sweep);
	WORD(at, stencil_nest, has_reciprocals)->integer = sweep->has_reciprocals;
	WORD(at, stencil_nest, may_speculate)->integer = sweep->may_speculate;
	WORD(at, stencil_nest, word_count)->integer = layout->word_count;
	WORD(at, stencil_nest, state_words)->integer = layout->state_words;
	WORD(at, stencil_nest, kernel_words)->integer = nest->kernel_words;
	WORD(at, stencil_nest, bind)->routine = nest->bind;
	for (int isa = 0; isa < STENCIL_ISAS; isa++) {
		WORD(at, stencil_nest, kernel)[isa].routine = nest->kernel[isa];
		WORD(at, stencil_nest, player)[isa].routine = nest->player[isa];
	}
	WORD(at, stencil_nest, tape_bytes)->integer = sweep->tape ? sweep->tape->bytes : 0;
	WORD(at, stencil_nest, merge)->routine = nest->merge;
	WORD(at, stencil_nest, finish)->routine = nest->finish;
	WORD(at, stencil_nest, magnify)->routine = nest->magnify;
	WORD(at, stencil_nest, defers_results)->integer =
		layout->state_words && defers_results(sweep->nest);
	WORD(at, stencil_nest, field_count)->integer = sweep->fields.count;
	WORD(at, stencil_nest, fields)->datum = describe_fields(describer, layout);
	WORD(at, stencil_nest, result_count)->integer = layout->results.count;
	WORD(at, stencil_nest, results)->datum = describe_results(describer, layout);
	WORD(at, stencil_nest, cell_count)->integer = sweep->nest->cell_reads.count;
	WORD(at, stencil_nest, survey)->routine = nest->survey;
	WORD(at, stencil_nest, reach_count)->integer = nest->reach_count;
	WORD(at, stencil_nest, ordered)->integer = sweep->ordered;
	WORD(at, stencil_nest, keeps_exceptions)->integer = sweep->nest->keeps_exceptions;
	WORD(at, stencil_nest, rounding)->integer = rounding_of(describer->plan, nest);
	WORD(at, stencil_nest, may_scatter)->integer = may_scatter(sweep);
	WORD(at, stencil_nest, has_fences)->integer = sweep->nest->has_fences;
	WORD(at, stencil_nest, ghosts)->integer = sweep->ghosts;
	WORD(at, stencil_nest, on_device)->datum = nest->on_device;
}

static int64_t field_based_at(struct layout *layout, int64_t word)
{
	for (int i = 0; i < layout->sweep->fields.count; i++)
		if (word_for(layout, table_get(&layout->base_of, layout->sweep->fields.at[i])) ==
		    word)
			return i;
	return -1;
}

static int linked_field(const struct nest_routines *members, const struct fusion_link *link)
{
	struct layout *layout = members[link->member].layout;

	return field_based_at(layout, linked_word(layout, link));
}

/* Returns the place of the next. */
static struct word *describe_link(struct word *at, const struct nest_routines *members,
				  struct layout *fused, const struct fusion_link *link)
{
	WORD(at, stencil_link, member)->integer = link->member;
	WORD(at, stencil_link, from)->integer = linked_word(members[link->member].layout, link);
	WORD(at, stencil_link, to)->integer = word_for(fused, link->input);
	WORD(at, stencil_link, bytes)->integer = link->input->type.bytes;
	WORD(at, stencil_link, flags)->integer = link->flags;
	WORD(at, stencil_link, field)->integer = linked_field(members, link);
	return at + WORDS(stencil_link);
}

/* MEMBERS is where the fusion's members begin among the region's nests. */
static const struct datum *describe_fusion(struct describer *describer,
					   const struct nest_routines *members,
					   const struct nest_routines *fused)
{
	struct layout *layout = fused->layout;
	const struct fusion *fusion = layout->sweep->fusion;
	struct datum *datum = new_datum(describer->plan, WORDS(stencil_fusion));
	struct datum *nest = new_datum(describer->plan, WORDS(stencil_nest));
	struct datum *links = new_datum(describer->plan, fusion->links.count * WORDS(stencil_link));
	struct word *at = links->words;
	struct table bases = { 0 };

	each (link, fusion->links)
		if (linked_field(members, link) >= 0)
			table_put(describer->plan->arena, &bases, link->input, link->input);
	each (link, fusion->links)
		if (table_get(&bases, link->input))
			at = describe_link(at, members, layout, link);
	WORD(datum->words, stencil_fusion, base_count)->integer =
		(at - links->words) / WORDS(stencil_link);
	each (link, fusion->links)
		if (!table_get(&bases, link->input))
			at = describe_link(at, members, layout, link);
	describe_nest(describer, nest->words, fused);
	WORD(datum->words, stencil_fusion, nest)->datum = add(describer, nest);
	WORD(datum->words, stencil_fusion, member_count)->integer = fusion->member_count;
	WORD(datum->words, stencil_fusion, link_count)->integer = fusion->links.count;
	WORD(datum->words, stencil_fusion, links)->datum = add(describer, links);
	return add(describer, datum);
}

enum stencil_ranks ranks_of(const struct region *region)
{
	return region->clauses.halos.count  ? STENCIL_HALOS
	       : region->clauses.distribute ? STENCIL_DISTRIBUTED
					    : STENCIL_ONE_RANK;
}

static const char *nowait_text(const struct region *region)
{
	name_list names = { 0 };

	each (name, region->clauses.nowaits)
		push(region->pool->arena, names, name->text);
	return names.count ? joined_names(region->pool->arena, names) : NULL;
}

void describe_region(struct plan *plan, const struct nest_routines *nests,
		     const struct datum *on_device, struct module *module)
{
	const struct region *region = plan->region;
	struct describer describer = { .plan = plan, .module = module };
	struct datum *all = new_datum(plan, plan->sweeps.count * WORDS(stencil_nest));
	struct datum *datum = new_datum(plan, WORDS(stencil_region));
	struct word *at = all->words;

	for (int i = 0; i < plan->sweeps.count; i++, at += WORDS(stencil_nest)) {
		describe_nest(&describer, at, &nests[i]);
		for (int k = 0; k < 2; k++) {
			if (nests[i].fused[k])
				WORD(at, stencil_nest, fusion)
			[k].datum = describe_fusion(&describer, &nests[i], nests[i].fused[k]);
			WORD(at, stencil_nest, is_later_member)
			[k].integer = nests[i].is_later_member[k];
		}
	}
	at = datum->words;
	WORD(at, stencil_region, abi)->integer = STENCIL_ABI;
	WORD(at, stencil_region, id)->integer = region->id;
	WORD(at, stencil_region, file)->text = region->file;
	WORD(at, stencil_region, line)->integer = region->listing->line_of(region->where);
	WORD(at, stencil_region, team)->integer = region->outer_team   ? STENCIL_OUTER_TEAM
						  : region->inner_team ? STENCIL_INNER_TEAM
								       : STENCIL_NO_TEAM;
	WORD(at, stencil_region, nest_count)->integer = plan->sweeps.count;
	WORD(at, stencil_region, nests)->datum = add(&describer, all);
	WORD(at, stencil_region, target)->integer = region->clauses.target - TARGET_ON_CPU;
	WORD(at, stencil_region, on_device)->datum = on_device;
	WORD(at, stencil_region, ranks)->integer = ranks_of(region);
	WORD(at, stencil_region, measure_block)->routine = module->measure_block;
	WORD(at, stencil_region, is_routine)->integer = region->clauses.is_routine;
	WORD(at, stencil_region, nowait)->text = nowait_text(region);
	WORD(at, stencil_region, fast_math)->integer = region->fast_math;
	WORD(at, stencil_region, wide_baseline)->integer =
		region->wide_baseline && !module->is_crowded;
	add(&describer, datum);
}
