/* Whether a helper can be copied, in place of a call or as a second entry. */
#include "plugin.h"

namespace {
const int max_helper_statements = 20000;

/* Whether CALL depends on the stack frame that it is made from. */
bool needs_own_frame(gimple *call)
{
	if (gimple_call_flags(call) & ECF_RETURNS_TWICE)
		return true;
	if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
		return false;
	switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
CASE_BUILT_IN_ALLOCA:
		return !gimple_call_alloca_for_var_p(as_a<gcall *>(call));
	case BUILT_IN_APPLY_ARGS:
	case BUILT_IN_FRAME_ADDRESS:
	case BUILT_IN_RETURN:
	case BUILT_IN_RETURN_ADDRESS:
	case BUILT_IN_SETJMP:
		return true;
	default:
		return false;
	}
}

struct body_survey {
	int statements_left;
	/* The first thing that a copy could not hold, or null. */
	const char *obstacle;
};

tree find_obstacle(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *info)
{
	auto &survey = *static_cast<body_survey *>(info->info);
	gimple *stmt = gsi_stmt(*at);
	auto *label = dyn_cast<glabel *>(stmt);

	if (is_gimple_call(stmt) && needs_own_frame(stmt))
		survey.obstacle = callee_name(as_a<gcall *>(stmt));
	else if (gimple_code(stmt) == GIMPLE_ASM)
		survey.obstacle = "asm";
	else if (label && (FORCED_LABEL(gimple_label_label(label)) ||
			   DECL_NONLOCAL(gimple_label_label(label))))
		survey.obstacle = "goto";
	*handled = survey.obstacle || (!is_gimple_debug(stmt) && --survey.statements_left < 0);
	return *handled ? error_mark_node : NULL_TREE;
}

/* A caller passes a char or a short as an int. */
bool may_receive(tree param, tree arg)
{
	return useless_type_conversion_p(TREE_TYPE(param), TREE_TYPE(arg)) ||
	       (INTEGRAL_TYPE_P(TREE_TYPE(param)) && INTEGRAL_TYPE_P(TREE_TYPE(arg)) &&
		TYPE_PRECISION(TREE_TYPE(param)) < TYPE_PRECISION(TREE_TYPE(arg)));
}

bool arguments_match(gcall *call, tree callee)
{
	unsigned count = 0;
	tree result = gimple_call_lhs(call);

	for (tree param = DECL_ARGUMENTS(callee); param; param = DECL_CHAIN(param), count++)
		if (count >= gimple_call_num_args(call) ||
		    int_size_in_bytes(TREE_TYPE(param)) < 0 ||
		    !may_receive(param, gimple_call_arg(call, count)))
			return false;
	if (count != gimple_call_num_args(call))
		return false;
	if (DECL_BY_REFERENCE(DECL_RESULT(callee)))
		return result && gimple_call_return_slot_opt_p(call) &&
		       (DECL_P(result) ||
			(TREE_CODE(result) == MEM_REF && integer_zerop(TREE_OPERAND(result, 1))));
	return !result ||
	       useless_type_conversion_p(TREE_TYPE(result), TREE_TYPE(DECL_RESULT(callee)));
}

/* What FUNCTION is, if that keeps it from being copied; or null. */
const char *kind_that_stays(tree function)
{
	return is_nested(function)				     ? "the nested function"
	       : DECL_STRUCT_FUNCTION(function)->coroutine_component ? "the coroutine"
								     : nullptr;
}

body_survey survey_body(tree function, int limit)
{
	body_survey survey = { limit, nullptr };
	walk_stmt_info info = {};

	ensure_gimple(function);
	info.info = &survey;
	walk_gimple_seq(gimple_body(function), find_obstacle, nullptr, &info);
	return survey;
}

bool has_same_options(tree callee)
{
	return !lookup_attribute("noipa", DECL_ATTRIBUTES(callee)) &&
	       DECL_FUNCTION_SPECIFIC_TARGET(callee) ==
		       DECL_FUNCTION_SPECIFIC_TARGET(current_function_decl) &&
	       DECL_FUNCTION_SPECIFIC_OPTIMIZATION(callee) ==
		       DECL_FUNCTION_SPECIFIC_OPTIMIZATION(current_function_decl);
}
} // namespace

core::refusal obstacle_to_copy(core::arena *arena, gcall *call, tree callee)
{
	const char *name = DECL_CXX_CONSTRUCTOR_P(callee) || DECL_CXX_DESTRUCTOR_P(callee)
				   ? callee_name(call)
				   : IDENTIFIER_POINTER(DECL_NAME(callee));
	auto uses = [&](const char *format, const char *what) {
		return core::refusal{ core::REFUSE_OPERATION, 0,
				      core::arena_printf(arena, format, what, name) };
	};
	core::reason reason = has_region(callee)	    ? core::REFUSE_HELPER
			      : is_replaceable(callee)	    ? core::REFUSE_WEAK
			      : !has_same_options(callee)   ? core::REFUSE_ATTRIBUTE
			      : stdarg_p(TREE_TYPE(callee)) ? core::REFUSE_VARIADIC
							    : core::NO_REASON;

	if (reason)
		return { reason, 0, name };
	if (kind_that_stays(callee))
		return uses("%s '%s'", kind_that_stays(callee));
	if (!arguments_match(call, callee))
		return uses("%s '%s'", DECL_BY_REFERENCE(DECL_RESULT(callee))
					       ? "an object that is returned by"
					       : "arguments that do not match the parameters of");

	body_survey body = survey_body(callee, max_helper_statements);

	if (body.statements_left < 0)
		return { core::REFUSE_LIMIT, 0,
			 core::arena_printf(arena, "20000 statements in the helper '%s'", name) };
	return body.obstacle ? uses("'%s' in '%s'", body.obstacle) : core::refusal{};
}

const char *obstacle_to_clone(tree function)
{
	static std::map<unsigned, const char *> known;

	for (tree param = DECL_ARGUMENTS(function); param; param = DECL_CHAIN(param))
		if (int_size_in_bytes(TREE_TYPE(param)) < 0)
			return "given a struct of variable size";
	if (DECL_STRUCT_FUNCTION(function)->can_throw_non_call_exceptions && lang_GNU_CXX())
		return "built with -fnon-call-exceptions";
	if (lookup_attribute("naked", DECL_ATTRIBUTES(function)))
		return "naked";
	if (stdarg_p(TREE_TYPE(function)))
		return "variadic";
	if (kind_that_stays(function))
		return is_nested(function) ? "nested" : "a coroutine";
	if (!known.count(DECL_UID(function))) {
		const char *used = survey_body(function, INT_MAX).obstacle;

		known[DECL_UID(function)] =
			used ? core::arena_printf(lasting_arena, "one that uses '%s'", used)
			     : nullptr;
	}
	return known[DECL_UID(function)];
}
