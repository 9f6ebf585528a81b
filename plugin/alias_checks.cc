/* In a plain build, GCC may know where a loop's pointers point: from a local struct, or from the
   caller into which it inlines the function. Our calls of the runtime can hide both. The loops as
   written then need more checks of overlap than its vectoriser allows, so the limit is raised.  */
#include "plugin.h"

namespace {
const int most_alias_checks = 64;
std::vector<tree> functions;
} // namespace

bool shares_local(const exported &function, const core::dispatch &dispatch)
{
	each (input, dispatch.inputs)
		if (input->leaf->op == core::OP_OBJECT &&
		    function.listing.objects.at[input->leaf->value].automatic)
			return true;
	return false;
}

void want_alias_checks()
{
	if (optimize >= 3 && !std::count(functions.begin(), functions.end(), current_function_decl))
		functions.push_back(current_function_decl);
}

void allow_alias_checks()
{
	for (tree function : functions) {
		push_cfun(DECL_STRUCT_FUNCTION(function));

		int usual = param_vect_max_version_for_alias_checks;

		if (!global_options_set.x_param_vect_max_version_for_alias_checks) {
			param_vect_max_version_for_alias_checks = most_alias_checks;
			DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) =
				build_optimization_node(&global_options, &global_options_set);
			param_vect_max_version_for_alias_checks = usual;
		}
		pop_cfun();
	}
}
