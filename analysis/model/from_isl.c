/* ISL's results as expressions, through its AST builder. */
#include "model.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>

static struct expr *combine(enum isl_ast_expr_op_type op, struct expr *a, struct expr *b)
{
	switch (op) {
	case isl_ast_expr_op_and:
	case isl_ast_expr_op_and_then:
		return choose(a, b, truth(a->pool, false));
	case isl_ast_expr_op_or:
	case isl_ast_expr_op_or_else:
		return choose(a, truth(a->pool, true), b);
	case isl_ast_expr_op_max:
		return binary(OP_MAX, a, b);
	case isl_ast_expr_op_min:
		return binary(OP_MIN, a, b);
	case isl_ast_expr_op_add:
		return plus(a, b);
	case isl_ast_expr_op_sub:
		return minus(a, b);
	case isl_ast_expr_op_mul:
		return multiply(a, b);
	case isl_ast_expr_op_div:
	case isl_ast_expr_op_fdiv_q:
	case isl_ast_expr_op_pdiv_q:
		return binary(OP_FLOOR_DIV, a, b);
	case isl_ast_expr_op_pdiv_r:
	case isl_ast_expr_op_zdiv_r:
		return binary(OP_MOD, a, b);
	case isl_ast_expr_op_eq:
		return binary(OP_EQUAL, a, b);
	case isl_ast_expr_op_le:
		return binary(OP_AT_MOST, a, b);
	case isl_ast_expr_op_lt:
		return binary(OP_LESS, a, b);
	case isl_ast_expr_op_ge:
		return binary(OP_AT_MOST, b, a);
	case isl_ast_expr_op_gt:
		return binary(OP_LESS, b, a);
	default:
		return NULL;
	}
}

/* ISL writes the conditions true and false as 1 and 0. */
static struct expr *as_condition(struct expr *e)
{
	return e && e->op == OP_INTEGER ? truth(e->pool, e->value) : e;
}

static struct expr *from_ast(struct pool *pool, __isl_take isl_ast_expr *ast);

static struct expr *from_operation(struct pool *pool, isl_ast_expr *ast)
{
	enum isl_ast_expr_op_type op = isl_ast_expr_op_get_type(ast);
	bool is_logic = op == isl_ast_expr_op_and || op == isl_ast_expr_op_and_then ||
			op == isl_ast_expr_op_or || op == isl_ast_expr_op_or_else;
	struct expr *result = from_ast(pool, isl_ast_expr_op_get_arg(ast, 0));

	if (result && op == isl_ast_expr_op_minus)
		return unary(OP_NEGATE, result);
	if (result && (op == isl_ast_expr_op_select || op == isl_ast_expr_op_cond)) {
		struct expr *yes = from_ast(pool, isl_ast_expr_op_get_arg(ast, 1));
		struct expr *no = from_ast(pool, isl_ast_expr_op_get_arg(ast, 2));

		return yes && no ? choose(as_condition(result), yes, no) : NULL;
	}
	for (int i = 1; result && i < isl_ast_expr_op_get_n_arg(ast); i++) {
		struct expr *operand = from_ast(pool, isl_ast_expr_op_get_arg(ast, i));

		if (!operand)
			return NULL;
		result = is_logic ? combine(op, as_condition(result), as_condition(operand))
				  : combine(op, result, operand);
	}
	return result;
}

static struct expr *from_ast(struct pool *pool, __isl_take isl_ast_expr *ast)
{
	enum isl_ast_expr_type type = isl_ast_expr_get_type(ast);
	struct expr *result = NULL;

	if (type == isl_ast_expr_op) {
		result = from_operation(pool, ast);
	} else if (type == isl_ast_expr_id) {
		isl_id *id = isl_ast_expr_id_get_id(ast);

		result = isl_id_get_user(id);
		isl_id_free(id);
	} else if (type == isl_ast_expr_int) {
		own(val) value = isl_ast_expr_int_get_val(ast);

		if (isl_val_cmp_si(value, INT64_MAX) < 0 && isl_val_cmp_si(value, INT64_MIN) > 0)
			result = number(pool, isl_val_get_num_si(value));
	}
	isl_ast_expr_free(ast);
	return result;
}

struct expr *set_to_expr(struct pool *pool, isl_set *set)
{
	if (isl_set_plain_is_empty(set) == isl_bool_true)
		return truth(pool, false);

	isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(set)));
	isl_ast_expr *ast = isl_ast_build_expr_from_set(build, isl_set_copy(set));

	isl_ast_build_free(build);
	return as_condition(from_ast(pool, ast));
}

struct expr *pw_aff_to_expr(struct pool *pool, __isl_take isl_pw_aff *value)
{
	if (!isl_pw_aff_n_piece(value)) {
		isl_pw_aff_free(value);
		return number(pool, 0);
	}

	isl_ast_build *build = isl_ast_build_from_context(
		isl_set_params(isl_pw_aff_domain(isl_pw_aff_copy(value))));
	isl_ast_expr *ast = isl_ast_build_expr_from_pw_aff(build, value);

	isl_ast_build_free(build);
	return from_ast(pool, ast);
}
