/* What stands before a statement of the skeleton, so that it sees the effects of queued nests. */
#include "writer.h"

namespace {
tree word(int64_t value)
{
	return build_int_cst(to_tree_type(core::index_type), value);
}

bool is_memory(tree ref)
{
	return ref && !is_gimple_reg(ref) && !is_gimple_min_invariant(ref) &&
	       TREE_CODE(ref) != CONSTRUCTOR && TREE_CODE(get_base_address(ref)) != STRING_CST;
}

bool can_touch(tree ref)
{
	return !is_memory(ref) ||
	       (TREE_CODE(ref) != BIT_FIELD_REF && TREE_CODE(ref) != WITH_SIZE_EXPR &&
		!(TREE_CODE(ref) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(ref, 1))) &&
		!(VAR_P(ref) && DECL_HARD_REGISTER(ref)) && int_size_in_bytes(TREE_TYPE(ref)) >= 0);
}

void touch_operands(writer &out, tree frame, gimple *stmt)
{
	if (is_gimple_assign(stmt))
		touch(out, frame, gimple_assign_rhs1(stmt), false);
	for (unsigned i = 0; is_gimple_call(stmt) && i < gimple_call_num_args(stmt); i++)
		touch(out, frame, gimple_call_arg(stmt, i), false);
	touch(out, frame, gimple_get_lhs(stmt),
	      is_gimple_assign(stmt) ? core::STENCIL_OVERWRITES : 1);
}

/* The arguments of CALL that may point to a grid. */
std::vector<tree> pointers_of(gimple *call)
{
	std::vector<tree> pointers;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		if (points_to_data(gimple_call_arg(call, i)))
			pointers.push_back(unshare_expr(gimple_call_arg(call, i)));
	return pointers;
}

/* In a `resident` scope: a library is given POINTER. */
void expose(writer &out, tree frame, tree pointer)
{
	tree object = TREE_CODE(pointer) == ADDR_EXPR ? get_base_address(TREE_OPERAND(pointer, 0))
						      : NULL_TREE;

	if (object && SSA_VAR_P(object) && can_touch(object))
		touch(out, frame, object, true);
	else
		out.call("stencil_expose", void_type_node, { pointer });
}

tree names_text(const core::region &region, int at)
{
	core::name_list names = core::names_of_call(&region, at);

	return string_of(core::joined_names(region.pool->arena, names));
}

/* Returns the variable through which CALL now goes, for the caller to declare. */
tree redirect(writer &out, tree frame, gcall *call, const core::region &region,
	      const core::host_fence &fence)
{
	tree callee = gimple_call_fndecl(call), helper = sure_helper_of(call),
	     target = gimple_call_fn(call);

	if (TREE_CODE(target) == OBJ_TYPE_REF)
		target = OBJ_TYPE_REF_EXPR(target);

	tree plain = callee ? address_of_function(out, callee) : out.cast(ptr_type_node, target);
	tree key = helper ? out.address_of(second_entry_of(helper, region.clauses).clone) : plain;
	tree entry = out.call(fence.together ? "stencil_call_together" : "stencil_call",
			      ptr_type_node, { frame, key, names_text(region, fence.at) });
	tree chosen = create_tmp_var_raw(build_pointer_type(gimple_call_fntype(call)));

	out.set(chosen, plain);

	tree unknown = out.unless(entry);

	out.set(chosen, entry);
	if (!gimple_call_lhs(call) && !VOID_TYPE_P(gimple_call_return_type(call)))
		out.call("stencil_expect", void_type_node,
			 { build_int_cst(ptr_type_node, core::STENCIL_UNREAD_RESULT) });
	out.place(unknown);
	gimple_call_set_nothrow(call, gimple_call_nothrow_p(call));
	gimple_call_set_fn(call, chosen);
	return chosen;
}

gimple_seq flush_statements(tree frame, location_t where)
{
	writer out(where);

	out.call("stencil_flush", void_type_node, { frame });
	return gimple_seq_alloc_with_stmt(out.finish());
}

/* Does the work of ENTRY, a region's call of stencil_enter, and changes the end of that region. */
void join_region(writer &out, tree caller, gcall *entry)
{
	tree frame = gimple_call_lhs(entry);
	writer end(gimple_location(entry));
	gimple *body = entry;

	always_enter(entry);
	while (gimple_code(body) != GIMPLE_TRY)
		body = body->next;
	out.set(frame,
		out.call("stencil_join", ptr_type_node, { caller, gimple_call_arg(entry, 0) }));
	end.call("stencil_part", void_type_node, { caller, frame, gimple_call_arg(entry, 0) });
	gimple_try_set_cleanup(as_a<gtry *>(body), gimple_seq_alloc_with_stmt(end.finish()));
}
} // namespace

/* Outside position-independent code, the address of another library's function would otherwise be
   that of a stub.  */
void avoid_plt(tree function)
{
	if (DECL_EXTERNAL(function) && !flag_pic &&
	    !lookup_attribute("noplt", DECL_ATTRIBUTES(function)))
		DECL_ATTRIBUTES(function) =
			tree_cons(get_identifier("noplt"), NULL_TREE, DECL_ATTRIBUTES(function));
}

tree address_of_function(writer &out, tree function)
{
	avoid_plt(function);
	return out.address_of(function);
}

void touch(writer &out, tree frame, tree ref, int writes)
{
	if (is_memory(ref))
		out.call("stencil_touch", void_type_node,
			 { frame, out.address_of(ref), word(int_size_in_bytes(TREE_TYPE(ref))),
			   word(writes), out.statement });
}

bool can_touch_operands(gimple *stmt)
{
	if (is_gimple_assign(stmt))
		return can_touch(gimple_assign_lhs(stmt)) && can_touch(gimple_assign_rhs1(stmt));
	for (unsigned i = 0; is_gimple_call(stmt) && i < gimple_call_num_args(stmt); i++)
		if (!can_touch(gimple_call_arg(stmt, i)))
			return false;
	return is_gimple_call(stmt) && can_touch(gimple_call_lhs(stmt));
}

void rewriter::add_call_fence(writer &out, tree frame, const core::region &region,
			      const core::host_fence &fence)
{
	/* The most that a clock fills, a timespec. */
	const int64_t clock_bytes = 16;
	const core::instr &instr = function.listing.instrs.at[fence.at];
	auto *call = as_a<gcall *>(function.sites[instr.site].stmt);

	if (instr.callee == core::CALLS_REGION) {
		join_region(out, frame, call);
		edit_at(instr.site).replacement = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
		return;
	}
	if (instr.callee == core::CALLS_HEAP && fence.fence == core::FENCE_TOUCH) {
		edit_at(instr.site).replacement =
			heap_call(frame, call, names_text(region, fence.at));
		return;
	}
	if (fence.joins || fence.fence != core::FENCE_FLUSH || region.clauses.residents.count ||
	    instr.callee == core::CALLS_CLOCK)
		touch_operands(out, frame, call);
	if (fence.joins) {
		edit_at(instr.site).variable = redirect(out, frame, call, region, fence);
	} else if (instr.callee == core::CALLS_NOWAIT) {
		out.call("stencil_nowait", void_type_node,
			 { frame, string_of(instr.subject + std::string(" ")) });
	} else if (instr.callee == core::CALLS_MESSAGE && fence.fence == core::FENCE_TOUCH &&
		   !region.clauses.residents.count) {
		writer after(gimple_location(call));

		fence_message(out, frame, call);
		after.call("stencil_passed", void_type_node, { frame });
		gimple_seq_add_stmt(&edit_at(instr.site).after, after.finish());
	} else if (instr.callee == core::CALLS_STRINGS && fence.fence == core::FENCE_TOUCH) {
		fence_strings(out, frame, call);
	} else if (fence.fence == core::FENCE_TOUCH) {
		for (tree pointer : pointers_of(call))
			expose(out, frame, pointer);
	} else if (instr.callee == core::CALLS_CLOCK) {
		for (tree pointer : pointers_of(call))
			out.call("stencil_touch", void_type_node,
				 { frame, pointer, word(clock_bytes), word(true), out.statement });
		out.call("stencil_clock", void_type_node, { frame, names_text(region, fence.at) });
	} else if (region.clauses.residents.count) {
		out.call("stencil_trust", void_type_node, { names_text(region, fence.at) });
	} else {
		out.call("stencil_call", ptr_type_node,
			 { frame, null_pointer_node, names_text(region, fence.at) });
	}
}

/* The copy follows the loop's last jump, and is entered at its head. No edit has been applied. */
void rewriter::add_loop_copy(tree frame, const core::host_fence &fence, future_slots *slots)
{
	int head = function.listing.instrs.at[fence.at].site,
	    last = function.listing.instrs.at[fence.loop_end - 1].site;
	writer out(gimple_location(function.sites[last].stmt));
	gimple_seq loop = copy_statements(function.sites[head].stmt, function.sites[last].stmt);
	tree copy = out.unless(
		out.call(fence.has_calls ? "stencil_keeps_calls" : "stencil_keeps_fences",
			 TREE_TYPE(word(0)), { frame }));

	gimple_seq_add_stmt(&edit_at(head).after, out.finish());
	gimple_seq_add_stmt(&edit_at(last).after, gimple_build_label(copy));
	if (slots) {
		writer entrance(gimple_location(function.sites[last].stmt));

		slots->resolve_within(entrance, fence.at, fence.loop_end);
		gimple_seq_add_stmt(&edit_at(last).after, entrance.finish());
	}
	gimple_seq_add_seq_without_update(&edit_at(last).after, loop);
}

void rewriter::add_fence(tree frame, const core::region &region, const core::host_fence &fence)
{
	const core::instr &instr = function.listing.instrs.at[fence.at];
	gimple *stmt = function.sites[instr.site].stmt;
	writer out(gimple_location(stmt));
	/* Not one that only stands for a whole loop. */
	bool is_call = instr.callee && (instr.callee != core::CALLS_REGION || fence.joins) &&
		       can_touch_operands(stmt);
	bool is_access = !is_call && fence.fence == core::FENCE_TOUCH && is_gimple_assign(stmt) &&
			 can_touch_operands(stmt);

	/* Most fences are these, and a test for a profile at each would double GCC's time. */
	if (is_access) {
		out.statement = string_of(core::host_statement_text(&region, fence.at));
		edit_at(instr.site).names_statement = true;
	}
	if (fence.fence == core::FENCE_OUTPUT && flag_exceptions && is_gimple_call(stmt) &&
	    !gimple_call_nothrow_p(as_a<gcall *>(stmt)))
		edit_at(instr.site).on_throw = flush_statements(frame, gimple_location(stmt));
	if (fence.fence == core::FENCE_OUTPUT && instr.callee != core::CALLS_NOWAIT)
		out.call("stencil_output", void_type_node, { frame });
	else if (is_call)
		add_call_fence(out, frame, region, fence);
	else if (is_access)
		touch_operands(out, frame, stmt);
	else
		out.call(fence.fence == core::FENCE_FLUSH_TOGETHER ? "stencil_flush_together"
								   : "stencil_flush",
			 void_type_node, { frame });
	gimple_seq_add_stmt(&edit_at(instr.site).before, out.finish());
}

void rewriter::add_fences(tree frame, const core::region &region, future_slots *slots)
{
	std::map<int, core::host_fence> strongest;

	each (fence, region.fences) {
		core::host_fence &known = strongest[function.listing.instrs.at[fence->at].site];

		if (fence->fence > known.fence)
			known = *fence;
	}
	/* A fence may change its call, so the copies come first. */
	for (auto &fence : strongest)
		if (fence.second.loop_end)
			add_loop_copy(frame, fence.second, slots);
	for (auto &fence : strongest)
		if (!fence.second.loop_end && !(slots && fence.second.loads_future))
			add_fence(frame, region, fence.second);
}
