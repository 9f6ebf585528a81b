#include "writer.h"

/* Generated code reads memory as any type, and its words are aligned only to eight bytes. */
tree memory_at(tree type, tree address, int64_t offset)
{
	if (TYPE_ALIGN(type) > 64)
		type = build_aligned_type(type,
					  VECTOR_TYPE_P(type) ? TYPE_ALIGN(TREE_TYPE(type)) : 64);
	return build2(
		MEM_REF, type, address,
		build_int_cst(build_pointer_type_for_mode(char_type_node, ptr_mode, true), offset));
}

gbind *writer::finish()
{
	return gimple_build_bind(variables, body, NULL_TREE);
}

tree writer::variable(tree type, const char *name)
{
	tree decl = create_tmp_var_raw(type, name);

	DECL_CONTEXT(decl) = current_function_decl;
	DECL_SEEN_IN_BIND_EXPR_P(decl) = 1;
	DECL_CHAIN(decl) = variables;
	suppress_warning(decl);
	return variables = decl;
}

tree writer::array(int64_t bytes, unsigned alignment)
{
	tree decl = variable(build_array_type_nelts(char_type_node, std::max<int64_t>(bytes, 1)));

	SET_DECL_ALIGN(decl, size_t(alignment) * BITS_PER_UNIT);
	DECL_USER_ALIGN(decl) = 1;
	return address_of(decl);
}

/* A nest is passed variables that it may never read, and that may never have been set. */
void writer::add(gimple *stmt)
{
	gimple_set_location(stmt, where);
	gimple_set_no_warning(stmt, true);
	gimple_seq_add_stmt(&body, stmt);
}

tree writer::compute(tree type, tree_code code, tree a, tree b, tree c)
{
	tree result = variable(type);

	add(c	? gimple_build_assign(result, code, a, b, c)
	    : b ? gimple_build_assign(result, code, a, b)
		: gimple_build_assign(result, code, a));
	return result;
}

tree writer::evaluate(tree expression)
{
	tree result = variable(TREE_TYPE(expression));

	add(gimple_build_assign(result, expression));
	return result;
}

tree writer::cast(tree type, tree value)
{
	tree from = TREE_TYPE(value);

	if (useless_type_conversion_p(type, from))
		return value;
	if (VECTOR_TYPE_P(type))
		return evaluate(build1(VIEW_CONVERT_EXPR, type, value));
	if (TREE_CODE(value) == INTEGER_CST && INTEGRAL_TYPE_P(type))
		return wide_int_to_tree(type, wi::to_widest(value));
	if (SCALAR_FLOAT_TYPE_P(type) && !SCALAR_FLOAT_TYPE_P(from))
		return compute(type, FLOAT_EXPR,
			       TYPE_PRECISION(from) < TYPE_PRECISION(integer_type_node)
				       ? cast(integer_type_node, value)
				       : value);
	if (SCALAR_FLOAT_TYPE_P(from) && !SCALAR_FLOAT_TYPE_P(type))
		return compute(type, FIX_TRUNC_EXPR, value);
	if (POINTER_TYPE_P(type) != POINTER_TYPE_P(from) &&
	    TYPE_PRECISION(type) != TYPE_PRECISION(from))
		return cast(type, cast(pointer_sized_int_node, value));
	return compute(type, NOP_EXPR, value);
}

void writer::set(tree variable, tree value)
{
	if (!is_complex_part(variable))
		return add(gimple_build_assign(variable, cast(TREE_TYPE(variable), value)));

	tree whole = TREE_OPERAND(variable, 0);
	bool is_real = TREE_CODE(variable) == REALPART_EXPR;
	tree other = evaluate(
		build1(is_real ? IMAGPART_EXPR : REALPART_EXPR, TREE_TYPE(variable), whole));

	add(gimple_build_assign(whole, COMPLEX_EXPR, is_real ? value : other,
				is_real ? other : value));
}

tree writer::address_of(tree ref)
{
	tree result = variable(ptr_type_node),
	     address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(ref)), unshare_expr(ref));

	mark_addressable(ref);
	recompute_tree_invariant_for_addr_expr(address);
	add(gimple_build_assign(result, address));
	return result;
}

tree writer::load(tree type, tree address, int64_t offset)
{
	tree result = variable(type);

	add(gimple_build_assign(result, memory_at(type, address, offset)));
	return result;
}

void writer::store(tree address, int64_t offset, tree value)
{
	if (is_complex_part(value))
		value = evaluate(unshare_expr(value));
	add(gimple_build_assign(memory_at(TYPE_MAIN_VARIANT(TREE_TYPE(value)), address, offset),
				value));
}

tree writer::call(const char *name, tree result, std::vector<tree> args)
{
	std::vector<tree> types;
	auto_vec<tree> values;

	for (tree arg : args) {
		types.push_back(POINTER_TYPE_P(TREE_TYPE(arg)) ? ptr_type_node : TREE_TYPE(arg));
		values.safe_push(arg);
	}

	gcall *stmt = gimple_build_call_vec(external_function(name, result, types), values);
	tree value = VOID_TYPE_P(result) ? NULL_TREE : variable(result);

	gimple_call_set_lhs(stmt, value);
	add(stmt);
	return value;
}

tree writer::internal_call(internal_fn function, tree type, const std::vector<tree> &args)
{
	auto_vec<tree> values;

	for (tree arg : args)
		values.safe_push(arg);

	gcall *stmt = gimple_build_call_internal_vec(function, values);

	gimple_call_set_lhs(stmt, variable(type));
	gimple_call_set_nothrow(stmt, true);
	add(stmt);
	return gimple_call_lhs(stmt);
}

tree writer::new_label()
{
	return create_artificial_label(where);
}

void writer::place(tree label)
{
	add(gimple_build_label(label));
}

void writer::jump(tree label)
{
	add(gimple_build_goto(label));
}

tree writer::unless(tree condition)
{
	tree yes = new_label(), no = new_label();

	add(gimple_build_cond(NE_EXPR, condition, build_zero_cst(TREE_TYPE(condition)), yes, no));
	place(yes);
	return no;
}
