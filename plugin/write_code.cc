/* The core's code as GIMPLE. Its expressions may be evaluated where the source would not have, so
   integer arithmetic is spelled to wrap, and division not to trap.  */
#include "writer.h"

using core::expr;

namespace {
const std::map<core::op, tree_code> codes = {
	{ core::OP_NEGATE, NEGATE_EXPR },
	{ core::OP_ABS, ABS_EXPR },
	{ core::OP_ADD, PLUS_EXPR },
	{ core::OP_SUB, MINUS_EXPR },
	{ core::OP_MUL, MULT_EXPR },
	{ core::OP_DIV, TRUNC_DIV_EXPR },
	{ core::OP_MOD, TRUNC_MOD_EXPR },
	{ core::OP_FLOOR_DIV, FLOOR_DIV_EXPR },
	{ core::OP_MIN, MIN_EXPR },
	{ core::OP_MAX, MAX_EXPR },
	{ core::OP_AND, BIT_AND_EXPR },
	{ core::OP_OR, BIT_IOR_EXPR },
	{ core::OP_XOR, BIT_XOR_EXPR },
	{ core::OP_SHIFT_LEFT, LSHIFT_EXPR },
	{ core::OP_SHIFT_RIGHT, RSHIFT_EXPR },
	{ core::OP_LESS, LT_EXPR },
	{ core::OP_AT_MOST, LE_EXPR },
	{ core::OP_EQUAL, EQ_EXPR },
};

/* Whether GCC's own version of the function gives the bits that the library does. */
} // namespace

void code_writer::bind(expr *local, tree decl)
{
	locals[local] = decl;
}

tree code_writer::local(expr *e)
{
	tree &decl = locals[e];

	if (!decl)
		decl = variable(to_tree_type(e->type));
	return decl;
}

void code_writer::forget()
{
	known.clear();
	known_in_order.clear();
	used.clear();
	times_forgotten++;
}

void code_writer::forget_since(size_t kept)
{
	for (; known_in_order.size() > kept; known_in_order.pop_back())
		known.erase(known_in_order.back());
}

tree code_writer::target(expr *e)
{
	if (used.count(e))
		forget();
	return local(e);
}

/* GCC folds some calls to other bits than the library's. The kernel is optimised more than the
   user's code may be, so it hides the calls that their level would not have folded.  */
tree code_writer::library_call(expr *e, tree type)
{
	tree callee = builtin_decl_explicit(built_in_function(e->value)), result = variable(type);
	/* GCC would swap the operands of these, and with them which zero they return. */
	bool commutes = startswith(e->name, "fmax") || startswith(e->name, "fmin");
	bool is_power = user.level && startswith(e->name, "pow") && e->arg[1] &&
			e->arg[1]->op == core::OP_REAL;
	bool folds = user.fast_math ||
		     (!commutes && (user.level >= 3 || core::is_exactly_rounded(e) || is_power));
	auto_vec<tree> args;

	for (expr *arg : e->arg)
		if (arg)
			args.safe_push(value(arg));
	if (!folds && e->type.kind == core::KIND_REAL && DECL_ASSEMBLER_NAME_SET_P(callee)) {
		callee = with_plain_symbol(build_fn_decl(symbol_of(callee), TREE_TYPE(callee)));
		TREE_READONLY(callee) = 1;
		DECL_VISIBILITY_SPECIFIED(callee) = 1;
	}

	gcall *stmt = gimple_build_call_vec(callee, args);

	gimple_call_set_lhs(stmt, result);
	add(stmt);
	return result;
}

tree code_writer::multiply_add(expr *sum, tree type)
{
	bool leads = sum->value == core::UNROUNDED_FIRST, subtracts = sum->op == core::OP_SUB;
	expr *product = sum->arg[!leads];
	bool negated = product->op == core::OP_NEGATE;

	product = negated ? product->arg[0] : product;
	gcc_assert(product->op == core::OP_MUL);

	tree a = value(product->arg[0]), b = value(product->arg[1]), c = value(sum->arg[leads]);

	/* GCC would move a negation into an operand that is a multiply-add, and so change the sign
	   of a zero. Only x86 has all four forms in vectors.  */
	negated ^= subtracts && !leads;
#ifdef TARGET_AVX512F
	if (subtracts && leads)
		return internal_call(negated ? IFN_FNMS : IFN_FMS, type, { a, b, c });
#else
	if (subtracts && leads)
		c = compute(type, NEGATE_EXPR, c);
#endif
	return internal_call(negated ? IFN_FNMA : IFN_FMA, type, { a, b, c });
}

tree code_writer::rare_selection(expr *e)
{
	tree result = variable(to_tree_type(e->type)), done = new_label();

	set(result, value(e->arg[1]));

	tree rare = unless(value(e->arg[0]));
	size_t kept = known_in_order.size();

	jump(done);
	place(rare);
	add(gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
	set(result, value(e->arg[2]));
	place(done);
	forget_since(kept);
	return result;
}

tree code_writer::selection(expr *e)
{
	if (core::mends_nan(e) && !e->type.lanes)
		return rare_selection(e);

	tree type = to_tree_type(e->type), test = value(e->arg[0]), yes = value(e->arg[1]),
	     no = value(e->arg[2]);

	if (e->type.bits > 1)
		return compute(type, VECTOR_TYPE_P(TREE_TYPE(test)) ? VEC_COND_EXPR : COND_EXPR,
			       test, yes, no);
	if (integer_zerop(no))
		return compute(type, BIT_AND_EXPR, test, yes);
	if (integer_onep(yes))
		return compute(type, BIT_IOR_EXPR, test, no);

	tree fails = compute(type, BIT_NOT_EXPR, test);

	if (integer_onep(no))
		return compute(type, BIT_IOR_EXPR, fails, yes);
	no = compute(type, BIT_AND_EXPR, fails, no);
	return integer_zerop(yes)
		       ? no
		       : compute(type, BIT_IOR_EXPR, compute(type, BIT_AND_EXPR, test, yes), no);
}

tree code_writer::division(expr *e, tree type, tree a, tree b)
{
	tree_code code = codes.at(e->op);
	tree one = build_one_cst(type);

	if (FLOAT_TYPE_P(type))
		return compute(type, RDIV_EXPR, a, b);
	/* The divisor is a positive constant. */
	if (VECTOR_TYPE_P(type))
		return compute(type, code, a, b);
	if (TREE_CODE(b) == INTEGER_CST && tree_int_cst_sgn(b) > 0)
		return code == FLOOR_DIV_EXPR && integer_pow2p(b)
			       ? compute(type, RSHIFT_EXPR, a,
					 build_int_cst(integer_type_node, tree_log2(b)))
			       : compute(type, code, a, b);
	b = compute(type, COND_EXPR, compute(boolean_type_node, EQ_EXPR, b, build_zero_cst(type)),
		    one, b);
	if (TYPE_UNSIGNED(type))
		return compute(type, code, a, b);

	tree is_lowest = compute(boolean_type_node, EQ_EXPR, a, TYPE_MIN_VALUE(type));
	tree negates = compute(boolean_type_node, EQ_EXPR, b, build_minus_one_cst(type));

	return compute(type, code, a,
		       compute(type, COND_EXPR,
			       compute(boolean_type_node, BIT_AND_EXPR, is_lowest, negates), one,
			       b));
}

tree code_writer::operation(expr *e, tree type, tree a, tree b)
{
	tree_code code = codes.at(e->op);

	if (POINTER_TYPE_P(type) && code == PLUS_EXPR)
		return compute(type, POINTER_PLUS_EXPR, a, cast(sizetype, b));
	if (b && (e->op == core::OP_DIV || e->op == core::OP_MOD || e->op == core::OP_FLOOR_DIV))
		return division(e, type, a, b);
	/* GCC 12.2's vectoriser fuses a product with sums of alternating signs, even under
	   -ffp-contract=off. It does not look through parentheses.  */
	if (is_vectorised && !user.fast_math && code == MULT_EXPR && SCALAR_FLOAT_TYPE_P(type))
		return compute(type, PAREN_EXPR, compute(type, code, a, b));
	if (e->type.kind != core::KIND_SIGNED)
		return compute(type, code, a, b);

	tree wrapping = unsigned_type_for(type);

	if (code == ABS_EXPR)
		return cast(type, compute(wrapping, ABSU_EXPR, a));
	if (code != PLUS_EXPR && code != MINUS_EXPR && code != MULT_EXPR && code != NEGATE_EXPR)
		return compute(type, code, a, b);
	a = cast(wrapping, a);
	return cast(type, compute(wrapping, code, a, b ? cast(wrapping, b) : b));
}

tree code_writer::new_value(expr *e, tree type)
{
	if (tree vector = vector_value(e, type))
		return vector;
	switch (e->op) {
	case core::OP_CONVERT:
		return cast(type, value(e->arg[0]));
	case core::OP_SELECT:
		return selection(e);
	case core::OP_CALL:
		return library_call(e, type);
	default:
		if (e->value)
			return multiply_add(e, type);

		tree first = value(e->arg[0]);

		return operation(e, type, first, e->arg[1] ? value(e->arg[1]) : NULL_TREE);
	}
}

tree code_writer::value(expr *e)
{
	auto found = known.find(e);

	if (found != known.end())
		return found->second;

	tree type = to_tree_type(e->type);

	switch (e->op) {
	case core::OP_INTEGER:
		return build_int_cst(type, e->value);
	case core::OP_REAL: {
		REAL_VALUE_TYPE real;

		real_from_string3(&real, e->name, TYPE_MODE(type));
		return build_real(type, real);
	}
	case core::OP_TEMP:
		used.insert(e);
		return local(e);
	case core::OP_OBJECT:
		return address_of(region);
	default:
		tree result = new_value(e, type);

		known_in_order.push_back(e);
		return known[e] = result;
	}
}

/* What BLOCK computes is not known after it. */
void code_writer::write_branch(const core::block &block)
{
	size_t kept = known_in_order.size();
	int before = times_forgotten;

	write(block);
	if (times_forgotten != before)
		return forget();
	forget_since(kept);
}

void code_writer::write_if(const core::code &code)
{
	tree otherwise = unless(code.value->type.lanes ? any_lane(code.value) : value(code.value)),
	     done = new_label();

	if (code.is_rare)
		add(gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
	write_branch(code.body);
	jump(done);
	place(otherwise);
	write_branch(code.otherwise);
	place(done);
}

void code_writer::write_loop(const core::code &loop)
{
	tree counter = local(loop.local), type = TREE_TYPE(counter), end = variable(type),
	     top = new_label();

	set(end, value(loop.end));
	set(counter, value(loop.value));
	forget();
	place(top);

	tree more = compute(boolean_type_node, loop.amount > 0 ? LT_EXPR : GT_EXPR, counter, end);

	if (loop.tag == core::LOOP_VECTOR)
		more = internal_call(IFN_ANNOTATE, boolean_type_node,
				     { more,
				       build_int_cst(integer_type_node, annot_expr_ivdep_kind),
				       integer_zero_node });

	tree exit = unless(more);

	write(loop.body);
	where = loop.where;
	add(gimple_build_assign(counter, PLUS_EXPR, counter, build_int_cst(type, loop.amount)));
	jump(top);
	place(exit);
	forget();
}

void code_writer::write(const core::code &code)
{
	std::vector<tree> args;

	where = code.where;
	switch (code.kind) {
	case core::CODE_SET: {
		tree result = value(code.value);

		return set(target(code.local), result);
	}
	case core::CODE_PIN:
		return write_pin(code);
	case core::CODE_JOIN:
		return write_join(code);
	case core::CODE_LOAD: {
		if (code.mask)
			return write_masked_load(code);

		tree result = load(to_tree_type(code.local->type), value(code.address));

		return set(target(code.local), result);
	}
	case core::CODE_EXTEND:
		return write_extending_load(code);
	case core::CODE_TRUNCATE:
		return write_truncating_store(code);
	case core::CODE_STORE: {
		if (code.mask)
			return write_special_store(code);

		tree address = value(code.address);

		return store(address, 0, value(code.value));
	}
	case core::CODE_STREAM:
		return write_special_store(code);
	case core::CODE_ARRAY:
		return set(target(code.local), array(code.amount, 64));
	case core::CODE_IF:
		return write_if(code);
	case core::CODE_FOR:
		return write_loop(code);
	case core::CODE_PREFETCH:
		/* For reading. A locality of 2 means the second level, and 3 the first. */
		add(gimple_build_call(builtin_decl_explicit(BUILT_IN_PREFETCH), 3,
				      value(code.address), integer_zero_node,
				      build_int_cst(integer_type_node, 2 + code.amount)));
		return;
	case core::CODE_CALL:
		each (arg, code.args)
			args.push_back(value(*arg));
		if (code.library)
			args.push_back(address_of(
				builtin_decl_explicit(built_in_function(code.library->value))));
		call(code.callee, void_type_node, args);
	}
}

void code_writer::write(const core::block &block)
{
	each (code, block)
		write(**code);
}
