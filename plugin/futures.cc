/* Spells a region's future_edits. The slots are an array on the stack, and each edit tests them in
   line, so a region that gets no futures pays for no calls.  */
#include "writer.h"

namespace {
tree word(int64_t value)
{
	return build_int_cst(to_tree_type(core::index_type), value);
}

/* Goes on if any of FUTURES is not null. */
tree unless_any(writer &out, const std::vector<tree> &futures)
{
	tree any = word(0);

	for (tree future : futures)
		any = out.compute(TREE_TYPE(any), BIT_IOR_EXPR, any,
				  out.cast(TREE_TYPE(any), future));
	return out.unless(any);
}

void set_from_double(writer &out, tree variable, tree value)
{
	out.set(variable, SCALAR_FLOAT_TYPE_P(TREE_TYPE(variable))
				  ? value
				  : out.cast(TREE_TYPE(word(0)), value));
}

tree replace_name(tree *node, int *descend, void *data)
{
	auto &changes =
		*static_cast<std::map<tree, tree> *>(static_cast<walk_stmt_info *>(data)->info);

	*descend =
		EXPR_P(*node) || TREE_CODE(*node) == CONSTRUCTOR || TREE_CODE(*node) == TREE_LIST;
	if (changes.count(*node))
		*node = changes[*node];
	return NULL_TREE;
}
} // namespace

future_slots::future_slots(exported &function, const core::region &region, writer &enter,
			   tree frame)
	: function(function), region(region), frame(frame)
{
	std::map<tree, tree> changes;
	walk_stmt_info info = {};

	if (!region.futures.variables.count)
		return;
	slots = enter.array(8 * int64_t(region.futures.variables.count), 8);
	each (variable, region.futures.variables) {
		tree &decl = function.variables[(*variable)->value];

		enter.store(slots, 8 * int64_t(numbers.size()), null_pointer_node);
		numbers.emplace(*variable, int(numbers.size()));
		/* An SSA name could not be given its value later. */
		if (TREE_CODE(decl) == SSA_NAME) {
			tree name = decl;

			changes[name] = decl = enter.variable(TREE_TYPE(name));
		}
	}
	info.info = &changes;
	for (const site &place : function.sites)
		if (!changes.empty() && !gimple_has_substatements(place.stmt))
			walk_gimple_op(place.stmt, replace_name, &info);
	for (auto &change : changes)
		release_ssa_name(change.first);
	if (region.clauses.is_routine)
		expected = enter.call("stencil_expected", ptr_type_node, { frame });
}

tree future_slots::future_of(writer &out, core::expr *e)
{
	return e && numbers.count(e) ? out.load(ptr_type_node, slots, 8 * int64_t(numbers[e]))
				     : null_pointer_node;
}

tree future_slots::slot_of(writer &out, core::expr *variable)
{
	return out.compute(ptr_type_node, POINTER_PLUS_EXPR, slots,
			   size_int(8 * numbers[variable]));
}

tree future_slots::value_of(writer &out, core::expr *e)
{
	REAL_VALUE_TYPE real;

	if (!e)
		return build_zero_cst(double_type_node);
	if (e->op == core::OP_VARIABLE)
		return out.cast(double_type_node, function.variables[e->value]);
	if (e->op == core::OP_INTEGER)
		return build_real_from_int_cst(double_type_node,
					       build_int_cst(to_tree_type(e->type), e->value));
	real_from_string(&real, e->name);
	return build_real(double_type_node, real);
}

void future_slots::copy(writer &out, core::expr *variable, core::expr *source)
{
	tree future = future_of(out, source),
	     done = unless_any(out, { future_of(out, variable), future });

	out.call("stencil_copy_future", void_type_node, { frame, slot_of(out, variable), future });
	out.place(done);
}

void future_slots::derive(writer &out, const core::future_edit &edit)
{
	tree a = future_of(out, edit.operands[0]), b = future_of(out, edit.operands[1]);
	tree done = unless_any(out, { future_of(out, edit.variable), a, b });

	out.call("stencil_derive", void_type_node,
		 { frame, slot_of(out, edit.variable), word(edit.operation),
		   word(edit.variable->type.bytes), a, value_of(out, edit.operands[0]), b,
		   value_of(out, edit.operands[1]) });
	out.place(done);
}

/* If VARIABLE has a future, it gets what the runtime's function NAME returns. */
void future_slots::ask(writer &out, core::expr *variable, const char *name, std::vector<tree> args)
{
	tree done = unless_any(out, { future_of(out, variable) });

	args.insert(args.begin(), { frame, slot_of(out, variable) });
	set_from_double(out, function.variables[variable->value],
			out.call(name, double_type_node, args));
	out.place(done);
}

void future_slots::write(writer &out, const core::future_edit &edit, gimple *stmt)
{
	switch (edit.kind) {
	case core::FUTURE_DROP:
	case core::FUTURE_COPY:
		return copy(out, edit.variable, edit.operands[0]);
	case core::FUTURE_DERIVE:
		return derive(out, edit);
	case core::FUTURE_PRINT:
		gcc_unreachable();
	case core::FUTURE_RESOLVE:
		return ask(out, edit.variable, "stencil_resolve", {});
	case core::FUTURE_COMPARE:
		return ask(out, edit.variable, "stencil_compare",
			   { future_of(out, edit.operands[0]), value_of(out, edit.operands[0]),
			     word(edit.minds_nan) });
	case core::FUTURE_STORE:
		if (!can_touch_operands(stmt))
			return ask(out, edit.variable, "stencil_resolve", {});
		return ask(out, edit.variable, "stencil_store_future",
			   { out.address_of(gimple_get_lhs(stmt)) });
	case core::FUTURE_RETURN:
		return ask(out, edit.variable, "stencil_return_future", { expected });
	case core::FUTURE_EXPECT:
		copy(out, edit.variable, nullptr);
		out.call("stencil_expect", void_type_node, { slot_of(out, edit.variable) });
		return;
	case core::FUTURE_LOAD:
		copy(out, edit.variable, nullptr);
		if (!is_gimple_assign(stmt) || !can_touch_operands(stmt))
			out.call("stencil_flush", void_type_node, { frame });
		else
			receive(out, edit.variable,
				out.call("stencil_load_future", ptr_type_node,
					 { frame, out.address_of(gimple_assign_rhs1(stmt)),
					   word(edit.variable->type.bytes) }));
	}
}

void future_slots::resolve_within(writer &out, int begin, int end)
{
	std::set<int> used;

	each (edit, region.futures.edits)
		for (core::expr *e : { edit->variable, edit->operands[0], edit->operands[1] })
			if (edit->at >= begin && edit->at < end && numbers.count(e))
				used.insert(numbers[e]);
	for (int number : used)
		ask(out, region.futures.variables.at[number], "stencil_resolve", {});
}

tree future_slots::future_in(writer &out, tree operand)
{
	each (variable, region.futures.variables)
		if (function.variables[(*variable)->value] == operand)
			return future_of(out, *variable);
	return null_pointer_node;
}

tree future_slots::print_later(writer &out, gcall *call)
{
	using core::stencil_print;
	std::vector<tree> words, reals;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		tree arg = unshare_expr(gimple_call_arg(call, i)), type = TREE_TYPE(arg);

		if (TYPE_MAIN_VARIANT(type) == double_type_node)
			reals.push_back(arg);
		else if ((INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) &&
			 TYPE_PRECISION(type) <= 64)
			words.push_back(arg);
		else
			return out.new_label();
		if (!is_gimple_val(arg))
			return out.new_label();
	}
	if (words.size() > core::STENCIL_PRINTED_WORDS ||
	    reals.size() > core::STENCIL_PRINTED_REALS || gimple_call_va_arg_pack_p(call))
		return out.new_label();
	words.resize(core::STENCIL_PRINTED_WORDS, word(0));
	reals.resize(core::STENCIL_PRINTED_REALS, build_zero_cst(double_type_node));
	words.insert(words.end(), reals.begin(), reals.end());

	tree print = out.array(sizeof(stencil_print), alignof(stencil_print));
	int64_t offset = 0;

	out.store(print, offsetof(stencil_print, function),
		  out.address_of(gimple_call_fndecl(call)));
	for (tree arg : words) {
		out.store(print, int64_t(offsetof(stencil_print, words)) + offset,
			  INTEGRAL_TYPE_P(TREE_TYPE(arg)) ? out.cast(TREE_TYPE(word(0)), arg)
							  : arg);
		out.store(print, int64_t(offsetof(stencil_print, futures)) + offset,
			  future_in(out, arg));
		offset += 8;
	}

	tree is_later = out.call("stencil_print_later", TREE_TYPE(word(0)), { frame, print });

	return out.unless(out.compute(boolean_type_node, EQ_EXPR, is_later, word(0)));
}

void future_slots::receive(writer &out, core::expr *variable, tree future)
{
	out.store(slots, 8 * int64_t(numbers[variable]), future);
}

void future_slots::close(writer &out)
{
	each (variable, region.futures.variables) {
		bool is_live = false;

		each (live_out, region.futures.live_outs)
			is_live |= *live_out == *variable;
		if (!is_live)
			copy(out, *variable, nullptr);
	}
	each (variable, region.futures.live_outs)
		ask(out, *variable, "stencil_resolve", {});
}
