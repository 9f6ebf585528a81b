/* The core's vector operations as GIMPLE. Masked and streaming accesses are x86 assembly, since
   GCC's passes drop the streaming hint, and its masked accesses are the vectoriser's own.  */
#include "writer.h"

using core::expr;

namespace {
tree operand(const char *constraint, tree value)
{
	tree text = build_string(int(strlen(constraint)) + 1, constraint);

	return build_tree_list(build_tree_list(NULL_TREE, text), value);
}

/* In both dialects. The destination comes first in OPERANDS. */
std::string spelled(const std::string &mnemonic, const std::vector<std::string> &operands)
{
	std::string forward = operands[0], backward = operands[0];

	for (size_t i = 1; i < operands.size(); i++) {
		forward += ", " + operands[i];
		backward.insert(0, operands[i] + ", ");
	}
	return mnemonic + "\t{" + backward + "|" + forward + "}";
}

internal_fn function_called(const char *name)
{
	static const std::pair<const char *, internal_fn> functions[] = {
		{ "sqrt", IFN_SQRT },	{ "floor", IFN_FLOOR }, { "ceil", IFN_CEIL },
		{ "trunc", IFN_TRUNC }, { "rint", IFN_RINT },	{ "nearbyint", IFN_NEARBYINT }
	};

	for (auto [stem, function] : functions)
		if (startswith(name, stem))
			return function;
	gcc_unreachable();
}

tree bytes_at(tree address, int64_t count)
{
	return memory_at(build_vector_type(unsigned_char_type_node, count), address, 0);
}

bool in_mask_register(tree mask)
{
	return !VECTOR_MODE_P(TYPE_MODE(TREE_TYPE(mask)));
}

std::string masked_move(core::type type, tree mask)
{
	if (in_mask_register(mask))
		return "vmovdqu" + std::to_string(type.bits);
	return type.bits == 64 ? "vmaskmovpd" : "vmaskmovps";
}
} // namespace

void writer::assembly(const std::string &text, tree output, const std::vector<tree> &inputs)
{
	vec<tree, va_gc> *ins = nullptr, *outs = nullptr;

	vec_safe_push(outs, output);
	for (tree input : inputs)
		vec_safe_push(ins, input);

	gasm *stmt = gimple_build_asm_vec(text.c_str(), ins, outs, nullptr, nullptr);

	add(stmt);
	/* GCC would copy the name of its file into the assembly, unescaped. */
	gimple_set_location(stmt, UNKNOWN_LOCATION);
}

void writer::pin(tree variable, tree value)
{
	assembly("", operand("=r", variable), { operand("0", value) });
}

void code_writer::write_pin(const core::code &code)
{
	tree input = value(code.value);

	pin(target(code.local), input);
}

/* Whether some lane is in neither mask register. GCC would take three instructions to tell. */
tree code_writer::lacks_lane(tree a, tree b, int lanes)
{
	tree bits = build_nonstandard_integer_type(lanes, true),
	     lacks = variable(boolean_type_node);
	const char *mnemonic = lanes == 8    ? "kortestb"
			       : lanes == 16 ? "kortestw"
			       : lanes == 32 ? "kortestd"
					     : "kortestq";

	assembly(spelled(mnemonic, { "%1", "%2" }), operand("=@ccnc", lacks),
		 { operand("k", evaluate(build1(VIEW_CONVERT_EXPR, bits, a))),
		   operand("k", evaluate(build1(VIEW_CONVERT_EXPR, bits, b))) });
	return lacks;
}

tree code_writer::any_lane(expr *mask)
{
	bool is_inverted = mask->op == core::OP_NEGATE;
	tree lanes = value(is_inverted ? mask->arg[0] : mask), bits;

	if (in_mask_register(lanes) && is_inverted && mask->arg[0]->op == core::OP_OR)
		return lacks_lane(value(mask->arg[0]->arg[0]), value(mask->arg[0]->arg[1]),
				  mask->type.lanes);
	if (in_mask_register(lanes)) {
		bits = evaluate(build1(VIEW_CONVERT_EXPR,
				       build_nonstandard_integer_type(mask->type.lanes, true),
				       lanes));
	} else if (available_isas() == 1U << core::STENCIL_NEON) {
		tree word = long_long_unsigned_type_node, size = TYPE_SIZE(word);
		tree halves = cast(build_vector_type(word, 2), lanes);

		bits = compute(
			word, is_inverted ? BIT_AND_EXPR : BIT_IOR_EXPR,
			evaluate(build3(BIT_FIELD_REF, word, halves, size, bitsize_zero_node)),
			evaluate(build3(BIT_FIELD_REF, word, halves, size, size)));
	} else {
		bits = variable(unsigned_type_node);
		assembly(spelled("vpmovmskb", { "%0", "%1" }), operand("=r", bits),
			 { operand("x", lanes) });
	}
	return compute(boolean_type_node, NE_EXPR, bits,
		       build_int_cst(TREE_TYPE(bits), -int(is_inverted)));
}

tree code_writer::instruction(expr *e, tree type)
{
	tree result = variable(type);
	std::vector<std::string> places = { "%0" };
	std::vector<tree> inputs;

	for (expr *arg : e->arg)
		if (arg) {
			inputs.push_back(operand(arg->type.lanes ? "v" : "n", value(arg)));
			places.push_back("%" + std::to_string(inputs.size()));
		}
	assembly(spelled(e->name, places), operand("=v", result), inputs);
	return result;
}

tree code_writer::vector_value(expr *e, tree type)
{
	if (!e->type.lanes && e->op == core::OP_BITS)
		return evaluate(build1(VIEW_CONVERT_EXPR, type, value(e->arg[0])));
	if (!e->type.lanes && e->op != core::OP_PART)
		return NULL_TREE;
	if (e->op == core::OP_MACHINE)
		return instruction(e, type);
	if (e->op == core::OP_ADD || e->op == core::OP_SUB)
		return NULL_TREE;

	tree a = value(e->arg[0]), b = e->arg[1] ? value(e->arg[1]) : NULL_TREE;

	switch (e->op) {
	case core::OP_CONVERT:
		return e->arg[0]->type.lanes ? internal_call(IFN_VEC_CONVERT, type, { a })
					     : evaluate(build_vector_from_val(type, a));
	case core::OP_BITS:
		return cast(type, a);
	case core::OP_PART:
		return evaluate(build3(BIT_FIELD_REF, type, a, TYPE_SIZE(type),
				       bitsize_int(e->value * e->type.bits)));
	case core::OP_UNPACK:
		return compute(type, e->value ? VEC_UNPACK_HI_EXPR : VEC_UNPACK_LO_EXPR, a);
	case core::OP_PACK:
		return compute(type, VEC_PACK_TRUNC_EXPR, a, b);
	case core::OP_SHUFFLE:
		return compute(type, VEC_PERM_EXPR, a, b, value(e->arg[2]));
	case core::OP_NEGATE:
		return e->type.bits == 1 ? compute(type, BIT_NOT_EXPR, a) : NULL_TREE;
	case core::OP_CALL:
		return internal_call(function_called(e->name), type, { a });
	default:
		return NULL_TREE;
	}
}

void code_writer::write_join(const core::code &code)
{
	vec<constructor_elt, va_gc> *parts = nullptr;
	tree type = to_tree_type(code.local->type);
	bool is_constant = true;

	each (arg, code.args) {
		CONSTRUCTOR_APPEND_ELT(parts, NULL_TREE, value(*arg));
		is_constant &= (*arg)->op == core::OP_INTEGER;
	}
	set(target(code.local), is_constant ? build_vector_from_ctor(type, parts)
					    : evaluate(build_constructor(type, parts)));
}

void code_writer::write_masked_load(const core::code &code)
{
	tree mask = value(code.mask), result = variable(to_tree_type(code.local->type));
	tree memory = operand("m", memory_at(TREE_TYPE(result), value(code.address), 0));
	std::string move = masked_move(code.local->type, mask);

	if (in_mask_register(mask))
		assembly(spelled(move, { "%0%{%1%}%{z%}", "%2" }), operand("=v", result),
			 { operand("Yk", mask), memory });
	else
		assembly(spelled(move, { "%0", "%1", "%2" }), operand("=x", result),
			 { operand("x", mask), memory });
	set(target(code.local), result);
}

void code_writer::write_extending_load(const core::code &code)
{
	tree result = variable(to_tree_type(code.local->type));
	tree memory = operand("m", bytes_at(value(code.address), code.amount));

	if (code.mask)
		assembly(spelled(code.callee, { "%0%{%1%}%{z%}", "%2" }), operand("=v", result),
			 { operand("Yk", value(code.mask)), memory });
	else
		assembly(spelled(code.callee, { "%0", "%1" }), operand("=v", result), { memory });
	set(target(code.local), result);
}

void code_writer::write_truncating_store(const core::code &code)
{
	tree vector = value(code.value), address = value(code.address), mask = value(code.mask);

	assembly(spelled(code.callee, { "%0%{%1%}", "%2" }),
		 operand("=m", bytes_at(address, code.amount)),
		 { operand("Yk", mask), operand("v", vector),
		   operand("m", bytes_at(address, code.amount)) });
}

void code_writer::write_special_store(const core::code &code)
{
	tree vector = value(code.value), address = value(code.address);
	tree memory = operand("=m", memory_at(TREE_TYPE(vector), address, 0));

	if (!code.mask)
		return assembly(spelled("vmovntps", { "%0", "%1" }), memory,
				{ operand("v", vector) });

	tree mask = value(code.mask), old = operand("m", memory_at(TREE_TYPE(vector), address, 0));
	std::string move = masked_move(code.value->type, mask);

	if (in_mask_register(mask))
		assembly(spelled(move, { "%0%{%1%}", "%2" }), memory,
			 { operand("Yk", mask), operand("v", vector), old });
	else
		assembly(spelled(move, { "%0", "%1", "%2" }), memory,
			 { operand("x", mask), operand("x", vector), old });
}
