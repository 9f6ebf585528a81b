/* Calls through a pointer, made direct for each function of this file that it may point to:

       y = react(x);   ->   y = react == decay ? decay(x) : react(x);

   This is speculative devirtualisation. The last call stays, for any other target. A helper that
   another library may replace is called in the same way, through its own address. So are virtual
   functions, and what a std::function holds.  */
#include "plugin.h"

namespace {
const size_t max_targets = 8;

/* By their order in the file. */
typedef std::map<unsigned, tree> function_set;

tree note_address(tree *node, int *descend, void *data)
{
	if (TREE_CODE(*node) == CALL_EXPR && get_callee_fndecl(*node)) {
		for (int i = 0; i < call_expr_nargs(*node); i++)
			walk_tree_without_duplicates(&CALL_EXPR_ARG(*node, i), note_address, data);
		*descend = 0;
	} else if (TREE_CODE(*node) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*node))) {
		walk_tree_without_duplicates(&DECL_INITIAL(DECL_EXPR_DECL(*node)), note_address,
					     data);
	} else if (TREE_CODE(*node) == FUNCTION_DECL && is_own_function(*node)) {
		static_cast<function_set *>(data)->emplace(DECL_UID(*node), *node);
	}
	return NULL_TREE;
}

tree note_operands(gimple_stmt_iterator *at, bool *, walk_stmt_info *info)
{
	gimple *stmt = gsi_stmt(*at);

	for (unsigned i = 0;
	     (is_gimple_assign(stmt) || is_gimple_call(stmt)) && i < gimple_num_ops(stmt); i++)
		if (i != 1 || !is_gimple_call(stmt))
			walk_tree_without_duplicates(gimple_op_ptr(stmt, i), note_address,
						     info->info);
	return NULL_TREE;
}

function_set find_address_taken()
{
	function_set found;
	cgraph_node *function;
	varpool_node *variable;

	FOR_EACH_DEFINED_FUNCTION(function)
	{
		walk_stmt_info info = {};

		info.info = &found;
		if (is_function_invoker(function->decl))
			found.emplace(DECL_UID(function->decl), function->decl);
		if (!is_own_function(function->decl))
			continue;
		if (gimple_body(function->decl))
			walk_gimple_seq(gimple_body(function->decl), note_operands, nullptr, &info);
		else
			walk_tree_without_duplicates(&DECL_SAVED_TREE(function->decl), note_address,
						     &found);
	}
	FOR_EACH_VARIABLE(variable)
	{
		walk_tree_without_duplicates(&DECL_INITIAL(variable->decl), note_address, &found);
	}
	return found;
}

const function_set &address_taken()
{
	static const function_set found = find_address_taken();

	return found;
}

std::vector<tree> possible_targets(gcall *call)
{
	std::vector<tree> targets;

	for (auto &entry : address_taken())
		if (TREE_CODE(TREE_TYPE(entry.second)) == FUNCTION_TYPE &&
		    !is_nested(entry.second) &&
		    types_compatible_p(TREE_TYPE(entry.second), gimple_call_fntype(call)) &&
		    is_self_contained(entry.second) && will_link(entry.second))
			targets.push_back(entry.second);
	return targets;
}

bool derives_from(tree binfo, tree base)
{
	bool derives = TYPE_MAIN_VARIANT(BINFO_TYPE(binfo)) == base;

	for (unsigned i = 0; i < BINFO_N_BASE_BINFOS(binfo); i++)
		derives |= derives_from(BINFO_BASE_BINFO(binfo, i), base);
	return derives;
}

/* One that is reached through a thunk has another address, and so is left to the last call. */
std::vector<tree> possible_overriders(gcall *call)
{
	tree callee = gimple_call_fn(call), base = TYPE_MAIN_VARIANT(obj_type_ref_class(callee));
	tree declared = virtual_function(callee);
	function_set found;
	std::vector<tree> targets;
	cgraph_node *node;

	FOR_EACH_DEFINED_FUNCTION(node)
	{
		tree method = node->decl;

		if (declared && DECL_VIRTUAL_P(method) &&
		    DECL_NAME(method) == DECL_NAME(declared) && !DECL_CXX_DESTRUCTOR_P(method) &&
		    is_own_function(method) && DECL_VINDEX(method) &&
		    tree_int_cst_equal(DECL_VINDEX(method), OBJ_TYPE_REF_TOKEN(callee)) &&
		    derives_from(TYPE_BINFO(DECL_CONTEXT(method)), base))
			found.emplace(DECL_UID(method), method);
	}
	/* One that sweeps a grid had better join as a routine. */
	for (auto &entry : found)
		if (is_self_contained(entry.second) && will_link(entry.second) &&
		    (may_serve_cell(call) || !call_tree_of(entry.second).has_loop) &&
		    types_compatible_p(TREE_TYPE(TREE_TYPE(entry.second)),
				       gimple_call_return_type(call)))
			targets.push_back(entry.second);
	return targets;
}

tree declare(tree type, tree *variables)
{
	tree variable = create_tmp_var_raw(type);

	DECL_CONTEXT(variable) = current_function_decl;
	DECL_SEEN_IN_BIND_EXPR_P(variable) = 1;
	DECL_CHAIN(variable) = *variables;
	return *variables = variable;
}

void add(gimple_seq *body, gimple *stmt, gcall *call)
{
	gimple_set_location(stmt, gimple_location(call));
	gimple_seq_add_stmt(body, stmt);
}

gcall *call_like(gcall *call, tree target, const vec<tree> &operands, tree result)
{
	auto_vec<tree> args;

	for (tree operand : operands)
		args.safe_push(unshare_expr(operand));

	gcall *copy = gimple_build_call_vec(target, args);

	gimple_call_set_fntype(copy, gimple_call_fntype(call));
	gimple_call_set_lhs(copy, result);
	return copy;
}
} // namespace

bool is_address_taken(tree function)
{
	return address_taken().count(DECL_UID(function));
}

std::vector<tree> guessed_targets(gcall *call)
{
	tree pointer = gimple_call_fn(call);

	if (!pointer)
		return {};

	tree type = gimple_call_return_type(call);
	std::vector<tree> targets;

	if (gimple_call_chain(call) || TREE_ADDRESSABLE(type) ||
	    (AGGREGATE_TYPE_P(type) && int_size_in_bytes(type) < 0))
		return {};
	if (helper_of(call) && !sure_helper_of(call))
		targets = { helper_of(call) };
	else if (is_virtual_call(call))
		targets = possible_overriders(call);
	else if (is_gimple_reg(pointer))
		targets = possible_targets(call);
	return targets.size() > max_targets ? std::vector<tree>{} : targets;
}

gbind *direct_calls(gcall *call, gcall **otherwise, std::vector<gimple *> &hidden)
{
	std::vector<tree> targets = guessed_targets(call);

	if (targets.empty())
		return nullptr;

	tree pointer = gimple_call_fn(call), target = gimple_call_lhs(call), variables = NULL_TREE;
	bool is_in_doubt = helper_of(call), is_virtual = is_virtual_call(call);
	tree result =
		target ? declare(TYPE_MAIN_VARIANT(TREE_TYPE(target)), &variables) : NULL_TREE;
	tree end = create_artificial_label(gimple_location(call));
	gimple_seq body = nullptr;

	auto_vec<tree> args;

	auto hide = [&](tree value) {
		if (!is_gimple_reg_type(TREE_TYPE(value)) || is_string_literal(value) ||
		    TREE_CODE(TREE_TYPE(value)) == COMPLEX_TYPE ||
		    VECTOR_TYPE_P(TREE_TYPE(value)) ||
		    int_size_in_bytes(TREE_TYPE(value)) > UNITS_PER_WORD)
			return value;

		tree copy = declare(POINTER_TYPE_P(TREE_TYPE(value))
					    ? ptr_type_node
					    : TYPE_MAIN_VARIANT(TREE_TYPE(value)),
				    &variables);

		hidden.push_back(gimple_build_assign(copy, unshare_expr(value)));
		add(&body, hidden.back(), call);
		return copy;
	};

	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		args.safe_push(hide(gimple_call_arg(call, i)));
	if (is_virtual)
		pointer = OBJ_TYPE_REF_EXPR(pointer);
	if (is_in_doubt) {
		mark_addressable(gimple_call_fndecl(call));
		pointer = declare(TREE_TYPE(pointer), &variables);
		add(&body, gimple_build_assign(pointer, unshare_expr(gimple_call_fn(call))), call);
	}
	for (tree helper : targets) {
		tree function = may_be_interposed(helper) ? own_address(helper) : helper;
		tree yes = create_artificial_label(gimple_location(call));
		tree no = create_artificial_label(gimple_location(call));

		add(&body,
		    gimple_build_cond(EQ_EXPR, pointer, build_fold_addr_expr(function), yes, no),
		    call);
		add(&body, gimple_build_label(yes), call);
		add(&body, call_like(call, function, args, result), call);
		add(&body, gimple_build_goto(end), call);
		add(&body, gimple_build_label(no), call);
	}
	add(&body,
	    *otherwise = call_like(call, is_virtual ? unshare_expr(gimple_call_fn(call)) : pointer,
				   args, result),
	    call);
	add(&body, gimple_build_label(end), call);
	if (result)
		assign_result(&body, unshare_expr(target), hide(result), gimple_location(call));
	return gimple_build_bind(variables, body, NULL_TREE);
}
