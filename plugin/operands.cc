/* What clauses name, as expressions of the front end, and the calls that take them. */
#include "front_end.h"

tree member_of(tree whole, tree name)
{
	for (tree field = TYPE_FIELDS(TREE_TYPE(whole)); field; field = DECL_CHAIN(field)) {
		if (TREE_CODE(field) != FIELD_DECL)
			continue;

		tree member = build3(COMPONENT_REF, TREE_TYPE(field), whole, field, NULL_TREE);

		if (DECL_NAME(field) == name)
			return member;
		if (!DECL_NAME(field) && RECORD_OR_UNION_TYPE_P(TREE_TYPE(field)) &&
		    (member = member_of(member, name)))
			return member;
	}
	return NULL_TREE;
}

namespace {
tree pointed_to(tree pointer)
{
	return build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(pointer)), pointer);
}

tree without_reference(tree operand)
{
	return TREE_CODE(TREE_TYPE(operand)) == REFERENCE_TYPE ? pointed_to(operand) : operand;
}
} // namespace

/* If the operand is not needed, the lack of it is only a warning. */
static tree operand_for(const core::path &path, bool is_needed)
{
	tree decl = lookup_name(get_identifier(path.names.at[0])),
	     operand = language().variable(decl);

	if (TREE_TYPE(decl) == error_mark_node)
		return NULL_TREE;
	if (!operand) {
		const char *text =
			"%<#pragma stencil%> cannot evaluate %qs in a template or a lambda";

		if (is_needed)
			error_at(path.where, text, path.text);
		else
			warning_at(path.where, 0, text, path.text);
		return NULL_TREE;
	}
	TREE_USED(decl) = 1;
	if (TREE_CODE(decl) != FIELD_DECL)
		DECL_READ_P(decl) = 1;
	for (int i = 1; i < path.names.count; i++) {
		operand = without_reference(operand);
		if (POINTER_TYPE_P(TREE_TYPE(operand)))
			operand = pointed_to(operand);
		operand = RECORD_OR_UNION_TYPE_P(TREE_TYPE(operand))
				  ? member_of(operand, get_identifier(path.names.at[i]))
				  : NULL_TREE;
		if (!operand) {
			error_at(path.where, "%qs in %<#pragma stencil%> has no member %qs",
				 path.names.at[i - 1], path.names.at[i]);
			return NULL_TREE;
		}
	}
	return without_reference(operand);
}

tree runtime_call(location_t where, const char *name, std::vector<tree> args)
{
	std::vector<tree> types;

	types.reserve(args.size());
	for (tree arg : args)
		types.push_back(TREE_TYPE(arg));
	return build_call_expr_loc_array(where, external_function(name, void_type_node, types),
					 int(args.size()), args.data());
}

tree string_of(const std::string &text)
{
	return build_string_literal(unsigned(text.size()) + 1, text.c_str());
}

tree hold_call(const core::path &path)
{
	tree array = operand_for(path, false), bytes = size_zero_node;

	if (!array)
		return NULL_TREE;
	if (TREE_CODE(TREE_TYPE(array)) == ARRAY_TYPE) {
		if (TYPE_SIZE_UNIT(TREE_TYPE(array)))
			bytes = TYPE_SIZE_UNIT(TREE_TYPE(array));
		language().take_address(array);
		array = build_fold_addr_expr(array);
	} else if (!POINTER_TYPE_P(TREE_TYPE(array))) {
		error_at(path.where, "%qs in %<resident%> is neither an array nor a pointer",
			 path.text);
		return NULL_TREE;
	}
	return runtime_call(path.where, "stencil_hold",
			    { fold_convert(ptr_type_node, array),
			      fold_convert(long_long_integer_type_node, bytes),
			      string_of(path.text) });
}

tree communicator_call(const core::path &path)
{
	tree communicator = operand_for(path, true);

	if (!communicator)
		return NULL_TREE;
	if (!POINTER_TYPE_P(TREE_TYPE(communicator)) && !INTEGRAL_TYPE_P(TREE_TYPE(communicator))) {
		error_at(path.where, "%qs in %<comm%> is not an %<MPI_Comm%>", path.text);
		return NULL_TREE;
	}
	return runtime_call(path.where, "stencil_use_communicator",
			    { fold_convert(long_integer_type_node, communicator) });
}
