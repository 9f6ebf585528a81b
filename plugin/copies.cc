/* Copies of the user's helper functions, made to stand in place of a call. GCC's inliner runs too
   late for us: after OpenMP has been outlined, and not at all under -O0.  */
#include "plugin.h"

namespace {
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
		/* GCC defines one such as __func__ only with its function, which may now go unused.
		 */
		if (VAR_P(old) && TREE_STATIC(old) && !DECL_EXTERNAL(old) &&
		    !DECL_HAS_VALUE_EXPR_P(old))
			varpool_node::finalize_decl(old);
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
		assign_result(&body, place,
			      DECL_P(result) ? build_fold_addr_expr(result)
					     : unshare_expr(TREE_OPERAND(result, 0)),
			      gimple_location(call));
	}
	gimple_seq_add_seq(&body, self.copy_body());
	gimple_seq_add_stmt(&body, gimple_build_label(self.end));
	if (self.result)
		assign_result(&body, unshare_expr(result), self.result, gimple_location(call));
	return gimple_build_bind(self.variables, body, NULL_TREE);
}

/* GCC crashes as it sizes a cleanup that holds a `noexcept` body. An empty exception specification
   ends the program in the same way.  */
void suit_to_cleanup(gbind *copy)
{
	walk_stmt_info info = {};
	auto respell = [](gimple_stmt_iterator *at, bool *handled, walk_stmt_info *) {
		if (auto *barrier = dyn_cast<geh_mnt *>(gsi_stmt(*at))) {
			gcall *end = gimple_build_call(gimple_eh_must_not_throw_fndecl(barrier), 0);

			gsi_replace(
				at,
				gimple_build_eh_filter(NULL_TREE, gimple_seq_alloc_with_stmt(end)),
				false);
			*handled = true;
		}
		return NULL_TREE;
	};

	walk_gimple_seq_mod(gimple_bind_body_ptr(copy), respell, nullptr, &info);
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
