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
bool is_exactly_rounded(const char *name)
{
	for (const char *stem : { "sqrt", "fabs", "copysign", "floor", "ceil", "trunc", "round",
				  "rint", "nearbyint", "lr", "llr", "fm", "is", "signbit", "ldexp",
				  "scalb", "fdim", "remainder", "finite" })
		if (startswith(name, stem))
			return true;
	return false;
}

tree operand(const char *constraint, tree value)
{
	tree text = build_string(int(strlen(constraint)) + 1, constraint);

	return build_tree_list(build_tree_list(NULL_TREE, text), value);
}
} // namespace

void code_writer::assembly(const char *text, tree output, const std::vector<tree> &inputs)
{
	vec<tree, va_gc> *ins = nullptr, *outs = nullptr;

	vec_safe_push(outs, output);
	for (tree input : inputs)
		vec_safe_push(ins, input);

	gasm *stmt = gimple_build_asm_vec(text, ins, outs, nullptr, nullptr);

	add(stmt);
	/* GCC would copy the name of its file into the assembly, unescaped. */
	gimple_set_location(stmt, UNKNOWN_LOCATION);
}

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
		     (!commutes && (user.level >= 3 || is_exactly_rounded(e->name) || is_power));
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

	if (negated != (subtracts && !leads))
		a = compute(type, NEGATE_EXPR, a);
	if (subtracts && leads)
		c = compute(type, NEGATE_EXPR, c);
	return internal_call(IFN_FMA, type, { a, b, c });
}

tree code_writer::selection(expr *e)
{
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

/* GCC would choose a permutation that overwrites an operand, and so costs a copy. */
tree code_writer::slide(expr *e, tree type)
{
	tree result = variable(type), low = value(e->arg[0]), high = value(e->arg[1]);
	tree words = build_int_cst(integer_type_node, e->arg[2]->value * e->type.bytes / 4);

	assembly("valignd\t{%3, %1, %2, %0|%0, %2, %1, %3}", operand("=v", result),
		 { operand("v", low), operand("v", high), operand("n", words) });
	return result;
}

tree code_writer::division(expr *e, tree type, tree a, tree b)
{
	tree_code code = codes.at(e->op);
	tree one = build_one_cst(type);

	if (FLOAT_TYPE_P(type))
		return compute(type, RDIV_EXPR, a, b);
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

	if (VECTOR_TYPE_P(TREE_TYPE(a)) && TREE_CODE_CLASS(code) == tcc_comparison)
		return compute(truth_type_for(TREE_TYPE(a)), code, a, b);
	if (POINTER_TYPE_P(type) && code == PLUS_EXPR)
		return compute(type, POINTER_PLUS_EXPR, a, cast(sizetype, b));
	if (b && (e->op == core::OP_DIV || e->op == core::OP_MOD || e->op == core::OP_FLOOR_DIV))
		return division(e, type, a, b);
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

tree code_writer::value(expr *e)
{
	tree type = to_tree_type(e->type), result;
	auto found = known.find(e);

	if (found != known.end())
		return found->second;
	switch (e->op) {
	case core::OP_INTEGER:
		return build_int_cst(type, e->value);
	case core::OP_REAL: {
		REAL_VALUE_TYPE real;

		real_from_string3(&real, e->name, TYPE_MODE(type));
		return build_real(type, real);
	}
	case core::OP_TEMP:
		return local(e);
	case core::OP_OBJECT:
		return address_of(region);
	case core::OP_CONVERT:
		result = cast(type, value(e->arg[0]));
		break;
	case core::OP_SELECT:
		result = selection(e);
		break;
	case core::OP_SLIDE:
		result = slide(e, type);
		break;
	case core::OP_CALL:
		result = library_call(e, type);
		break;
	default:
		if (e->value)
			return known[e] = multiply_add(e, type);
		result = value(e->arg[0]);
		result = operation(e, type, result, e->arg[1] ? value(e->arg[1]) : NULL_TREE);
	}
	return known[e] = result;
}

void code_writer::write_loop(const core::code &loop)
{
	tree counter = local(loop.local), type = TREE_TYPE(counter), end = variable(type),
	     top = new_label();
	auto annotate = [&](tree condition, annot_expr_kind kind) {
		gcall *note = gimple_build_call_internal(
			IFN_ANNOTATE, 3, condition, build_int_cst(integer_type_node, kind),
			build_int_cst(integer_type_node, kind == annot_expr_unroll_kind));

		gimple_call_set_lhs(note, variable(boolean_type_node));
		add(note);
		return gimple_call_lhs(note);
	};

	set(end, value(loop.end));
	set(counter, value(loop.value));
	place(top);

	tree more = compute(boolean_type_node, loop.amount > 0 ? LT_EXPR : GT_EXPR, counter, end);

	if (loop.tag != core::LOOP_SERIAL)
		more = annotate(more, annot_expr_ivdep_kind);
	if (loop.tag == core::LOOP_LANES)
		more = annotate(more, annot_expr_unroll_kind);

	tree exit = unless(more);

	write(loop.body);
	where = loop.where;
	add(gimple_build_assign(counter, PLUS_EXPR, counter, build_int_cst(type, loop.amount)));
	jump(top);
	place(exit);
}

/* As x86 assembly, since GCC's passes drop the streaming hint, and its masked stores are the
   vectoriser's own.  */
void code_writer::write_special_store(const core::code &code)
{
	tree vector = value(code.value), address = value(code.address);
	std::vector<tree> inputs = { operand("v", vector) };
	const char *text = "vmovntps\t{%1, %0|%0, %1}";

	if (code.kind == core::CODE_STORE_ALTERNATE) {
		tree even = build_int_cst(short_unsigned_type_node, 0x5555);

		inputs.push_back(operand(
			"Yk", compute(TREE_TYPE(even), LSHIFT_EXPR, even, value(code.end))));
		inputs.push_back(operand("m", memory_at(TREE_TYPE(vector), address, 0)));
		text = code.value->type.bytes == 8 ? "vmovupd\t{%1, %0%{%2%}|%0%{%2%}, %1}"
						   : "vmovups\t{%1, %0%{%2%}|%0%{%2%}, %1}";
	}
	assembly(text, operand("=m", memory_at(TREE_TYPE(vector), address, 0)), inputs);
}

void code_writer::write(const core::code &code)
{
	std::vector<tree> args;

	known.clear();
	where = code.where;
	switch (code.kind) {
	case core::CODE_SET:
		return set(local(code.local), value(code.value));
	case core::CODE_PIN:
		return assembly("", operand("=r", local(code.local)),
				{ operand("0", value(code.value)) });
	case core::CODE_LOAD:
		return set(local(code.local),
			   load(to_tree_type(code.local->type), value(code.address)));
	case core::CODE_STORE: {
		tree address = value(code.address);

		return store(address, 0, value(code.value));
	}
	case core::CODE_STREAM:
	case core::CODE_STORE_ALTERNATE:
		return write_special_store(code);
	case core::CODE_ARRAY:
		return set(local(code.local), array(code.amount, 64));
	case core::CODE_IF: {
		tree otherwise = unless(value(code.value));

		write(code.body);
		return place(otherwise);
	}
	case core::CODE_FOR:
		return write_loop(code);
	case core::CODE_PREFETCH:
		// For reading, into the second-level cache.
		add(gimple_build_call(builtin_decl_explicit(BUILT_IN_PREFETCH), 3,
				      value(code.address), integer_zero_node,
				      build_int_cst(integer_type_node, 2)));
		return;
	case core::CODE_CALL:
		each (arg, code.args)
			args.push_back(value(*arg));
		call(code.callee, void_type_node, args);
	}
}

void code_writer::write(const core::block &block)
{
	each (code, block)
		write(**code);
}
