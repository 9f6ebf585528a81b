/* Copies of the user's helper functions, made to stand in place of a call. GCC's inliner runs too
   late for us: after OpenMP has been outlined, and not at all under -O0.  */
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
const int max_helper_statements = 20000;

/* An object that has been moved from has nothing to free, so this is seldom reached. */
bool frees_memory(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	return callee && DECL_IS_OPERATOR_DELETE_P(callee);
}

tree find_outside_call(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *)
{
	auto *call = dyn_cast<gcall *>(gsi_stmt(*at));

	*handled = call && !gimple_call_internal_p(call) && !gimple_call_noreturn_p(call) &&
		   !helper_of(call) && !frees_memory(call) &&
		   !(gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
		     (gimple_call_flags(call) & ECF_CONST ||
		      SCALAR_FLOAT_TYPE_P(gimple_call_return_type(call))));
	return *handled ? error_mark_node : NULL_TREE;
}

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
		return result && DECL_P(result) && gimple_call_return_slot_opt_p(call);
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

struct copier {
	copy_body_data map = {};
	hash_map<tree, tree> decls;
	/* Variables of the copy's outermost scope. */
	tree variables = NULL_TREE;
	/* In place of a call: where a `return` leaves its value, and where it goes. */
	tree result = NULL_TREE, end = NULL_TREE;

	explicit copier(tree original);
	gimple_seq copy_body();

	tree declare(tree variable)
	{
		DECL_CONTEXT(variable) = current_function_decl;
		DECL_SEEN_IN_BIND_EXPR_P(variable) = 1;
		DECL_CHAIN(variable) = variables;
		variables = variable;
		return variable;
	}

	tree remap(tree decl);
};

/* The copies get no debug information, as the helper itself already has it. */
tree copy_decl(tree decl, copy_body_data *map)
{
	tree copy = VAR_P(decl) || TREE_CODE(decl) == LABEL_DECL || TREE_CODE(decl) == TYPE_DECL
			    ? copy_decl_no_change(decl, map)
			    : copy_decl_to_var(decl, map);

	DECL_ABSTRACT_ORIGIN(copy) = NULL_TREE;
	DECL_IGNORED_P(copy) = 1;
	return copy;
}

tree copy_operand(tree *node, int *descend, void *data)
{
	auto *self = static_cast<copier *>(static_cast<walk_stmt_info *>(data)->info);
	tree old = *node;

	if (TREE_CODE(old) == SSA_NAME || DECL_P(old) || TYPE_P(old)) {
		*descend = 0;
		*node = TYPE_P(old) ? remap_type(old, &self->map) : self->remap(old);
	} else if (EXPR_P(old) || TREE_CODE(old) == CONSTRUCTOR) {
		*node = copy_node(old);
		if (TREE_TYPE(old))
			TREE_TYPE(*node) = remap_type(TREE_TYPE(old), &self->map);
		if (TREE_CODE(old) == MEM_REF)
			TREE_OPERAND(*node, 1) = fold_convert(
				remap_type(TREE_TYPE(TREE_OPERAND(old, 1)), &self->map),
				TREE_OPERAND(old, 1));
	} else if (TREE_CODE(old) == INTEGER_CST && POINTER_TYPE_P(TREE_TYPE(old))) {
		*node = fold_convert(remap_type(TREE_TYPE(old), &self->map), old);
	}
	return NULL_TREE;
}

tree copier::remap(tree decl)
{
	if (tree *known = decls.get(decl))
		return *known;
	if (TREE_CODE(decl) == SSA_NAME) {
		tree variable = declare(create_tmp_var_raw(remap_type(TREE_TYPE(decl), &map)));

		decls.put(decl, variable);
		return variable;
	}
	return auto_var_in_fn_p(decl, map.src_fn) ? remap_decl(decl, &map) : decl;
}

void copy_scope(copier *self, gbind *bind, walk_stmt_info *info)
{
	tree variables = NULL_TREE;

	for (tree old = gimple_bind_vars(bind); old; old = DECL_CHAIN(old)) {
		if (!VAR_P(old) || !auto_var_in_fn_p(old, self->map.src_fn))
			continue;

		tree variable = self->remap(old);

		if (DECL_HAS_VALUE_EXPR_P(old)) {
			tree value = unshare_expr(DECL_VALUE_EXPR(old));

			walk_tree(&value, copy_operand, info, nullptr);
			SET_DECL_VALUE_EXPR(variable, value);
		}
		DECL_CHAIN(variable) = variables;
		variables = variable;
	}
	gimple_bind_set_vars(bind, nreverse(variables));
	/* Outlining an OpenMP construct needs a block for it. */
	if (gimple_bind_block(bind)) {
		gimple_bind_set_block(bind, make_node(BLOCK));
		BLOCK_VARS(gimple_bind_block(bind)) = gimple_bind_vars(bind);
		TREE_USED(gimple_bind_block(bind)) = 1;
	}
}

tree copy_stmt(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *info)
{
	auto *self = static_cast<copier *>(info->info);
	gimple *stmt = gsi_stmt(*at);

	if (auto *bind = dyn_cast<gbind *>(stmt)) {
		copy_scope(self, bind, info);
	} else if (is_gimple_debug(stmt) || gimple_code(stmt) == GIMPLE_PREDICT) {
		gsi_replace(at, gimple_build_nop(), false);
		*handled = true;
	} else if (auto *exit = dyn_cast<greturn *>(stmt); exit && self->end) {
		tree value = gimple_return_retval(exit);
		gimple *jump = gimple_build_goto(self->end);

		if (value && self->result) {
			walk_tree(&value, copy_operand, info, nullptr);
			gsi_insert_before(at, gimple_build_assign(self->result, value),
					  GSI_SAME_STMT);
		}
		gimple_set_location(jump, gimple_location(stmt));
		gsi_replace(at, jump, false);
		*handled = true;
	} else if (auto *call = dyn_cast<gcall *>(stmt); call && !gimple_call_internal_p(call)) {
		gimple_call_set_fntype(call, remap_type(gimple_call_fntype(call), &self->map));
		/* An object with a copy constructor must be built in its place. */
		if (!TREE_ADDRESSABLE(gimple_call_return_type(call)))
			gimple_call_set_return_slot_opt(call, false);
	}
	return NULL_TREE;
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

void assign_result(gimple_seq *body, tree to, tree from, location_t where)
{
	gimple *owner = TREE_CODE(to) == SSA_NAME ? SSA_NAME_DEF_STMT(to) : nullptr;
	gimple *stmt = useless_type_conversion_p(TREE_TYPE(to), TREE_TYPE(from))
			       ? gimple_build_assign(to, from)
			       : gimple_build_assign(to, NOP_EXPR, from);

	/* The call still defines its result, unless the copy replaces it. */
	if (owner)
		SSA_NAME_DEF_STMT(to) = owner;
	gimple_set_location(stmt, where);
	gimple_seq_add_stmt(body, stmt);
}

namespace {
copier::copier(tree original)
{
	map.src_fn = original;
	map.dst_fn = current_function_decl;
	map.src_cfun = DECL_STRUCT_FUNCTION(original);
	map.decl_map = &decls;
	map.copy_decl = copy_decl;
}

gimple_seq copier::copy_body()
{
	walk_stmt_info info = {};
	gimple_seq copy = gimple_seq_copy(gimple_body(map.src_fn));

	info.info = this;
	walk_gimple_seq_mod(&copy, copy_stmt, copy_operand, &info);
	return copy;
}

/* A parameter or the result, for the current function. */
tree own_copy(copier &self, tree decl)
{
	tree copy = copy_node(decl);

	DECL_CONTEXT(copy) = current_function_decl;
	DECL_ABSTRACT_ORIGIN(copy) = DECL_CHAIN(copy) = NULL_TREE;
	DECL_IGNORED_P(copy) = TREE_USED(copy) = 1;
	self.decls.put(decl, copy);
	TREE_TYPE(copy) = remap_type(TREE_TYPE(decl), &self.map);
	if (TREE_CODE(copy) == PARM_DECL)
		DECL_ARG_TYPE(copy) = remap_type(DECL_ARG_TYPE(decl), &self.map);
	return copy;
}

/* The sizes of a variable-length array belong to one function. */
tree without_sizes(tree type)
{
	return variably_modified_type_p(type, NULL_TREE) ? ptr_type_node : type;
}
} // namespace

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
	return lang_GNU_CXX() && !fndecl_built_in_p(callee) && is_self_contained(callee)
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

gbind *inline_copy(gcall *call, tree callee)
{
	tree result = gimple_call_lhs(call);
	copier self(callee);
	gimple_seq body = nullptr;
	unsigned count = 0;

	self.end = create_artificial_label(gimple_location(call));
	if (result && !DECL_BY_REFERENCE(DECL_RESULT(callee)))
		self.result =
			self.declare(create_tmp_var_raw(TYPE_MAIN_VARIANT(TREE_TYPE(result))));
	if (!VOID_TYPE_P(TREE_TYPE(DECL_RESULT(callee))))
		self.declare(self.remap(DECL_RESULT(callee)));
	for (tree param = DECL_ARGUMENTS(callee); param; param = DECL_CHAIN(param)) {
		tree variable = self.declare(self.remap(param));

		TREE_READONLY(variable) = 0;

		tree arg = unshare_expr(gimple_call_arg(call, count++));

		/* A conversion cannot set a variable that lives in memory. */
		if (!useless_type_conversion_p(TREE_TYPE(variable), TREE_TYPE(arg))) {
			tree narrow = self.declare(
				create_tmp_var_raw(TYPE_MAIN_VARIANT(TREE_TYPE(variable))));

			assign_result(&body, narrow, arg, gimple_location(call));
			arg = narrow;
		}
		assign_result(&body, variable, arg, gimple_location(call));
	}
	/* An object with a copy constructor is built in its place. */
	if (result && !self.result) {
		tree place = self.remap(DECL_RESULT(callee));

		DECL_BY_REFERENCE(place) = 0;
		mark_addressable(result);
		assign_result(&body, place, build_fold_addr_expr(result), gimple_location(call));
	}
	gimple_seq_add_seq(&body, self.copy_body());
	gimple_seq_add_stmt(&body, gimple_build_label(self.end));
	if (self.result)
		assign_result(&body, unshare_expr(result), self.result, gimple_location(call));
	return gimple_build_bind(self.variables, body, NULL_TREE);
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

tree declare_clone(tree function)
{
	static unsigned count;
	std::vector<tree> types;
	std::string name = symbol_of(function) + (".routine." + std::to_string(count++));

	for (tree param = DECL_ARGUMENTS(function); param; param = DECL_CHAIN(param))
		types.push_back(without_sizes(DECL_ARG_TYPE(param)));

	tree type = build_function_type_array(without_sizes(TREE_TYPE(TREE_TYPE(function))),
					      int(types.size()), types.data());
	tree clone = build_decl(
		DECL_SOURCE_LOCATION(function), FUNCTION_DECL,
		get_identifier(IDENTIFIER_POINTER(DECL_NAME(function))),
		build_type_attribute_variant(type, TYPE_ATTRIBUTES(TREE_TYPE(function))));

	SET_DECL_ASSEMBLER_NAME(clone, get_identifier(name.c_str()));
	TREE_STATIC(clone) = TREE_USED(clone) = DECL_ARTIFICIAL(clone) = DECL_UNINLINABLE(clone) =
		1;
	TREE_NOTHROW(clone) = TREE_NOTHROW(function);
	DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(clone) = 1;
	DECL_FUNCTION_SPECIFIC_TARGET(clone) = DECL_FUNCTION_SPECIFIC_TARGET(function);
	DECL_FUNCTION_SPECIFIC_OPTIMIZATION(clone) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function);
	for (const char *kept : { "target", "optimize", "no_sanitize" })
		if (tree attribute = lookup_attribute(kept, DECL_ATTRIBUTES(function)))
			DECL_ATTRIBUTES(clone) =
				tree_cons(TREE_PURPOSE(attribute), TREE_VALUE(attribute),
					  DECL_ATTRIBUTES(clone));
	return clone;
}

gtry *define_clone(tree clone, tree function)
{
	tree outer = current_function_decl, *link = &DECL_ARGUMENTS(clone);

	current_function_decl = clone;

	copier self(function);

	for (tree param = DECL_ARGUMENTS(function); param; param = DECL_CHAIN(param)) {
		*link = own_copy(self, param);
		link = &DECL_CHAIN(*link);
	}
	DECL_RESULT(clone) = own_copy(self, DECL_RESULT(function));
	DECL_INITIAL(clone) = make_node(BLOCK);
	BLOCK_SUPERCONTEXT(DECL_INITIAL(clone)) = clone;
	TREE_USED(DECL_INITIAL(clone)) = 1;
	current_function_decl = outer;
	push_struct_function(clone);
	init_tree_ssa(cfun);
	cfun->function_start_locus = DECL_STRUCT_FUNCTION(function)->function_start_locus;
	cfun->function_end_locus = DECL_STRUCT_FUNCTION(function)->function_end_locus;
	cfun->curr_properties = PROP_gimple_any;
	cfun->debug_nonbind_markers = false;

	gtry *body = gimple_build_try(self.copy_body(), nullptr, GIMPLE_TRY_FINALLY);

	gimple_set_body(clone, gimple_seq_alloc_with_stmt(gimple_build_bind(self.variables, body,
									    DECL_INITIAL(clone))));
	pop_cfun();
	return body;
}
