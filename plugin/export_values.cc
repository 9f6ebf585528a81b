/* Operands, operations and addresses as the core's expressions. Null means unsupported. */
#include "exporter.h"

using core::expr;

expr *comparison(tree_code code, expr *a, expr *b)
{
	using namespace core;

	switch (code) {
	case LT_EXPR:
		return binary(OP_LESS, a, b);
	case LE_EXPR:
		return binary(OP_AT_MOST, a, b);
	case GT_EXPR:
		return binary(OP_LESS, b, a);
	case GE_EXPR:
		return binary(OP_AT_MOST, b, a);
	case EQ_EXPR:
		return binary(OP_EQUAL, a, b);
	case LTGT_EXPR:
		return either(binary(OP_LESS, a, b), binary(OP_LESS, b, a));
	case ORDERED_EXPR:
		return both(binary(OP_EQUAL, a, a), binary(OP_EQUAL, b, b));
	case NE_EXPR:
		return negation(comparison(EQ_EXPR, a, b));
	case UNORDERED_EXPR:
		return negation(comparison(ORDERED_EXPR, a, b));
	case UNEQ_EXPR:
		return negation(comparison(LTGT_EXPR, a, b));
	case UNLT_EXPR:
		return negation(comparison(GE_EXPR, a, b));
	case UNLE_EXPR:
		return negation(comparison(GT_EXPR, a, b));
	case UNGT_EXPR:
		return negation(comparison(LE_EXPR, a, b));
	default:
		return negation(comparison(LT_EXPR, a, b));
	}
}

namespace {
const char *name_of(core::arena *arena, tree decl)
{
	if (!decl || !DECL_P(decl) || !DECL_NAME(decl))
		return nullptr;

	const char *name = IDENTIFIER_POINTER(DECL_NAME(decl));

	/* GCC numbers its copies of a variable: n.0, n.1. */
	return core::arena_printf(arena, "%.*s", int(strcspn(name, ".")), name);
}

const std::map<tree_code, core::op> binary_operations = {
	{ PLUS_EXPR, core::OP_ADD },	      { MINUS_EXPR, core::OP_SUB },
	{ MULT_EXPR, core::OP_MUL },	      { RDIV_EXPR, core::OP_DIV },
	{ TRUNC_DIV_EXPR, core::OP_DIV },     { EXACT_DIV_EXPR, core::OP_DIV },
	{ TRUNC_MOD_EXPR, core::OP_MOD },     { MIN_EXPR, core::OP_MIN },
	{ MAX_EXPR, core::OP_MAX },	      { BIT_AND_EXPR, core::OP_AND },
	{ BIT_IOR_EXPR, core::OP_OR },	      { BIT_XOR_EXPR, core::OP_XOR },
	{ LSHIFT_EXPR, core::OP_SHIFT_LEFT }, { RSHIFT_EXPR, core::OP_SHIFT_RIGHT },
};

/* The core has only orderings that signal on a NaN. */
bool is_quiet_ordering(tree_code code)
{
	return code == UNLT_EXPR || code == UNLE_EXPR || code == UNGT_EXPR || code == UNGE_EXPR ||
	       code == UNEQ_EXPR;
}

expr *rotation(expr *a, expr *left)
{
	using namespace core;

	core::type bits = integer_type(KIND_UNSIGNED, a->type.bytes);
	expr *value = core::convert(bits, a), *mask = integer(a->pool, left->type, bits.bits - 1);
	expr *high = binary(OP_SHIFT_LEFT, value, binary(OP_AND, left, mask));

	return binary(OP_OR, high,
		      binary(OP_SHIFT_RIGHT, value, binary(OP_AND, unary(OP_NEGATE, left), mask)));
}

expr *apply(tree_code code, core::type type, expr *a, expr *b, expr *c)
{
	using namespace core;

	auto known = binary_operations.find(code);

	if (known != binary_operations.end())
		return binary(known->second, a, b);
	if (TREE_CODE_CLASS(code) == tcc_comparison)
		return comparison(code, a, b);
	switch (code) {
CASE_CONVERT:
	case FLOAT_EXPR:
	case FIX_TRUNC_EXPR:
		return a;
	case NEGATE_EXPR:
		return unary(OP_NEGATE, a);
	case ABS_EXPR:
	case ABSU_EXPR:
		return unary(OP_ABS, a);
	case BIT_NOT_EXPR:
		return type.bits == 1 ? negation(a) : binary(OP_XOR, a, integer(a->pool, type, -1));
	case POINTER_PLUS_EXPR:
		return plus(a, core::widen(b));
	case POINTER_DIFF_EXPR:
		return minus(core::widen(a), core::widen(b));
	case LROTATE_EXPR:
	case RROTATE_EXPR:
		return b ? rotation(a, code == LROTATE_EXPR ? b : unary(OP_NEGATE, b)) : nullptr;
	case COND_EXPR:
		return a->type.bits == 1 ? choose(a, b, c) : nullptr;
	default:
		return nullptr;
	}
}
} // namespace

expr *constant_of(core::pool *pool, tree value)
{
	core::type type;

	if (!to_core_type(TREE_TYPE(value), &type))
		return nullptr;
	if (TREE_CODE(value) == INTEGER_CST)
		return type.bits <= 64 || wi::fits_shwi_p(wi::to_wide(value))
			       ? core::integer(pool, type, int64_t(TREE_INT_CST_LOW(value)))
			       : nullptr;
	if (TREE_CODE(value) != REAL_CST)
		return nullptr;

	const REAL_VALUE_TYPE *real = TREE_REAL_CST_PTR(value);
	char text[80];

	if (!real_isfinite(real))
		return core::real(pool, type,
				  real_isnan(real)   ? "QNaN"
				  : real_isneg(real) ? "-Inf"
						     : "Inf");
	real_to_hexadecimal(text, real, sizeof text, 0, 1);
	return core::real(pool, type, core::arena_printf(pool->arena, "%s", text));
}

expr *exporter::new_variable(core::type type, tree decl)
{
	tree whole = decl && is_complex_part(decl) ? TREE_OPERAND(decl, 0) : decl;
	expr *name = core::leaf(pool, core::OP_VARIABLE, type, listing.variables.count,
				name_of(pool->arena, whole));
	core::variable variable = { name, !whole || !DECL_P(whole) || DECL_ARTIFICIAL(whole),
				    INT_MAX, -1 };

	push(pool->arena, listing.variables, variable);
	result.variables.push_back(decl);
	return name;
}

expr *exporter::new_object(tree decl, bool automatic)
{
	expr *address = core::leaf(pool, core::OP_OBJECT, core::pointer_type, listing.objects.count,
				   name_of(pool->arena, decl));
	bool may_be_absent = decl && VAR_P(decl) && is_replaceable(decl);
	int64_t bytes = decl && !may_be_absent ? int_size_in_bytes(TREE_TYPE(decl)) : 0;
	bool is_thread_local = decl && VAR_P(decl) && DECL_THREAD_LOCAL_P(decl);
	core::object object = { address,   std::max<int64_t>(bytes, 0),
				automatic, is_thread_local,
				INT_MAX,   -1,
				nullptr,   nullptr,
				false };

	push(pool->arena, listing.objects, object);
	result.objects.push_back(decl);
	return address;
}

expr *exporter::new_stack_array(expr *pointer)
{
	expr *array = new_object(NULL_TREE, true);

	core::table_put2(pool->arena, &pool->names, array, nullptr,
			 const_cast<char *>(pointer->name));
	return array;
}

expr *exporter::new_leaf(tree decl)
{
	core::type type;

	if (is_gimple_reg(decl) || is_complex_part(decl))
		return to_core_type(TREE_TYPE(decl), &type) ? new_variable(type, decl) : nullptr;
	if (VAR_P(decl) && DECL_HARD_REGISTER(decl))
		return nullptr;
	return new_object(decl, DECL_P(decl) && !is_global_var(decl));
}

expr *exporter::leaf_of(tree decl)
{
	unused_temporaries.erase(decl);
	if (!leaves.count(decl))
		leaves[decl] = new_leaf(decl);
	return leaves[decl];
}

expr *exporter::unsupported(const char *what)
{
	obstacle = obstacle ? obstacle : what;
	return nullptr;
}

expr *exporter::unsupported_type(tree type)
{
	return unsupported(TREE_CODE(type) == COMPLEX_TYPE ? "a complex number"
			   : VECTOR_TYPE_P(type)	   ? "a vector type"
			   : INTEGRAL_TYPE_P(type)	   ? "a bit-field"
							   : "a value that is no plain number");
}

expr *exporter::operation(tree_code code, tree type, tree a, tree b, tree c)
{
	if (TREE_CODE_CLASS(code) == tcc_comparison && COMPLEX_FLOAT_TYPE_P(TREE_TYPE(a)))
		return complex_comparison(code, a, b);

	core::type scalar;
	expr *x = value_of(a), *y = b ? value_of(b) : nullptr, *z = c ? value_of(c) : nullptr;

	if (!x || (b && !y) || (c && !z))
		return nullptr;
	if (!to_core_type(type, &scalar))
		return unsupported_type(type);
	if (keeps_flags() && is_quiet_ordering(code))
		return unsupported(
			"a quiet comparison in a file that tests the floating-point flags");

	expr *value = apply(code, scalar, x, y, z);

	return value ? core::convert(scalar, value)
		     : unsupported(core::arena_printf(pool->arena, "the operation '%s'",
						      get_tree_code_name(code)));
}

expr *exporter::value_of(tree value)
{
	expr *result = nullptr;

	if (TREE_CODE(value) == ADDR_EXPR)
		return address_of(TREE_OPERAND(value, 0));
	if (UNARY_CLASS_P(value) || BINARY_CLASS_P(value) || COMPARISON_CLASS_P(value))
		return operation(TREE_CODE(value), TREE_TYPE(value), TREE_OPERAND(value, 0),
				 UNARY_CLASS_P(value) ? NULL_TREE : TREE_OPERAND(value, 1),
				 NULL_TREE);
	if (CONSTANT_CLASS_P(value))
		result = constant_of(pool, value);
	else if (is_gimple_reg(value))
		result = leaf_of(value);
	else if (is_complex_part(value))
		result = leaf_of(
			places_of(TREE_OPERAND(value, 0))[TREE_CODE(value) == IMAGPART_EXPR]);
	return result ? result : unsupported_type(TREE_TYPE(value));
}

expr *exporter::address_of(tree ref)
{
	if (TREE_CODE(ref) == FUNCTION_DECL &&
	    (is_function_invoker(ref) || (is_own_function(definition_of(ref)) && !is_nested(ref))))
		return leaf_of(ref);

	poly_int64 size, position;
	tree offset;
	machine_mode mode;
	int is_unsigned, is_reversed, is_volatile = 0;
	tree base = get_inner_reference(ref, &size, &position, &offset, &mode, &is_unsigned,
					&is_reversed, &is_volatile);
	HOST_WIDE_INT bits;
	expr *address = nullptr;

	if (!position.is_constant(&bits) || bits % BITS_PER_UNIT || is_reversed ||
	    (TREE_CODE(ref) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(ref, 1))))
		return unsupported("a bit-field");

	int64_t bytes = bits / BITS_PER_UNIT;

	if (TREE_CODE(base) == MEM_REF) {
		address = value_of(TREE_OPERAND(base, 0));
		bytes += int64_t(TREE_INT_CST_LOW(TREE_OPERAND(base, 1)));
	} else if ((SSA_VAR_P(base) && !is_gimple_reg(base)) || TREE_CODE(base) == STRING_CST) {
		address = leaf_of(base);
	}
	if (!address || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
		return unsupported(TREE_CODE(base) == FUNCTION_DECL ? "the address of a function"
				   : address			    ? "another address space"
								    : "part of a register");

	expr *variable = offset ? value_of(offset) : core::number(pool, 0);

	return variable ? core::offset_by(core::plus(address, core::widen(variable)), bytes)
			: nullptr;
}
