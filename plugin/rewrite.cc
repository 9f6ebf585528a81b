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

tree load_local_cell(writer &out, tree frame, const exported &function, const core::expr *cell)
{
	tree type = to_tree_type(cell->type), address = write_address(out, function, cell->arg[0]);

	touch(out, frame, memory_at(type, address, 0), false);
	return out.load(type, address);
}

tree store_inputs(writer &out, tree frame, const exported &function, const core::dispatch &dispatch)
{
	tree words = out.array(8 * int64_t(dispatch.word_count), 8);

	each (input, dispatch.inputs) {
		const core::expr *leaf = input->leaf;

		out.store(words, 8 * int64_t(input->word),
			  leaf->op == core::OP_CELL ? load_local_cell(out, frame, function, leaf)
			  : leaf->op == core::OP_OBJECT
				  ? out.address_of(function.objects[leaf->value])
				  : function.variables[leaf->value]);
	}
	return words;
}

/* Copies to one array what the threads of a team must agree on, and sets its size in BYTES. */
tree store_private_inputs(writer &out, tree frame, const exported &function, tree words,
			  const core::dispatch &dispatch, int64_t &bytes)
{
	std::vector<tree> parts;

	auto add_part = [&](tree address, int64_t offset, int64_t size) {
		parts.push_back(
			memory_at(build_array_type_nelts(char_type_node, size), address, offset));
		bytes += size;
	};

	/* The x87's format has padding. */
	each (input, dispatch.private_values)
		add_part(words, 8 * int64_t(input->word), (input->leaf->type.bits + 7) / 8);
	each (input, dispatch.private_objects) {
		tree object = function.objects[input->leaf->value];

		touch(out, frame, object, false);
		add_part(out.address_of(object), 0, int_size_in_bytes(TREE_TYPE(object)));
	}

	tree all = out.array(bytes, 8);
	int64_t offset = 0;

	for (tree part : parts) {
		out.add(gimple_build_assign(memory_at(TREE_TYPE(part), all, offset), part));
		offset += int_size_in_bytes(TREE_TYPE(part));
	}
	return all;
}

/* Queued nests must not outlive what a routine's return ends, or hands to the caller. GCC itself
   marks the end of local variables, unless it may not reuse their memory.  */
void end_locals(writer &out, tree frame, const exported &function)
{
	tree result = DECL_RESULT(current_function_decl);

	each (object, function.listing.objects)
		if (object->automatic && flag_stack_reuse != SR_ALL) {
			out.call("stencil_flush", void_type_node, { frame });
			return;
		}
	for (tree param = DECL_ARGUMENTS(current_function_decl); param; param = DECL_CHAIN(param))
		if (TREE_ADDRESSABLE(param))
			touch(out, frame, param, true);
	if (DECL_BY_REFERENCE(result))
		touch(out, frame, build_simple_mem_ref(result), true);
	else if (TREE_ADDRESSABLE(result))
		touch(out, frame, result, true);
}

/* An exception may pass through C too, as if the function were built with -fexceptions. */
void run_cleanups_on_throw()
{
	if (flag_exceptions)
		return;
	using_eh_for_cleanups();
	flag_exceptions = 1;
	DECL_FUNCTION_SPECIFIC_OPTIMIZATION(current_function_decl) =
		build_optimization_node(&global_options, &global_options_set);
	flag_exceptions = 0;
	set_cfun(cfun, true);
}

tree find_alloca(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *)
{
	auto *call = dyn_cast<gcall *>(gsi_stmt(*at));

	*handled = call && gimple_alloca_call_p(call) && !gimple_call_alloca_for_var_p(call);
	return *handled ? error_mark_node : NULL_TREE;
}

bool calls_alloca(gimple_seq body)
{
	walk_stmt_info info = {};

	walk_gimple_seq(body, find_alloca, nullptr, &info);
	return info.callback_result;
}

tree call_builtin(writer &out, built_in_function code, tree arg = NULL_TREE)
{
	gcall *call = gimple_build_call(builtin_decl_explicit(code), arg != NULL_TREE, arg);

	if (!VOID_TYPE_P(gimple_call_return_type(call)))
		gimple_call_set_lhs(call, out.variable(ptr_type_node));
	out.add(call);
	return gimple_call_lhs(call);
}

void blame(writer &out, const host_frame &host, const char *statement)
{
	tree not_profiled = out.unless(out.load(TREE_TYPE(word(0)), out.address_of(host.descriptor),
						offsetof(core::stencil_region, is_profiled)));

	out.call("stencil_blame", void_type_node, { host.frame, string_of(statement) });
	out.place(not_profiled);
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

tree rewriter::submit(writer &out, tree frame, tree descriptor, int number, tree words,
		      const core::dispatch &dispatch)
{
	std::vector<tree> args = { frame, out.address_of(descriptor), word(number), words };
	int64_t bytes = 0;

	if (!dispatch.collective)
		return out.call("stencil_submit", TREE_TYPE(word(0)), args);
	args.push_back(store_private_inputs(out, frame, function, words, dispatch, bytes));
	args.push_back(word(bytes));
	return out.call("stencil_submit_together", TREE_TYPE(word(0)), args);
}

/* A check that is declined counts as failed, so that its sweep runs as written. */
void rewriter::add_check(writer &out, tree frame, tree descriptor, int number,
			 const core::dispatch &check)
{
	const core::transfer &output = *check.outputs.at;
	tree type = to_tree_type(output.leaf->type), failed = out.variable(type),
	     done = out.new_label();
	tree words = store_inputs(out, frame, function, check);
	tree declined = out.unless(submit(out, frame, descriptor, number, words, check));

	out.jump(done);
	out.place(declined);
	out.store(words, 8 * int64_t(output.word), build_one_cst(type));
	out.call("stencil_ran_as_written", void_type_node,
		 { frame, word(check.collective), words });
	out.place(done);
	out.set(failed, out.load(type, words, 8 * int64_t(output.word)));
	function.variables.resize(function.listing.variables.count);
	function.variables[output.leaf->value] = failed;
}

void rewriter::add_dispatch(const host_frame &host, int number, const core::dispatch &dispatch,
			    future_slots &slots)
{
	writer before(dispatch.where), after(dispatch.where);
	tree frame = host.frame, descriptor = host.descriptor;

	if (dispatch.is_check)
		return;

	tree is_small = enter_if_large(before, host, function, dispatch);
	tree was_small = unless_entered(after, host);

	if (number && (&dispatch)[-1].is_check)
		add_check(before, frame, descriptor, number - 1, (&dispatch)[-1]);

	tree done = before.new_label(), words = store_inputs(before, frame, function, dispatch);
	tree outcome = submit(before, frame, descriptor, number, words, dispatch);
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
	each (future, dispatch.futures)
		slots.receive(before, future->leaf,
			      before.load(ptr_type_node, words, 8 * int64_t(future->word)));
	before.place(taken_by_other);
	if (dispatch.collective && dispatch.outputs.count)
		before.call("stencil_rejoin", void_type_node, {});
	before.jump(done);
	before.place(declined);
	after.call("stencil_ran_as_written", void_type_node,
		   { frame, word(dispatch.collective), results });
	after.place(was_small);
	if (host.small_loops) {
		after.jump(done);
		after.place(is_small);
		after.add(gimple_build_bind(NULL_TREE, host.small_loops, NULL_TREE));
	} else {
		before.place(is_small);
	}
	gimple_seq_add_stmt(&edit_at(dispatch.first_site).before, before.finish());
	gimple_seq_add_stmt(&edit_at(dispatch.last_site).after, after.finish());
	gimple_seq_add_stmt(&edit_at(dispatch.last_site).after, gimple_build_label(done));
}

/* A fence runs only once the region is entered, and first tells a profile whose it is. */
void rewriter::guard_fences(const host_frame &host, const core::region &region)
{
	std::set<int> sites;

	each (fence, region.fences) {
		const core::instr &instr = function.listing.instrs.at[fence->at];

		if (!sites.insert(instr.site).second || instr.callee == core::CALLS_REGION)
			continue;

		writer out(gimple_location(function.sites[instr.site].stmt));
		gimple_seq &before = edit_at(instr.site).before;
		tree not_entered = unless_entered(out, host);

		if (!edit_at(instr.site).names_statement)
			blame(out, host, core::host_statement_text(&region, fence->at));
		out.add(gimple_build_bind(NULL_TREE, before, NULL_TREE));
		out.place(not_entered);
		before = gimple_seq_alloc_with_stmt(out.finish());
	}
}

void rewriter::add_future_edit(future_slots &slots, const core::future_edit &change)
{
	int site = function.listing.instrs.at[change.at].site;
	gimple *stmt = function.sites[site].stmt;
	edit &around = edit_at(site);
	writer out(gimple_location(stmt));

	if (change.kind != core::FUTURE_PRINT) {
		slots.write(out, change, stmt);
		gimple_seq_add_stmt(&around.before, out.finish());
		return;
	}

	gimple_seq fence = around.before;

	gimple_seq_add_stmt(&around.after,
			    gimple_build_label(slots.print_later(out, as_a<gcall *>(stmt))));
	around.before = gimple_seq_alloc_with_stmt(out.finish());
	gimple_seq_add_seq(&around.before, fence);
}

void rewriter::add_skeleton(const marked_region &marked, writer &enter, const host_frame &host,
			    const core::region &region, const core::module &module)
{
	future_slots slots(function, region, enter, host.frame);
	writer leave(marked.source->where);

	add_fences(host.frame, region, &slots);
	guard_fences(host, region);
	each (edit, region.futures.edits)
		add_future_edit(slots, *edit);
	for (int i = 0; i < module.dispatches.count; i++)
		add_dispatch(host, i, module.dispatches.at[i], slots);
	if (!region.futures.variables.count)
		return;
	/* A routine's copy of the region replaces the outer cleanup, so the slots have their own.
	 */
	slots.close(leave);
	gimple_try_set_eval(marked.stmt, gimple_seq_alloc_with_stmt(gimple_build_try(
						 gimple_try_eval(marked.stmt),
						 gimple_seq_alloc_with_stmt(leave.finish()),
						 GIMPLE_TRY_FINALLY)));
}

void rewriter::add_step(const host_frame &host, int head)
{
	writer out(function.listing.instrs.at[head].where);
	tree not_entered = unless_entered(out, host);

	out.call("stencil_step", void_type_node, { host.frame });
	out.place(not_entered);
	gimple_seq_add_stmt(&edit_at(function.listing.instrs.at[head].site).after, out.finish());
}

void rewriter::enclose(const marked_region &marked, writer &enter, writer &leave)
{
	gbind *cleanup = leave.finish();
	gimple_seq body = gimple_try_eval(marked.stmt);

	if (gimple_bind_body(cleanup))
		enter.add(gimple_build_try(body, gimple_seq_alloc_with_stmt(cleanup),
					   GIMPLE_TRY_FINALLY));
	else
		enter.add(gimple_build_bind(NULL_TREE, body, NULL_TREE));
	edits[marked.stmt].replacement = enter.finish();
}

void rewriter::add_region(const marked_region &marked, const core::region &region,
			  const core::module &module)
{
	writer enter(marked.source->where), leave(marked.source->where);
	host_frame host = { define_module(module), NULL_TREE, NULL_TREE, nullptr };

	if (may_enter_late(region, module)) {
		host.small_loops = copy_lone_nest(function, region, module);
		enter_unless_small(enter, host);
	} else {
		host.frame = enter.call("stencil_enter", ptr_type_node,
					{ enter.address_of(host.descriptor) });
	}
	if (module.measure_block)
		enter.call("stencil_own_block", void_type_node,
			   { host.frame, store_inputs(enter, host.frame, function, module.entry) });
	add_skeleton(marked, enter, host, region, module);
	if (region.step_head)
		add_step(host, region.step_head);

	tree not_entered = unless_entered(leave, host);

	leave.call("stencil_leave", void_type_node, { host.frame });
	leave.place(not_entered);
	enclose(marked, enter, leave);
	if (region.inner_team)
		teams.emplace_back(edits[marked.stmt].replacement, host.frame);
}

void rewriter::add_routine(const marked_region &marked, const core::region &region,
			   const core::module *module)
{
	writer enter(marked.source->where), leave(marked.source->where);
	tree caller = enter.call("stencil_caller", ptr_type_node, {}), frame = caller;

	if (module) {
		tree descriptor = define_module(*module);

		frame = enter.call("stencil_join", ptr_type_node,
				   { caller, enter.address_of(descriptor) });
		add_skeleton(marked, enter, { descriptor, frame, NULL_TREE, nullptr }, region,
			     *module);
		end_locals(leave, frame, function);
		leave.call("stencil_part", void_type_node,
			   { caller, frame, leave.address_of(descriptor) });
	} else if (region.nests.count) {
		/* They are too many, and have no fences. */
		enter.call("stencil_flush", void_type_node, { frame });
	} else {
		add_fences(frame, region);
	}
	enclose(marked, enter, leave);
	if (module && region.inner_team)
		teams.emplace_back(edits[marked.stmt].replacement, frame);
}

void rewriter::add_scope(const marked_region &marked, const core::region &scope)
{
	writer enter(marked.source->where), leave(marked.source->where);
	/* A longjmp is noticed only if it pops the record, and the setjmp may be in this frame. */
	tree stack = call_builtin(enter, BUILT_IN_STACK_SAVE);
	tree record = call_builtin(enter, BUILT_IN_ALLOCA, size_int(sizeof(core::stencil_scope)));

	enter.call("stencil_open_scope", void_type_node,
		   { record, word(marked.source->holds), string_of(scope.file),
		     word(LOCATION_LINE(marked.source->where)) });
	add_fences(null_pointer_node, scope);
	leave.call("stencil_release", void_type_node, { word(marked.source->holds) });
	if (!calls_alloca(gimple_try_eval(marked.stmt)))
		call_builtin(leave, BUILT_IN_STACK_RESTORE, stack);
	enclose(marked, enter, leave);
	run_cleanups_on_throw();
}

void rewriter::add_recall(const marked_region &marked)
{
	writer out(marked.source->where);

	out.call("stencil_flush", void_type_node, { null_pointer_node });
	gimple_seq_add_stmt(&edits[marked.stmt].before, out.finish());
}

tree rewriter::edit_stmt(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *info)
{
	auto &edits = static_cast<rewriter *>(info->info)->edits;
	gimple *stmt = gsi_stmt(*at);
	auto found = edits.find(stmt);

	if (found == edits.end())
		return NULL_TREE;
	if (tree variable = found->second.variable) {
		gimple_seq body = found->second.before;
		gbind *scope = gimple_build_bind(variable, nullptr, NULL_TREE);

		DECL_CONTEXT(variable) = current_function_decl;
		DECL_SEEN_IN_BIND_EXPR_P(variable) = 1;
		gsi_set_stmt(at, scope);
		stmt->next = stmt->prev = nullptr;
		gimple_seq_add_stmt_without_update(&body, stmt);
		gimple_bind_set_body(scope, body);
		*handled = true;
		return NULL_TREE;
	}
	gsi_insert_seq_before_without_update(at, found->second.before, GSI_SAME_STMT);
	gsi_insert_seq_after_without_update(at, found->second.after, GSI_SAME_STMT);
	if (found->second.on_throw) {
		gtry *guarded = gimple_build_try(nullptr, found->second.on_throw, GIMPLE_TRY_CATCH);

		gsi_set_stmt(at, guarded);
		stmt->next = stmt->prev = nullptr;
		gimple_try_set_eval(guarded, gimple_seq_alloc_with_stmt(stmt));
		*handled = true;
	}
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
	/* These edits come to nothing where no other puts their copy in place. */
	for (gimple *stmt : function.hidden) {
		writer out(gimple_location(stmt));

		out.pin(gimple_assign_lhs(stmt), gimple_assign_lhs(stmt));
		gimple_seq_add_stmt(&edits[stmt].after, out.finish());
	}
	info.info = this;
	walk_gimple_seq_mod(&body, edit_stmt, nullptr, &info);
	gimple_set_body(current_function_decl, body);
	for (auto &team : teams) {
		info.info = team.second;
		walk_gimple_seq(gimple_bind_body(team.first), share_frame, nullptr, &info);
	}
}
