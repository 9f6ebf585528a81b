/* Between GCC's scalar types and the core's. */
#include "plugin.h"

tree to_tree_type(core::type type)
{
	if (type.lanes && type.bits == 1)
		return truth_type_for(to_tree_type(
			{ core::KIND_SIGNED, uint8_t(8 * type.bytes), type.bytes, type.lanes }));
	if (type.lanes)
		return build_vector_type(to_tree_type({ type.kind, type.bits, type.bytes, 0 }),
					 type.lanes);
	if (type.kind == core::KIND_POINTER)
		return ptr_type_node;
	if (type.bits == 1)
		return boolean_type_node;
	if (type.kind != core::KIND_REAL)
		return build_nonstandard_integer_type(type.bits, type.kind == core::KIND_UNSIGNED);
	for (tree real : { float_type_node, double_type_node, long_double_type_node,
			   float128_type_node, float16_type_node })
		if (real && TYPE_PRECISION(real) == type.bits)
			return real;
	return NULL_TREE;
}

bool is_complex_part(tree value)
{
	return (TREE_CODE(value) == REALPART_EXPR || TREE_CODE(value) == IMAGPART_EXPR) &&
	       SCALAR_FLOAT_TYPE_P(TREE_TYPE(value)) && is_gimple_reg(TREE_OPERAND(value, 0));
}

bool to_core_type(tree type, core::type *result)
{
	if (POINTER_TYPE_P(type)) {
		*result = core::pointer_type;
		return ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type)));
	}
	if (!INTEGRAL_TYPE_P(type) && !SCALAR_FLOAT_TYPE_P(type))
		return false;
	result->kind = SCALAR_FLOAT_TYPE_P(type) ? core::KIND_REAL
		       : TYPE_UNSIGNED(type)	 ? core::KIND_UNSIGNED
						 : core::KIND_SIGNED;
	result->lanes = 0;
	result->bits = TYPE_PRECISION(type);
	result->bytes = int_size_in_bytes(type);
	if (result->kind == core::KIND_REAL)
		return to_tree_type(*result) && TYPE_MODE(to_tree_type(*result)) == TYPE_MODE(type);
	return TREE_CODE(type) == BOOLEAN_TYPE ? result->bits == 1
					       : result->bits == 8 * result->bytes;
}
