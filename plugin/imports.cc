/* Chooses the calls of other files that nests import. A function is first compiled with none, then
   with those that blocked a loop, and then without each one that no nest has taken.  */
#include "plugin.h"

namespace {
const core::instr &instr_at(const exported &function, int at)
{
	return function.listing.instrs.at[at];
}

bool add_imports(const exported &function, const core::region &region, import_choices &choices)
{
	bool is_changed = false;

	each (at, region.blocking_calls) {
		const core::instr &call = instr_at(function, *at);
		const site &place = function.sites[call.site];

		if (call.linkage ? find_offer(call.linkage) != nullptr
				 : !guessed_targets(as_a<gcall *>(place.stmt)).empty())
			choices.calls.insert(place.key);
		else if (call.linkage && would_be_offered(*call.linkage))
			choices.refusals[place.key] = { core::REFUSE_NOT_OFFERED, call.where,
							call.linkage->name };
		else
			continue;
		is_changed = true;
	}
	for (tree object : function.objects)
		if (is_changed && object && VAR_P(object) && TREE_PUBLIC(object))
			choices.variables.emplace(symbol_of(object), object);
	return is_changed;
}

/* An object of another file that has no public name, and which NEST needs; or null. */
const core::expr *unreachable_input(const exported &function, const core::module *module,
				    const core::nest &nest)
{
	for (int i = 0; module && i < module->dispatches.count; i++)
		each (input, module->dispatches.at[i].inputs)
			if (module->dispatches.at[i].first_site ==
				    instr_at(function, nest.begin).site &&
			    input->leaf->op == core::OP_OBJECT &&
			    !function.objects[input->leaf->value])
				return input->leaf;
	return nullptr;
}

bool drop_imports(const exported &function, const core::region &region, const core::module *module,
		  import_choices &choices)
{
	size_t count = choices.calls.size();

	each (import, function.listing.imports) {
		const core::instr &first = instr_at(function, import->begin);
		int key = function.sites[import->site].key;
		core::refusal refusal = import->refusal;
		bool is_dropped = import->is_stray;

		each (nest, region.nests)
			if ((*nest)->begin <= import->begin && import->end <= (*nest)->end &&
			    unreachable_input(function, module, **nest)) {
				is_dropped = true;
				refusal = {
					core::REFUSE_OPERATION, first.where,
					"a string, a function or a thread's variable of another file"
				};
			}
		if (is_dropped && choices.calls.erase(key))
			choices.refusals[key] = refusal;
	}
	return choices.calls.size() < count;
}
} // namespace

bool may_be_imported(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	return callee && TREE_PUBLIC(callee) && !definition_of(callee) && !DECL_WEAK(callee) &&
	       kind_of_callee(call) >= core::CALLS_USER && !stdarg_p(TREE_TYPE(callee)) &&
	       !(gimple_call_flags(call) & (ECF_NORETURN | ECF_RETURNS_TWICE)) &&
	       !gimple_call_chain(call) && !keeps_flags() && !keeps_errno() &&
	       has_plain_options(current_function_decl);
}

bool revise_imports(const exported &function, const core::region &region,
		    const core::module *module, import_choices &choices)
{
	return function.imports.is_revised ? drop_imports(function, region, module, choices)
					   : add_imports(function, region, choices);
}
