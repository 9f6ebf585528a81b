/* Complex numbers as pairs of reals. A complex register is two variables, and arithmetic is spelled
   as GCC and its library do it.  */
#include "exporter.h"

using core::expr;

namespace {
bool is_complex(tree value)
{
	return value && COMPLEX_FLOAT_TYPE_P(TREE_TYPE(value));
}

expr *constant(expr *like, const char *text)
{
	return core::real(like->pool, like->type, text);
}

expr *unless_nan(expr *value, expr *otherwise)
{
	return core::choose(core::binary(core::OP_EQUAL, value, value), value, otherwise);
}

/* One for an infinite VALUE, and otherwise zero. */
expr *count_infinite(expr *value)
{
	return core::choose(core::binary(core::OP_EQUAL, core::unary(core::OP_ABS, value),
					 constant(value, "Inf")),
			    constant(value, "0x1p+0"), core::zero(value->pool, value->type));
}

expr *is_positive(expr *value)
{
	return core::binary(core::OP_LESS, core::zero(value->pool, value->type), value);
}

complex_value plain_product(complex_value x, complex_value y)
{
	expr *ac = core::multiply(x[0], y[0]), *bd = core::multiply(x[1], y[1]);
	expr *ad = core::multiply(x[0], y[1]), *bc = core::multiply(x[1], y[0]);

	return { core::minus(ac, bd), core::plus(ad, bc) };
}

/* An infinite factor keeps only its direction, and any other loses its NaNs. */
complex_value tamed(complex_value z, expr *infinities)
{
	for (expr *&part : z) {
		expr *size = count_infinite(part);
		expr *sign =
			core::choose(is_positive(part), size, core::unary(core::OP_NEGATE, size));

		part = core::choose(is_positive(infinities), sign,
				    unless_nan(part, core::zero(part->pool, part->type)));
	}
	return z;
}

/* C11's annex G.5.1: where both parts are NaN, an infinite factor or an overflow gives infinity. */
complex_value product(complex_value x, complex_value y)
{
	complex_value plain = plain_product(x, y), result;

	if (flag_complex_method != 2)
		return plain;

	expr *in_x = core::plus(count_infinite(x[0]), count_infinite(x[1]));
	expr *in_y = core::plus(count_infinite(y[0]), count_infinite(y[1]));
	expr *infinities = core::plus(in_x, in_y);

	/* These products must differ from the first, or those could not be contracted. */
	for (expr *a : x)
		for (expr *b : y)
			infinities = core::plus(
				infinities,
				count_infinite(core::multiply(core::unary(core::OP_ABS, a), b)));

	complex_value direction = plain_product(tamed(x, in_x), tamed(y, in_y));

	for (int i = 0; i < 2; i++) {
		expr *infinite = core::multiply(direction[i], constant(plain[i], "Inf"));
		expr *mended = core::choose(is_positive(infinities), infinite, plain[i]);

		mended = core::choose(core::binary(core::OP_EQUAL, plain[1], plain[1]), plain[i],
				      mended);
		result[i] = core::choose(core::binary(core::OP_EQUAL, plain[0], plain[0]), plain[i],
					 mended);
	}
	return result;
}
} // namespace

std::vector<tree> exporter::places_of(tree decl)
{
	if (!is_complex(decl) || !is_gimple_reg(decl))
		return { decl };

	std::vector<tree> &parts = complex_parts[decl];
	tree type = TREE_TYPE(TREE_TYPE(decl));

	if (parts.empty())
		parts = { build1(REALPART_EXPR, type, decl), build1(IMAGPART_EXPR, type, decl) };
	return parts;
}

bool exporter::complex_value_of(tree value, complex_value &parts)
{
	if (TREE_CODE(value) == COMPLEX_CST)
		parts = { value_of(TREE_REALPART(value)), value_of(TREE_IMAGPART(value)) };
	else if (is_complex(value) && is_gimple_reg(value))
		parts = { leaf_of(places_of(value)[0]), leaf_of(places_of(value)[1]) };
	else
		parts = {};
	return (parts[0] && parts[1]) || unsupported("this kind of complex value");
}

expr *exporter::complex_comparison(tree_code code, tree a, tree b)
{
	complex_value x, y;

	if (!complex_value_of(a, x) || !complex_value_of(b, y))
		return nullptr;

	expr *same = core::both(comparison(EQ_EXPR, x[0], y[0]), comparison(EQ_EXPR, x[1], y[1]));

	return code == EQ_EXPR ? same : core::negation(same);
}

bool exporter::complex_operation(gassign *stmt, complex_value &result)
{
	tree_code code = gimple_assign_rhs_code(stmt);
	tree a = gimple_assign_rhs1(stmt), b = gimple_assign_rhs2(stmt);
	complex_value x, y;

	if (code == COMPLEX_EXPR) {
		result = { value_of(a), value_of(b) };
		return result[0] && result[1];
	}
	if (!complex_value_of(a, x) || (b && !complex_value_of(b, y)))
		return false;
	if (gimple_assign_single_p(stmt) || CONVERT_EXPR_CODE_P(code))
		result = x;
	else if (code == PLUS_EXPR)
		result = { core::plus(x[0], y[0]), core::plus(x[1], y[1]) };
	else if (code == MINUS_EXPR)
		result = { core::minus(x[0], y[0]), core::minus(x[1], y[1]) };
	else if (code == NEGATE_EXPR || code == CONJ_EXPR)
		result = { code == CONJ_EXPR ? x[0] : core::unary(core::OP_NEGATE, x[0]),
			   core::unary(core::OP_NEGATE, x[1]) };
	else if (code == MULT_EXPR && !keeps_flags())
		result = product(x, y);
	else
		return unsupported(
			code == MULT_EXPR
				? "a complex product in a file that tests the floating-point flags"
				: "a division by a complex number");
	return true;
}

bool exporter::export_complex(gassign *stmt)
{
	tree to = gimple_assign_lhs(stmt), from = gimple_assign_rhs1(stmt);
	tree type = TREE_TYPE(TREE_TYPE(to));
	bool loads = gimple_assign_load_p(stmt) && !is_gimple_reg(from),
	     stores = !is_gimple_reg(to);
	complex_value place = {}, value = {};
	core::type scalar;

	if (!to_core_type(type, &scalar) || (!stores && !complex_value_of(to, place)) ||
	    (!loads && !complex_operation(stmt, value)))
		return unsupported("this kind of complex value");
	for (int i = 0; i < 2 && (loads || stores); i++)
		if (!export_access(
			    build1(i ? IMAGPART_EXPR : REALPART_EXPR, type, loads ? from : to),
			    place[i], value[i]))
			return false;
	if (loads || stores)
		return true;

	/* The second part may use the first's old value. */
	expr *first = new_variable(scalar, NULL_TREE);

	add_assign(first, value[0]);
	add_assign(place[1], value[1]);
	add_assign(place[0], first);
	return true;
}

/* The library's cabs and carg are hypot and atan2. */
bool exporter::export_complex_call(gcall *call)
{
	tree target = gimple_call_lhs(call), callee = gimple_call_fndecl(call);
	bool is_angle = startswith(callee_name(call), "carg");
	tree real = (is_angle || startswith(callee_name(call), "cabs"))
			    ? mathfn_built_in(TREE_TYPE(TREE_TYPE(callee)),
					      is_angle ? BUILT_IN_ATAN2 : BUILT_IN_HYPOT)
			    : NULL_TREE;
	complex_value z;

	if (!real || !target || !is_gimple_reg(target) || !value_of(target) ||
	    !complex_value_of(gimple_call_arg(call, 0), z))
		return false;

	expr *args[core::MAX_OPERANDS] = { z[is_angle], z[!is_angle] };

	add_assign(value_of(target),
		   core::call(z[0]->type, symbol_of(real), DECL_FUNCTION_CODE(real), args));
	return true;
}
