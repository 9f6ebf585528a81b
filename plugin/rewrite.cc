/* The host's side of a region. The user's statements all stay where they are:

       frame = stencil_enter(&region);
       try {
	       stencil_flush(frame);                   before a call
	       if (!stencil_submit(frame, 0, words))   around a nest
		       the loops as written, with their OpenMP
       } finally {
	       stencil_leave(frame);
       }  */
#include "writer.h"

namespace {
tree word(int64_t value)
{
	return build_int_cst(to_tree_type(core::index_type), value);
}

void touch(writer &out, tree frame, tree ref, bool writes)
{
	tree base = get_base_address(ref);

	if (is_gimple_val(ref) || TREE_CODE(ref) == CONSTRUCTOR || TREE_CODE(base) == STRING_CST)
		return;
	out.call("stencil_touch", void_type_node,
		 { frame, out.address_of(ref), word(int_size_in_bytes(TREE_TYPE(ref))),
		   word(writes) });
}

bool can_touch(gimple *stmt)
{
	if (!is_gimple_assign(stmt))
		return false;
	for (tree ref : { gimple_assign_lhs(stmt), gimple_assign_rhs1(stmt) })
		if (TREE_CODE(ref) == BIT_FIELD_REF || int_size_in_bytes(TREE_TYPE(ref)) < 0)
			return false;
	return true;
}

/* It touches only what its pointers point to, and waits so that it tells the truth. */
bool reads_clock(gimple *stmt)
{
	static const std::set<std::string> clocks = { "clock",	  "clock_gettime", "gettimeofday",
						      "time",	  "timespec_get",  "omp_get_wtime",
						      "MPI_Wtime" };
	tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;

	return callee && DECL_EXTERNAL(callee) && !DECL_INITIAL(callee) &&
	       clocks.count(symbol_of(callee)) &&
	       (!gimple_call_lhs(stmt) || is_gimple_reg(gimple_call_lhs(stmt)));
}

void wait_for_clock(writer &out, tree frame, gimple *call)
{
	/* The largest that any of them fills, a timespec. */
	const int64_t bytes = 16;

	out.call("stencil_wait", void_type_node, { frame });
	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
			out.call("stencil_touch", void_type_node,
				 { frame, unshare_expr(gimple_call_arg(call, i)), word(bytes),
				   word(true) });
}

tree store_inputs(writer &out, const exported &function, const core::dispatch &dispatch)
{
	tree words = out.array(8 * int64_t(dispatch.word_count), 8);

	each (input, dispatch.inputs)
		out.store(words, 8 * int64_t(input->word),
			  input->leaf->op == core::OP_OBJECT
				  ? out.address_of(function.objects[input->leaf->value])
				  : function.variables[input->leaf->value]);
	return words;
}

/* Threads that a region starts each need the frame. */
tree share_frame(gimple_stmt_iterator *at, bool *, walk_stmt_info *info)
{
	if (auto *team = dyn_cast<gomp_parallel *>(gsi_stmt(*at))) {
		tree clause = build_omp_clause(gimple_location(team), OMP_CLAUSE_FIRSTPRIVATE);

		OMP_CLAUSE_DECL(clause) = static_cast<tree>(info->info);
		OMP_CLAUSE_CHAIN(clause) = gimple_omp_parallel_clauses(team);
		gimple_omp_parallel_set_clauses(team, clause);
	}
	return NULL_TREE;
}
} // namespace

/* An edit inside a helper's copy makes the copy replace the call. */
rewriter::edit &rewriter::edit_at(int number)
{
	for (int at = function.sites[number].caller; at >= 0; at = function.sites[at].caller)
		edits[function.sites[at].stmt].replacement = function.sites[at].copy;
	return edits[function.sites[number].stmt];
}

void rewriter::add_fence(tree frame, int number, core::fence fence)
{
	gimple *stmt = function.sites[number].stmt;
	writer out(gimple_location(stmt));

	if (fence == core::FENCE_OUTPUT) {
		out.call("stencil_output", void_type_node, { frame });
	} else if (fence == core::FENCE_TOUCH && can_touch(stmt)) {
		touch(out, frame, gimple_assign_rhs1(stmt), false);
		touch(out, frame, gimple_assign_lhs(stmt), true);
	} else if (fence == core::FENCE_FLUSH && reads_clock(stmt)) {
		wait_for_clock(out, frame, stmt);
	} else {
		out.call(fence == core::FENCE_FLUSH_TOGETHER ? "stencil_flush_together"
							     : "stencil_flush",
			 void_type_node, { frame });
	}
	gimple_seq_add_stmt(&edit_at(number).before, out.finish());
}

/* A check that is declined counts as failed, so that its sweep runs as written. */
void rewriter::add_check(writer &out, tree frame, int number, const core::dispatch &check)
{
	const core::transfer &output = *check.outputs.at;
	tree type = to_tree_type(output.leaf->type), failed = out.variable(type),
	     done = out.new_label();
	tree words = store_inputs(out, function, check);
	tree declined = out.unless(
		out.call("stencil_submit", TREE_TYPE(word(0)), { frame, word(number), words }));

	out.jump(done);
	out.place(declined);
	out.store(words, 8 * int64_t(output.word), build_one_cst(type));
	out.call("stencil_ran_as_written", void_type_node, { frame, word(number), words });
	out.place(done);
	out.set(failed, out.load(type, words, 8 * int64_t(output.word)));
	function.variables.resize(function.listing.variables.count);
	function.variables[output.leaf->value] = failed;
}

void rewriter::add_dispatch(tree frame, int number, const core::dispatch &dispatch)
{
	writer before(dispatch.where), after(dispatch.where);

	if (dispatch.is_check)
		return;
	if (number && (&dispatch)[-1].is_check)
		add_check(before, frame, number - 1, (&dispatch)[-1]);

	tree done = before.new_label(), words = store_inputs(before, function, dispatch);
	tree outcome =
		before.call("stencil_submit", TREE_TYPE(word(0)), { frame, word(number), words });
	tree declined = before.unless(outcome);
	tree taken_by_other =
		dispatch.collective
			? before.unless(before.compute(boolean_type_node, EQ_EXPR, outcome,
						       word(core::STENCIL_TAKEN)))
			: before.new_label();
	tree results = dispatch.outputs.count ? after.array(8 * int64_t(dispatch.word_count), 8)
					      : null_pointer_node;

	each (output, dispatch.outputs) {
		tree variable = function.variables[output->leaf->value];

		before.set(variable, before.load(to_tree_type(output->leaf->type), words,
						 8 * int64_t(output->word)));
		after.store(results, 8 * int64_t(output->word), variable);
	}
	before.place(taken_by_other);
	if (dispatch.collective && dispatch.outputs.count)
		before.call("stencil_rejoin", void_type_node, {});
	before.jump(done);
	before.place(declined);
	after.call("stencil_ran_as_written", void_type_node, { frame, word(number), results });
	gimple_seq_add_stmt(&edit_at(dispatch.first_site).before, before.finish());
	gimple_seq_add_stmt(&edit_at(dispatch.last_site).after, after.finish());
	gimple_seq_add_stmt(&edit_at(dispatch.last_site).after, gimple_build_label(done));
}

void rewriter::add_region(const marked_region &marked, const core::region &region,
			  const core::module &module)
{
	writer enter(marked.source->where), leave(marked.source->where);
	tree frame = enter.call("stencil_enter", ptr_type_node,
				{ enter.address_of(define_module(module)) });
	std::map<int, core::fence> fences;

	if (module.measure_block)
		enter.call("stencil_own_block", void_type_node,
			   { frame, store_inputs(enter, function, module.entry) });
	each (fence, region.fences) {
		core::fence &strongest = fences[function.listing.instrs.at[fence->at].site];

		strongest = std::max(strongest, fence->fence);
	}
	for (auto &fence : fences)
		add_fence(frame, fence.first, fence.second);
	for (int i = 0; i < module.dispatches.count; i++)
		add_dispatch(frame, i, module.dispatches.at[i]);
	leave.call("stencil_leave", void_type_node, { frame });
	enter.add(gimple_build_try(gimple_try_eval(marked.stmt),
				   gimple_seq_alloc_with_stmt(leave.finish()), GIMPLE_TRY_FINALLY));
	edits[marked.stmt].replacement = enter.finish();
	if (region.inner_team)
		teams.emplace_back(edits[marked.stmt].replacement, frame);
}

void rewriter::add_recall(const marked_region &marked)
{
	writer out(marked.source->where);

	out.call("stencil_flush", void_type_node, { null_pointer_node });
	gimple_seq_add_stmt(&edits[marked.stmt].before, out.finish());
}

tree rewriter::edit_stmt(gimple_stmt_iterator *at, bool *, walk_stmt_info *info)
{
	auto &edits = static_cast<rewriter *>(info->info)->edits;
	gimple *stmt = gsi_stmt(*at);
	auto found = edits.find(stmt);

	if (found == edits.end())
		return NULL_TREE;
	gsi_insert_seq_before_without_update(at, found->second.before, GSI_SAME_STMT);
	gsi_insert_seq_after_without_update(at, found->second.after, GSI_SAME_STMT);
	if (gbind *replacement = found->second.replacement) {
		tree result = gimple_get_lhs(stmt);

		if (result && TREE_CODE(result) == SSA_NAME)
			SSA_NAME_DEF_STMT(result) =
				gimple_seq_last_stmt(gimple_bind_body(replacement));
		/* The walk goes on into the replacement. */
		gsi_set_stmt(at, replacement);
	}
	return NULL_TREE;
}

void rewriter::apply()
{
	gimple_seq body = gimple_body(current_function_decl);
	walk_stmt_info info = {};

	for (const marked_region &marked : function.regions)
		if (!edits[marked.stmt].replacement)
			edits[marked.stmt].replacement = gimple_build_bind(
				NULL_TREE, gimple_try_eval(marked.stmt), NULL_TREE);
	info.info = this;
	walk_gimple_seq_mod(&body, edit_stmt, nullptr, &info);
	gimple_set_body(current_function_decl, body);
	for (auto &team : teams) {
		info.info = team.second;
		walk_gimple_seq(gimple_bind_body(team.first), share_frame, nullptr, &info);
	}
}
