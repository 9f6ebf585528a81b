/* What clauses name, as expressions of the C front end, and the calls that take them. */
#include "plugin.h"

extern tree lookup_name(tree) __attribute__((weak));
extern bool c_mark_addressable(tree, bool) __attribute__((weak));

namespace {
/* Looks inside anonymous members too. */
tree member_of(tree whole, tree name)
{
	for (tree field = TYPE_FIELDS(TREE_TYPE(whole)); field; field = DECL_CHAIN(field)) {
		tree member = build3(COMPONENT_REF, TREE_TYPE(field), whole, field, NULL_TREE);

		if (DECL_NAME(field) == name)
			return member;
		if (!DECL_NAME(field) && RECORD_OR_UNION_TYPE_P(TREE_TYPE(field)) &&
		    (member = member_of(member, name)))
			return member;
	}
	return NULL_TREE;
}
} // namespace

tree operand_for(const core::path &path)
{
	tree operand = lookup_name(get_identifier(path.names.at[0]));

	if (TREE_TYPE(operand) == error_mark_node)
		return NULL_TREE;
	TREE_USED(operand) = DECL_READ_P(operand) = 1;
	for (int i = 1; i < path.names.count; i++) {
		if (POINTER_TYPE_P(TREE_TYPE(operand)))
			operand = build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(operand)), operand);
		operand = RECORD_OR_UNION_TYPE_P(TREE_TYPE(operand))
				  ? member_of(operand, get_identifier(path.names.at[i]))
				  : NULL_TREE;
		if (!operand) {
			error_at(path.where, "%qs in %<#pragma stencil%> has no member %qs",
				 path.names.at[i - 1], path.names.at[i]);
			return NULL_TREE;
		}
	}
	return operand;
}

tree runtime_call(location_t where, const char *name, std::vector<tree> args)
{
	symtab_node *declared = symtab_node::get_for_asmname(get_identifier(name));
	std::vector<tree> types;

	types.reserve(args.size());
	for (tree arg : args)
		types.push_back(TREE_TYPE(arg));

	tree callee = declared ? declared->decl
			       : build_fn_decl(name, build_function_type_array(void_type_node,
									       int(types.size()),
									       types.data()));

	DECL_VISIBILITY_SPECIFIED(callee) = 1;
	DECL_ASSEMBLER_NAME(callee);
	cgraph_node::get_create(callee);
	return build_call_expr_loc_array(where, callee, int(args.size()), args.data());
}

tree hold_call(const core::path &path)
{
	tree array = operand_for(path), bytes = size_zero_node;

	if (!array)
		return NULL_TREE;
	if (TREE_CODE(TREE_TYPE(array)) == ARRAY_TYPE) {
		if (TYPE_SIZE_UNIT(TREE_TYPE(array)))
			bytes = TYPE_SIZE_UNIT(TREE_TYPE(array));
		c_mark_addressable(array, false);
		array = build_fold_addr_expr(array);
	} else if (!POINTER_TYPE_P(TREE_TYPE(array))) {
		error_at(path.where, "%qs in %<resident%> is neither an array nor a pointer",
			 path.text);
		return NULL_TREE;
	}
	return runtime_call(path.where, "stencil_hold",
			    { fold_convert(ptr_type_node, array),
			      fold_convert(long_long_integer_type_node, bytes) });
}

tree communicator_call(const core::path &path)
{
	tree communicator = operand_for(path);

	if (!communicator)
		return NULL_TREE;
	if (!POINTER_TYPE_P(TREE_TYPE(communicator)) && !INTEGRAL_TYPE_P(TREE_TYPE(communicator))) {
		error_at(path.where, "%qs in %<comm%> is not an %<MPI_Comm%>", path.text);
		return NULL_TREE;
	}
	return runtime_call(path.where, "stencil_use_communicator",
			    { fold_convert(long_integer_type_node, communicator) });
}
