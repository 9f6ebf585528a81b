/* From a region to a module: the core's one entry point. */
#include "builder.h"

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

	for (int isa = 0; isa < STENCIL_ISAS; isa++) {
		/* Wider vectors are of use only to a nest that has some. */
		if (isa == STENCIL_PORTABLE || (isas >> isa & 1 && nest->vectorised))
			nest->kernel[isa] = build_kernel(nest->layout, isa, &nest->vectorised);
		add_routine(plan, module, nest->kernel[isa]);
	}
	add_routine(plan, module, nest->merge = build_merge(nest->layout));
	add_routine(plan, module, nest->finish = build_finish(nest->layout));
	add_routine(plan, module, nest->bind = build_bind(nest->layout));
}

/* Before the members, NESTS, are lowered, so that they keep a word for each value that it needs. */
static void lower_fusion(const struct fusion *fusion, struct nest_routines *nests, unsigned isas,
			 struct module *module)
{
	struct plan *plan = nests->layout->plan;
	struct nest_routines *fused = make(plan->arena, struct nest_routines);

	fused->layout = layout_for(plan, fusion->sweep, "fused");
	each (link, fusion->links) {
		linked_word(nests[link->member].layout, link);
		word_for(fused->layout, link->input);
	}
	lower_nest(fused, isas, module);
	nests->fused = fused;
}

static struct dispatch dispatch_for(struct plan *plan, const struct layout *layout)
{
	const struct nest *nest = layout->sweep->nest;
	const struct instr *instrs = plan->region->listing->instrs.at;
	struct dispatch dispatch = { .first_site = instrs[nest->begin].site,
				     .last_site = instrs[nest->end - 1].site,
				     .word_count = layout->word_count,
				     .where = nest->where,
				     .collective = nest->collective };

	each (value, layout->values)
		if (value->leaf->op == OP_VARIABLE || value->leaf->op == OP_OBJECT)
			push(plan->arena, dispatch.inputs, *value);
	for (int i = 0; i < nest->live_outs.count; i++)
		if (nest->live_outs.at[i].place->op == OP_VARIABLE)
			push(plan->arena, dispatch.outputs,
			     (struct transfer){ nest->live_outs.at[i].place,
						(int)layout->results.at[i].word });
	return dispatch;
}

static struct routine *registration(struct plan *plan, enum routine_role role, const char *callee)
{
	struct routine *routine = make(plan->arena, struct routine);
	struct code *code = make(plan->arena, struct code);

	*routine = (struct routine){ .name = callee, .where = plan->region->where, .role = role };
	*code = (struct code){ CODE_CALL, routine->where, .callee = callee };
	push(plan->arena, code->args, leaf(plan->pool, OP_OBJECT, pointer_type, -1, "region"));
	push(plan->arena, routine->body, code);
	return routine;
}

struct module *compile_region(struct region *region, unsigned isas)
{
	struct plan *plan = plan_region(region);

	if (!plan)
		return NULL;

	struct module *module = make(plan->arena, struct module);
	struct nest_routines *nests =
		make_many(plan->arena, struct nest_routines, plan->sweeps.count);

	for (int i = 0; i < plan->sweeps.count; i++)
		nests[i].layout = layout_for(plan, plan->sweeps.at[i], "stencil");
	each (fusion, plan->fusions)
		lower_fusion(*fusion, nests + ((*fusion)->members - plan->sweeps.at), isas, module);
	for (int i = 0; i < plan->sweeps.count; i++) {
		lower_nest(&nests[i], isas, module);
		push(plan->arena, module->dispatches, dispatch_for(plan, nests[i].layout));
	}
	describe_region(plan, nests, module);
	add_routine(plan, module, registration(plan, ROUTINE_CONSTRUCTOR, "stencil_register"));
	add_routine(plan, module, registration(plan, ROUTINE_DESTRUCTOR, "stencil_unregister"));

	FILE *out = open_dump(region, "07-kernels");

	if (out) {
		each (routine, module->routines)
			print_routine(out, *routine);
		fclose(out);
	}
	free_plan(plan);
	return module;
}
