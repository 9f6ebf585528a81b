/* Finds the helpers: the functions of this file that a call runs. */
#include "plugin.h"

void ensure_gimple(tree function)
{
	if (first_nested_function(cgraph_node::get_create(function)))
		lower_nested_functions(function);
	if (!gimple_has_body_p(function))
		gimplify_function_tree(function);
}

bool is_nested(tree function)
{
	return DECL_CONTEXT(function) && TREE_CODE(DECL_CONTEXT(function)) == FUNCTION_DECL;
}

bool is_library(tree function)
{
	return DECL_IN_SYSTEM_HEADER(function);
}

/* Two variants of a constructor may share one body; so does a local alias. */
tree definition_of(tree function)
{
	cgraph_node *node = cgraph_node::get(function);

	if (node && (node->cpp_implicit_alias ||
		     (node->alias && node->analyzed && !TREE_PUBLIC(function) && !node->weakref)))
		node = node->ultimate_alias_target();
	if (node && (node->alias || node->thunk))
		return NULL_TREE;
	function = node ? node->decl : function;
	return DECL_STRUCT_FUNCTION(function) &&
			       (DECL_SAVED_TREE(function) || gimple_has_body_p(function))
		       ? function
		       : NULL_TREE;
}

namespace {
/* An object that has been moved from has nothing to free, so this is seldom reached. */
bool frees_memory(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	return callee && DECL_IS_OPERATOR_DELETE_P(callee);
}

/* A vector's constructor and the library's own helpers may allocate. Its push_back would be long.
 */
bool may_allocate(tree function)
{
	const char *name = IDENTIFIER_POINTER(DECL_NAME(function));

	if (!is_library(function))
		return false;
	if (DECL_CXX_CONSTRUCTOR_P(function))
		return is_vector_of_numbers(DECL_CONTEXT(function)) ||
		       id_equal(TYPE_IDENTIFIER(DECL_CONTEXT(function)), "_Vector_base");
	return !strcmp(name, "allocate") || !strcmp(name, "_M_allocate") ||
	       !strcmp(name, "_M_create_storage") || startswith(name, "_M_range_initialize") ||
	       !strcmp(name, "make_unique");
}

/* The library's helpers that have been found to. */
std::set<unsigned> allocating_helpers;

bool allocates(gcall *call)
{
	tree callee = gimple_call_fndecl(call), helper = helper_of(call);

	return helper ? allocating_helpers.count(DECL_UID(helper))
		      : callee && DECL_IS_REPLACEABLE_OPERATOR_NEW_P(callee);
}

/* The library's loops over elements catch an exception only to clean up. */
bool handles_exception(gcall *call)
{
	return gimple_call_builtin_p(call, BUILT_IN_EH_POINTER) ||
	       !strcmp(callee_name(call), "__cxa_begin_catch") ||
	       !strcmp(callee_name(call), "__cxa_end_catch");
}

/* In a time loop a vector mostly has its size or its room already, and these then call nothing. */
bool sets_size(tree function)
{
	tree name = DECL_NAME(function);

	return TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE &&
	       (id_equal(name, "resize") || id_equal(name, "push_back") ||
		id_equal(name, "emplace_back") || id_equal(name, "assign") ||
		id_equal(name, "_M_fill_assign")) &&
	       is_vector_of_numbers(DECL_CONTEXT(function));
}

/* A std::function calls through two pointers, whose targets are then guessed. */
bool passes_call_on(tree function)
{
	tree owner = DECL_CONTEXT(function);

	return is_library(function) &&
	       (id_equal(DECL_NAME(function), "__invoke_impl") ||
		(id_equal(DECL_NAME(function), "operator()") && TYPE_P(owner) &&
		 TYPE_IDENTIFIER(owner) && id_equal(TYPE_IDENTIFIER(owner), "function")));
}

bool copies_bytes(gcall *call)
{
	return gimple_call_builtin_p(call, BUILT_IN_MEMCPY) ||
	       gimple_call_builtin_p(call, BUILT_IN_MEMMOVE) ||
	       gimple_call_builtin_p(call, BUILT_IN_MEMSET);
}

tree find_outside_call(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *info)
{
	auto *call = dyn_cast<gcall *>(gsi_stmt(*at));

	tree function = static_cast<tree>(info->info);

	if (call && helper_of(call) && sets_size(helper_of(call))) {
		*handled = true;
		return error_mark_node;
	}
	if (call && allocates(call)) {
		if (is_library(function))
			allocating_helpers.insert(DECL_UID(function));
		*handled = !may_allocate(function);
		return *handled ? error_mark_node : NULL_TREE;
	}
	*handled = call && !gimple_call_internal_p(call) && !gimple_call_noreturn_p(call) &&
		   !helper_of(call) && !frees_memory(call) &&
		   (gimple_call_fndecl(call) || !passes_call_on(function)) &&
		   !(is_virtual_call(call) && !is_library(function)) &&
		   !(is_library(function) && (copies_bytes(call) || handles_exception(call))) &&
		   !(gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
		     (gimple_call_flags(call) & ECF_CONST ||
		      SCALAR_FLOAT_TYPE_P(gimple_call_return_type(call))));
	return *handled ? error_mark_node : NULL_TREE;
}
} // namespace

/* As operator[], std::max and std::swap are. Copies of the others would only bloat the host. */
bool is_self_contained(tree function)
{
	static std::map<unsigned, bool> known;
	walk_stmt_info info = {};

	/* A recursive function meets this first answer. */
	if (known.emplace(DECL_UID(function), false).second) {
		ensure_gimple(function);
		info.info = function;
		walk_gimple_seq(gimple_body(function), find_outside_call, nullptr, &info);
		known[DECL_UID(function)] = !info.callback_result;
	}
	return known[DECL_UID(function)];
}

/* A recursive call counts as one statement. */
call_tree call_tree_of(tree function)
{
	static std::map<unsigned, call_tree> known;

	struct tally {
		call_tree sum;
		std::set<tree> labels;
	} found = {};
	walk_stmt_info info = {};

	auto count = [](gimple_stmt_iterator *at, bool *, walk_stmt_info *walk) {
		auto &so_far = *static_cast<tally *>(walk->info);
		gimple *stmt = gsi_stmt(*at);
		auto *call = dyn_cast<gcall *>(stmt);
		auto *test = dyn_cast<gcond *>(stmt);
		tree helper = call ? helper_of(call) : NULL_TREE;
		call_tree inner = helper ? call_tree_of(helper) : call_tree{};

		if (auto *label = dyn_cast<glabel *>(stmt))
			so_far.labels.insert(gimple_label_label(label));
		so_far.sum.statements = std::min<int64_t>(
			INT_MAX, so_far.sum.statements + inner.statements + !is_gimple_debug(stmt));
		so_far.sum.has_loop |=
			inner.has_loop || gimple_code(stmt) == GIMPLE_OMP_FOR ||
			(test && so_far.labels.count(gimple_cond_true_label(test))) ||
			(gimple_code(stmt) == GIMPLE_GOTO &&
			 so_far.labels.count(gimple_goto_dest(stmt)));
		return NULL_TREE;
	};

	if (known.emplace(DECL_UID(function), call_tree{}).second) {
		ensure_gimple(function);
		info.info = &found;
		walk_gimple_seq(gimple_body(function), count, nullptr, &info);
		known[DECL_UID(function)] = found.sum;
	}
	return known[DECL_UID(function)];
}

bool is_function_invoker(tree function)
{
	return is_library(function) && id_equal(DECL_NAME(function), "_M_invoke") &&
	       definition_of(function) == function;
}

bool is_own_function(tree function)
{
	return function && !is_library(function) && definition_of(function) == function;
}

tree helper_of(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	callee = callee ? definition_of(callee) : NULL_TREE;
	if (!callee || !is_library(callee))
		return callee;
	if (gimple_call_noreturn_p(call))
		return NULL_TREE;
	return lang_GNU_CXX() && !fndecl_built_in_p(callee) &&
			       (sets_size(callee) || is_self_contained(callee))
		       ? callee
		       : NULL_TREE;
}

tree sure_helper_of(gcall *call)
{
	tree helper = helper_of(call);

	return helper && !may_be_interposed(gimple_call_fndecl(call)) ? helper : NULL_TREE;
}

/* GCC expects to analyse each function that has GIMPLE and is still mentioned. It would pass over a
   constructor that only its alias mentions, so the alias gets a reference, which GCC later drops.
   Without optimisation it also passes over an extern inline function, whose body it never needs. */
void settle_helpers()
{
	cgraph_node *node, *current = cgraph_node::get(current_function_decl);
	ipa_ref *alias;

	FOR_EACH_DEFINED_FUNCTION(node)
	{
		if (node == current || node->analyzed || !gimple_has_body_p(node->decl))
			continue;
		if (node->iterate_direct_aliases(0, alias))
			current->create_reference(alias->referring, IPA_REF_ADDR);
		else if (DECL_EXTERNAL(node->decl) && !opt_for_fn(node->decl, optimize) &&
			 !lookup_attribute("always_inline", DECL_ATTRIBUTES(node->decl)))
			node->release_body(true);
	}
}
