/* From a region to a module: the core's one entry point. */
#include "lower/common/builder.h"
#include "sizes.h"

/* The most nests of a routine that is not crowded. */
enum { CROWD = 32 };

static void add_routine(struct plan *plan, struct module *module, struct routine *routine)
{
	if (routine)
		push(plan->arena, module->routines, routine);
}

static struct layout *layout_for(struct plan *plan, struct sweep *sweep, const char *kind)
{
	const struct listing *listing = plan->region->listing;

	return new_layout(plan, sweep,
			  arena_printf(plan->arena, "%s.%s%d", listing->function, kind,
				       listing->line_of(sweep->nest->where)));
}

static void lower_nest(struct nest_routines *nest, unsigned isas, struct module *module)
{
	struct plan *plan = nest->layout->plan;

	bool is_x86 = isas >> STENCIL_AVX512 & 1;

	/* `routines` compiles many nests that never run, so these get only the user's own vectors.
	 */
	if (calls_for_each_cell(plan->region, nest->layout->sweep) ||
	    (plan->region->is_quiet && plan->region->excludes_widest))
		isas &= ~(1U << STENCIL_AVX512);
	else if (plan->region->is_quiet && plan->region->widest_baseline)
		isas &= ~(1U << STENCIL_AVX2);
	for (int isa = 0; isa < STENCIL_ISAS; isa++) {
		/* Wider vectors are of use only to a nest that has some. */
		if (isa == STENCIL_PORTABLE || (isas >> isa & 1 && nest->lane_bytes))
			nest->kernel[isa] = build_kernel(nest->layout, isa, &nest->lane_bytes);
		add_routine(plan, module, nest->kernel[isa]);
		if (nest->layout->sweep->tape && (isa == STENCIL_PORTABLE || isas >> isa & 1))
			add_routine(plan, module,
				    nest->player[isa] = build_player(nest->layout, isa));
	}
	nest->kernel[STENCIL_PORTABLE]->is_spare = module->is_crowded && nest->lane_bytes;
	if (nest->lane_bytes && nest->layout->sweep->has_vector_core &&
	    !nest->layout->sweep->nest->keeps_exceptions)
		nest->layout->sweep->lanes = (isas >> STENCIL_AVX512 & 1 ? 64
					      : is_x86			 ? 32
									 : 16) /
					     nest->lane_bytes;
	nest->kernel_words = nest->layout->word_count;
	/* The region that calls a routine may be distributed. */
	if (plan->region->clauses.target != TARGET_ON_CPU || ranks_of(plan->region) ||
	    plan->region->clauses.is_routine || may_scatter(nest->layout->sweep))
		add_routine(plan, module,
			    nest->survey = build_survey(nest->layout, &nest->reach_count));
	add_routine(plan, module, nest->merge = build_merge(nest->layout));
	add_routine(plan, module, nest->finish = build_finish(nest->layout));
	add_routine(plan, module, nest->magnify = build_magnify(nest->layout));
	add_routine(plan, module, nest->bind = build_bind(nest->layout));
	nest->bind->is_spare = module->is_crowded;
	if (nest->magnify)
		nest->magnify->is_spare = plan->region->is_quiet;
}

/* Before its members are lowered, so that they keep a word for each value that it needs. */
static struct nest_routines *link_fusion(struct plan *plan, const struct fusion *fusion,
					 struct nest_routines *nests, bool on_device)
{
	struct nest_routines *members = nests + (fusion->members - plan->sweeps.at);
	struct nest_routines *fused = members->fused[on_device] =
		make(plan->arena, struct nest_routines);

	fused->layout = layout_for(plan, fusion->sweep, "fused");
	each (link, fusion->links) {
		linked_word(members[link->member].layout, link);
		word_for(fused->layout, link->input);
	}
	for (int i = 1; i < fusion->member_count; i++)
		members[i].is_later_member[on_device] = true;
	return fused;
}

static const struct datum *lower_to_device(struct plan *plan, struct nest_routines *nests,
					   struct module *module)
{
	nest_list all = { 0 };
	const struct datum *descriptor = NULL;

	for (int i = 0; i < plan->sweeps.count; i++)
		push(plan->arena, all, &nests[i]);
	each (fusion, plan->device_fusions) {
		struct nest_routines *fused = link_fusion(plan, *fusion, nests, true);

		push(plan->arena, all, fused);
	}
	if (plan->region->clauses.target == TARGET_ON_CUDA)
		descriptor = lower_to_cuda(plan, all, module);
	if (plan->region->clauses.target == TARGET_ON_CSL)
		descriptor = lower_to_csl(plan, all, module);
	/* Their CPU kernels only serve when the device fails. */
	each (nest, all)
		if (nest - all.at >= plan->sweeps.count)
			lower_nest(*nest, 0, module);
	return descriptor;
}

static struct dispatch dispatch_for(struct plan *plan, const struct layout *layout)
{
	const struct nest *nest = layout->sweep->nest;
	const struct instr *instrs = plan->region->listing->instrs.at;
	struct dispatch dispatch = { .first_site = instrs[nest->begin].site,
				     .last_site = instrs[nest->end - 1].site,
				     .word_count = layout->word_count,
				     .where = nest->where,
				     .collective = nest->collective,
				     .is_check = nest->is_check,
				     .points = points_for_host(plan, layout->sweep) };

	each (value, layout->values)
		if (value->leaf->op == OP_VARIABLE || value->leaf->op == OP_OBJECT ||
		    table_get(&layout->local_cells, value->leaf))
			push(plan->arena, dispatch.inputs, *value);
	each (input, dispatch.inputs)
		if (sharing_of(plan->region, nest, input->leaf) == PRIVATE_VALUE)
			push(plan->arena, dispatch.private_values, *input);
		else if (sharing_of(plan->region, nest, input->leaf) == PRIVATE_CONTENTS)
			push(plan->arena, dispatch.private_objects, *input);
	for (int i = 0; i < nest->live_outs.count; i++)
		if (nest->live_outs.at[i].place->op == OP_VARIABLE)
			push(plan->arena, dispatch.outputs,
			     (struct transfer){ nest->live_outs.at[i].place,
						(int)layout->results.at[i].word });
	for (int i = 0; i < nest->live_outs.count; i++)
		if (nest->live_outs.at[i].is_promised)
			push(plan->arena, dispatch.futures,
			     (struct transfer){ nest->live_outs.at[i].place,
						(int)layout->results.at[i].future_word });
	return dispatch;
}

struct routine *registration(const struct region *region, enum routine_role role,
			     const char *callee)
{
	struct arena *arena = region->pool->arena;
	struct routine *routine = make(arena, struct routine);
	struct code *code = make(arena, struct code);

	*routine = (struct routine){ .name = callee, .where = region->where, .role = role };
	*code = (struct code){ CODE_CALL, routine->where, .callee = callee };
	push(arena, code->args, leaf(region->pool, OP_OBJECT, pointer_type, -1, "region"));
	push(arena, routine->body, code);
	return routine;
}

struct module *start_ranks_only(const struct region *region)
{
	struct arena *arena = region->pool->arena;
	struct module *module = make(arena, struct module);
	struct datum *datum = make(arena, struct datum);
	struct routine *start =
		registration(region, ROUTINE_FIRST_CONSTRUCTOR, "stencil_mpi_register");

	*datum = (struct datum){ make_many(arena, struct word, WORDS(stencil_region)),
				 WORDS(stencil_region) };
	WORD(datum->words, stencil_region, abi)->integer = STENCIL_ABI;
	WORD(datum->words, stencil_region, file)->text = region->file;
	WORD(datum->words, stencil_region, line)->integer = region->listing->line_of(region->where);
	WORD(datum->words, stencil_region, ranks)->integer = STENCIL_DISTRIBUTED;
	push(arena, module->data, datum);
	push(arena, module->routines, start);
	return module;
}

struct module *compile_region(struct region *region, unsigned isas)
{
	struct plan *plan = plan_region(region);

	if (!plan)
		return NULL;
	each (note, region->log->remarks)
		if (note->severity == REMARK_ERROR) {
			free_plan(plan);
			return NULL;
		}

	struct module *module = make(plan->arena, struct module);
	struct nest_routines *nests =
		make_many(plan->arena, struct nest_routines, plan->sweeps.count);

	/* Where inexact arithmetic is allowed, the bits may depend on how GCC optimises. */
	module->is_crowded = plan->is_crowded =
		isas && region->is_quiet && plan->sweeps.count > CROWD &&
		region->contraction == CONTRACT_NONE && !region->fast_math;
	for (int i = 0; i < plan->sweeps.count; i++)
		nests[i].layout = layout_for(plan, plan->sweeps.at[i], "stencil");
	each (fusion, plan->fusions)
		lower_nest(link_fusion(plan, *fusion, nests, false), isas, module);

	const struct datum *on_device =
		!plan->sweeps.count ? NULL : lower_to_device(plan, nests, module);

	for (int i = 0; i < plan->sweeps.count; i++) {
		lower_nest(&nests[i], isas, module);
		push(plan->arena, module->dispatches, dispatch_for(plan, nests[i].layout));
	}
	if (region->clauses.halos.count)
		add_routine(plan, module,
			    module->measure_block = build_measure_block(
				    layout_for(plan, plan->sweeps.at[0], "halo"), &module->entry));
	describe_region(plan, nests, on_device, module);
	add_routine(plan, module,
		    registration(region,
				 region->clauses.distribute ? ROUTINE_FIRST_CONSTRUCTOR
							    : ROUTINE_CONSTRUCTOR,
				 ranks_of(region) ? "stencil_mpi_register" : "stencil_register"));
	add_routine(plan, module, registration(region, ROUTINE_DESTRUCTOR, "stencil_unregister"));

	FILE *out = open_dump(region, "07-kernels.txt");

	if (out) {
		each (routine, module->routines)
			print_routine(out, *routine);
		fclose(out);
	}
	free_plan(plan);
	return module;
}
