/* Try statements: the marks of regions, cleanups, and the handlers of C++. */
#include "exporter.h"

namespace {
/* Whether STMT does more than end a lifetime. */
bool has_effect(gimple *stmt)
{
	return !gimple_clobber_p(stmt) && !gimple_call_builtin_p(stmt, BUILT_IN_STACK_RESTORE) &&
	       !gimple_call_internal_p(stmt, IFN_ASAN_MARK) && !is_gimple_debug(stmt) &&
	       !gimple_nop_p(stmt);
}

struct jumps {
	std::set<tree> labels, targets;
	bool returns;
};

tree note_jump(gimple_stmt_iterator *at, bool *, walk_stmt_info *info)
{
	auto &found = *static_cast<jumps *>(info->info);
	gimple *stmt = gsi_stmt(*at);

	if (auto *label = dyn_cast<glabel *>(stmt))
		found.labels.insert(gimple_label_label(label));
	else if (auto *test = dyn_cast<gcond *>(stmt))
		found.targets.insert(
			{ gimple_cond_true_label(test), gimple_cond_false_label(test) });
	else if (auto *choice = dyn_cast<gswitch *>(stmt))
		for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++)
			found.targets.insert(CASE_LABEL(gimple_switch_label(choice, i)));
	else if (gimple_code(stmt) == GIMPLE_GOTO)
		found.targets.insert(gimple_goto_dest(stmt));
	found.returns |= gimple_code(stmt) == GIMPLE_RETURN;
	return NULL_TREE;
}

bool jumps_out(gimple_seq body)
{
	jumps found = {};
	walk_stmt_info info = {};

	info.info = &found;
	walk_gimple_seq(body, note_jump, nullptr, &info);
	return found.returns || !std::includes(found.labels.begin(), found.labels.end(),
					       found.targets.begin(), found.targets.end());
}

bool only_frees(gimple_seq cleanup);

tree find_more_than_freeing(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *)
{
	gimple *stmt = gsi_stmt(*at);
	tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;

	if (callee && DECL_CXX_DESTRUCTOR_P(callee)) {
		tree type = DECL_CONTEXT(callee), helper = helper_of(as_a<gcall *>(stmt));

		if (helper)
			ensure_gimple(helper);
		*handled = is_library(callee)
				   ? !is_vector_of_numbers(type) &&
					     !id_equal(TYPE_IDENTIFIER(type), "allocator") &&
					     !id_equal(TYPE_IDENTIFIER(type), "_UninitDestroyGuard")
				   : !helper || !only_frees(gimple_body(helper));
	} else {
		*handled = has_effect(stmt) &&
			   (is_gimple_call(stmt) || gimple_code(stmt) == GIMPLE_ASM ||
			    gimple_store_p(stmt) ||
			    (is_gimple_assign(stmt) && VAR_P(gimple_assign_lhs(stmt)) &&
			     !DECL_ARTIFICIAL(gimple_assign_lhs(stmt))));
	}
	return *handled ? error_mark_node : NULL_TREE;
}

/* It destroys vectors of numbers, which a nest can only have made as its own private arrays. */
bool only_frees(gimple_seq cleanup)
{
	walk_stmt_info info = {};

	walk_gimple_seq(cleanup, find_more_than_freeing, nullptr, &info);
	return !info.callback_result;
}

bool is_finally(gimple *stmt)
{
	return gimple_code(stmt) == GIMPLE_TRY && gimple_try_kind(stmt) == GIMPLE_TRY_FINALLY;
}

bool is_rewritten_region(gtry *stmt)
{
	auto *cleanup = safe_dyn_cast<gbind *>(gimple_seq_first_stmt(gimple_try_cleanup(stmt)));

	for (gimple *at = cleanup ? gimple_bind_body(cleanup) : nullptr; at; at = at->next)
		if (is_runtime_call(at, "stencil_leave"))
			return true;
	return false;
}
} // namespace

/* GCC declares the temporaries of C++ in the outermost scope, where they would seem to pass values
   from one iteration to the next. One whose end follows the straight code from AT begins here.  */
void exporter::declare_temporaries(gimple_stmt_iterator at)
{
	while (!gsi_end_p(at) && (is_gimple_assign(gsi_stmt(at)) || is_gimple_call(gsi_stmt(at))))
		gsi_next(&at);
	if (gsi_end_p(at) || !is_finally(gsi_stmt(at)))
		return;
	for (at = gsi_start(*gimple_try_cleanup_ptr(gsi_stmt(at))); !gsi_end_p(at); gsi_next(&at)) {
		tree decl = gimple_clobber_p(gsi_stmt(at)) ? gimple_assign_lhs(gsi_stmt(at))
							   : NULL_TREE;

		if (decl && unused_temporaries.count(decl)) {
			core::expr *object = leaf_of(decl);

			add(core::INSTR_DECLARE).result = object;
		}
	}
}

int exporter::open_region()
{
	core::instr &open = add(core::INSTR_OPEN);

	open.construct = core::CONSTRUCT_REGION;
	open.reason = core::REFUSE_OPERATION;
	open.subject = "a region";
	return listing.instrs.count - 1;
}

void exporter::close_region(int open)
{
	listing.instrs.at[open].partner = listing.instrs.count;
	add(core::INSTR_CLOSE).partner = open;
}

void exporter::export_region(gtry *stmt, const pragma *source)
{
	int open = scope_depth && !region_depth ? open_region() : -1;
	int &depth = source->clauses.residents.count ? scope_depth : region_depth;
	const core::clauses *outer = region_clauses;
	size_t index = result.regions.size();

	result.regions.push_back(
		{ stmt, source, listing.instrs.count, 0, construct_depth > 0, region_depth > 0 });
	if (!region_depth)
		region_clauses = &source->clauses;
	depth++;
	export_sequence(gimple_try_eval(stmt));
	depth--;
	region_clauses = outer;
	result.regions[index].end = listing.instrs.count;
	if (open >= 0)
		close_region(open);
}

/* A routine is cloned once its function's regions have been rewritten, and so shares their kernels.
   Their statements are listed only for the variables that they use.  */
void exporter::export_rewritten_region(gtry *stmt)
{
	int open = open_region();

	cleanup_depth++;
	export_sequence(gimple_try_eval(stmt));
	cleanup_depth--;
	close_region(open);
}

/* A jump out of the body skips the cleanup here. On the host that is harmless, since a cleanup's
   fences do not depend on how it is reached. A nest must not skip one that does anything.  */
void exporter::export_finally(gtry *stmt)
{
	if (!only_frees(gimple_try_cleanup(stmt)) && jumps_out(gimple_try_eval(stmt)))
		add(core::INSTR_HOST).reason = core::REFUSE_CLEANUP;
	export_sequence(gimple_try_eval(stmt));
	cleanup_depth++;
	export_sequence(gimple_try_cleanup(stmt));
	cleanup_depth--;
}

void exporter::add_throw()
{
	if (handler >= 0)
		add_fork(handler);
}

void exporter::export_handlers(gtry *stmt)
{
	int outer = handler, first = new_label(), end = new_label();
	gimple_stmt_iterator at = gsi_start(*gimple_try_cleanup_ptr(stmt));

	handler = first;
	export_sequence(gimple_try_eval(stmt));
	handler = outer;
	add(core::INSTR_JUMP).label = end;
	add_label(first);
	for (; !gsi_end_p(at); gsi_next(&at)) {
		int next = new_label();

		add_fork(next);
		export_sequence(gimple_catch_handler(as_a<gcatch *>(gsi_stmt(at))));
		add(core::INSTR_JUMP).label = end;
		add_label(next);
	}
	add_throw();
	add_label(end);
}

/* Only a call throws, and the queue is empty by then. So code that runs only as an exception passes
   needs no fence, and it is left out unless the function may go on afterwards.  */
void exporter::export_try(gtry *stmt)
{
	if (const pragma *source = pragma_of(stmt))
		export_region(stmt, source);
	else if (stmt == result.routine_body)
		export_region(stmt, result.routine);
	else if (is_rewritten_region(stmt))
		export_rewritten_region(stmt);
	else if (is_finally(stmt))
		export_finally(stmt);
	else if (safe_dyn_cast<gcatch *>(gimple_seq_first_stmt(gimple_try_cleanup(stmt))))
		export_handlers(stmt);
	else
		export_sequence(gimple_try_eval(stmt));
}
