/* Control flow and scopes. Whatever has no instruction of its own becomes a host statement. */
#include "exporter.h"

using core::expr;
using core::instr;

namespace {
int line_of(core::source_loc where)
{
	return LOCATION_LINE(where);
}

const char *file_of(core::source_loc where)
{
	return LOCATION_FILE(where) ? LOCATION_FILE(where) : main_input_filename;
}

expr *read_constant(void *context, int object, int64_t offset, core::type type)
{
	auto &function = *static_cast<exported *>(context);
	/* The reader adds objects of its own. */
	tree decl = size_t(object) < function.objects.size() ? function.objects[object] : NULL_TREE;
	tree contents = constant_contents(decl);
	auto *bytes = reinterpret_cast<const unsigned char *>(
		function.listing.objects.at[object].contents);

	if ((!contents && !bytes) || type.kind == core::KIND_POINTER)
		return nullptr;

	tree wanted = to_tree_type(type);
	tree value = bytes ? native_interpret_expr(wanted, bytes + offset, type.bytes)
			   : fold_ctor_reference(wanted, contents, offset * BITS_PER_UNIT,
						 type.bytes * BITS_PER_UNIT, decl);

	return value && useless_type_conversion_p(wanted, TREE_TYPE(value))
		       ? constant_of(function.listing.pool, value)
		       : nullptr;
}
} // namespace

exporter::exporter(core::pool *pool, exported &result)
	: result(result), listing(result.listing), pool(pool)
{
	pool->wraps = flag_wrapv;
	listing.pool = pool;
	listing.function = symbol_of(current_function_decl);
	listing.read_constant = read_constant;
	listing.file_of = file_of;
	listing.line_of = line_of;
	listing.context = &result;
}

instr &exporter::add(core::instr_kind kind)
{
	instr added = {};

	added.kind = kind;
	added.where = where;
	added.site = site;
	added.sequence = sequence;
	return *push(pool->arena, listing.instrs, added);
}

void exporter::add_assign(expr *variable, expr *value)
{
	instr &assign = add(core::INSTR_ASSIGN);

	assign.result = variable;
	assign.value = core::convert(variable->type, value);
}

int exporter::new_label()
{
	push(pool->arena, listing.labels, -1);
	return listing.labels.count - 1;
}

int exporter::label_of(tree label)
{
	if (!labels.count(label))
		labels[label] = new_label();
	return labels[label];
}

void exporter::add_label(int label)
{
	listing.labels.at[label] = listing.instrs.count;
	add(core::INSTR_LABEL).label = label;
}

void exporter::add_branch(expr *condition, int yes, int no)
{
	instr &branch = add(core::INSTR_BRANCH);

	branch.value = condition;
	branch.label = yes;
	branch.other_label = no;
}

void exporter::add_fork(int label)
{
	instr &fork = add(core::INSTR_HOST);

	push(pool->arena, fork.exits, label);
}

int exporter::open_loop()
{
	int head = new_label(), test = new_label();

	add(core::INSTR_JUMP).label = test;
	add_label(head);
	return head;
}

void exporter::close_loop(int head, expr *counter, expr *next, expr *condition)
{
	int exit = new_label();

	add_assign(counter, next);
	add_label(head + 1);
	add_branch(condition, head, exit);
	add_label(exit);
}

instr &exporter::add_host(gimple *stmt, core::reason reason, const char *subject, core::fence fence)
{
	std::vector<tree> operands;
	walk_stmt_info info = {};
	tree target = gimple_get_lhs(stmt);

	info.info = &operands;
	walk_gimple_op(
		stmt,
		[](tree *node, int *descend, void *data) -> tree {
			auto *walk = static_cast<walk_stmt_info *>(data);

			*descend = !TYPE_P(*node);
			if (SSA_VAR_P(*node))
				static_cast<std::vector<tree> *>(walk->info)->push_back(*node);
			return NULL_TREE;
		},
		&info);

	instr &host = add(core::INSTR_HOST);

	host.reason = reason;
	host.subject = subject;
	host.fence = fence;
	host.stores = target && !SSA_VAR_P(target);
	for (tree operand : operands) {
		std::vector<tree> places = places_of(operand);
		expr *leaf = leaf_of(places[0]);

		if (leaf && places.size() > 1) {
			expr *other = leaf_of(places[1]);

			push(pool->arena, host.uses, other);
		}
		if (leaf && places[0] == target && leaf->op == core::OP_VARIABLE && !host.result &&
		    std::count(operands.begin(), operands.end(), operand) == 1)
			host.result = leaf;
		else if (leaf)
			push(pool->arena, host.uses, leaf);
	}
	return host;
}

void exporter::export_scope(gbind *bind)
{
	for (tree decl = gimple_bind_vars(bind); decl; decl = DECL_CHAIN(decl)) {
		if (!VAR_P(decl) || is_global_var(decl) || DECL_HAS_VALUE_EXPR_P(decl) ||
		    (is_gimple_reg(decl) && DECL_ARTIFICIAL(decl)))
			continue;
		for (tree place : places_of(decl))
			if (expr *leaf = leaf_of(place))
				add(core::INSTR_DECLARE).result = leaf;
		if (DECL_ARTIFICIAL(decl) && !DECL_NAME(decl))
			unused_temporaries.insert(decl);
	}
	export_sequence(gimple_bind_body(bind));
}

void exporter::export_switch(gswitch *stmt)
{
	tree index = gimple_switch_index(stmt);

	if (!value_of(index) || TYPE_PRECISION(TREE_TYPE(index)) > 64) {
		instr &host = add_host(stmt, core::REFUSE_OPERATION, "a 'switch' on a wide type",
				       core::FENCE_NONE);

		for (unsigned i = 0; i < gimple_switch_num_labels(stmt); i++) {
			int label = label_of(CASE_LABEL(gimple_switch_label(stmt, i)));

			push(pool->arena, host.exits, label);
		}
		return;
	}
	for (unsigned i = 1; i < gimple_switch_num_labels(stmt); i++) {
		tree arm = gimple_switch_label(stmt, i);
		expr *value = value_of(index),
		     *low = core::convert(value->type, value_of(CASE_LOW(arm)));
		expr *high = CASE_HIGH(arm) ? core::convert(value->type, value_of(CASE_HIGH(arm)))
					    : nullptr;
		int next = new_label();

		add_branch(high ? core::both(core::binary(core::OP_AT_MOST, low, value),
					     core::binary(core::OP_AT_MOST, value, high))
				: core::binary(core::OP_EQUAL, value, low),
			   label_of(CASE_LABEL(arm)), next);
		add_label(next);
	}

	int otherwise = label_of(CASE_LABEL(gimple_switch_default_label(stmt)));

	add(core::INSTR_JUMP).label = otherwise;
}

void exporter::export_stmt(gimple *stmt)
{
	switch (gimple_code(stmt)) {
	case GIMPLE_BIND:
		return export_scope(as_a<gbind *>(stmt));
	case GIMPLE_TRY:
		return export_try(as_a<gtry *>(stmt));
	case GIMPLE_SWITCH:
		return export_switch(as_a<gswitch *>(stmt));
	case GIMPLE_CALL:
		return export_call(as_a<gcall *>(stmt));
	case GIMPLE_LABEL:
		return add_label(label_of(gimple_label_label(as_a<glabel *>(stmt))));
	case GIMPLE_ASSIGN:
		if ((gimple_has_volatile_ops(stmt) || TREE_THIS_VOLATILE(gimple_assign_lhs(stmt)) ||
		     TREE_THIS_VOLATILE(gimple_assign_rhs1(stmt))) &&
		    !gimple_clobber_p(stmt))
			add_volatile(stmt);
		else if (!export_assign(as_a<gassign *>(stmt)))
			add_host(stmt, core::REFUSE_OPERATION,
				 obstacle ? obstacle : "a special variable",
				 gimple_store_p(stmt) || gimple_assign_load_p(stmt)
					 ? core::FENCE_FLUSH
					 : core::FENCE_NONE);
		return;
	case GIMPLE_GOTO:
		if (TREE_CODE(gimple_goto_dest(stmt)) == LABEL_DECL) {
			int label = label_of(gimple_goto_dest(stmt));

			add(core::INSTR_JUMP).label = label;
		} else {
			computed_jumps.push_back(listing.instrs.count);
			/* If it leaves the region, it skips the cleanup that would run the queue.
			 */
			add_host(stmt, core::REFUSE_EARLY_EXIT, nullptr, core::FENCE_FLUSH);
		}
		return;
	case GIMPLE_COND: {
		auto *test = as_a<gcond *>(stmt);
		expr *condition =
			operation(gimple_cond_code(test), boolean_type_node, gimple_cond_lhs(test),
				  gimple_cond_rhs(test), NULL_TREE);

		if (!condition)
			condition =
				add_host(stmt, core::REFUSE_OPERATION, obstacle, core::FENCE_NONE)
					.result = new_variable(core::truth_type, NULL_TREE);

		int yes = label_of(gimple_cond_true_label(test));

		return add_branch(condition, yes, label_of(gimple_cond_false_label(test)));
	}
	case GIMPLE_RETURN:
		add_host(stmt, core::REFUSE_EARLY_EXIT, nullptr, core::FENCE_NONE).returns = true;
		return;
	case GIMPLE_ASM: {
		auto *text = as_a<gasm *>(stmt);
		instr &host = add_host(stmt, core::REFUSE_OPERATION, "'asm'", core::FENCE_FLUSH);

		for (unsigned i = 0; i < gimple_asm_nlabels(text); i++) {
			int label = label_of(TREE_VALUE(gimple_asm_label_op(text, i)));

			push(pool->arena, host.exits, label);
		}
		return;
	}
	case GIMPLE_OMP_ATOMIC_LOAD:
	case GIMPLE_OMP_ATOMIC_STORE:
		add_host(stmt, core::REFUSE_ATOMIC, nullptr,
			 gimple_code(stmt) == GIMPLE_OMP_ATOMIC_LOAD ? core::FENCE_FLUSH
								     : core::FENCE_NONE);
		return;
	default:
		if (gimple_has_substatements(stmt) && is_gimple_omp(stmt))
			export_construct(stmt);
		else
			add_host(stmt, core::REFUSE_OPERATION, gimple_code_name[gimple_code(stmt)],
				 core::FENCE_FLUSH);
	}
}

void exporter::export_sequence(gimple_seq statements)
{
	int outer_sequence = sequence, outer_site = site;
	location_t outer_where = where;
	bool is_straight = false;

	separate_loop_exits(statements);
	sequence = ++sequence_count;
	for (gimple_stmt_iterator at = gsi_start(statements); !gsi_end_p(at); gsi_next(&at)) {
		gimple *stmt = gsi_stmt(at);

		if (is_gimple_debug(stmt) || gimple_nop_p(stmt) ||
		    gimple_code(stmt) == GIMPLE_PREDICT)
			continue;
		site = int(result.sites.size());
		result.sites.push_back({ stmt, caller, nullptr, guess_depth ? -1 : key_count++ });
		/* Warnings must point at the user's own code, or GCC would drop them. */
		if (gimple_has_location(stmt) && (callers.empty() || !is_library(callers.back())))
			where = expansion_point_location_if_in_system_header(gimple_location(stmt));
		if (!is_straight)
			declare_temporaries(at);
		is_straight = is_gimple_assign(stmt) || is_gimple_call(stmt);
		obstacle = nullptr;
		export_stmt(stmt);
	}
	sequence = outer_sequence;
	site = outer_site;
	where = outer_where;
}

void exporter::note_mentions(expr *e, int at)
{
	if (!e)
		return;
	for (expr *operand : e->arg)
		note_mentions(operand, at);
	if (e->op != core::OP_VARIABLE && e->op != core::OP_OBJECT)
		return;

	bool is_variable = e->op == core::OP_VARIABLE;
	int &first = is_variable ? listing.variables.at[e->value].first
				 : listing.objects.at[e->value].first;

	first = std::min(first, at);
	(is_variable ? listing.variables.at[e->value].last : listing.objects.at[e->value].last) =
		at;
}

void exporter::run()
{
	add_label(new_label());
	export_sequence(gimple_body(current_function_decl));
	add_label(new_label());
	for (int jump : computed_jumps)
		for (auto &label : labels)
			if (FORCED_LABEL(label.first))
				push(pool->arena, listing.instrs.at[jump].exits, label.second);
	for (int at = 0; at < listing.instrs.count; at++) {
		const instr &step = listing.instrs.at[at];

		if (step.kind == core::INSTR_DECLARE || step.kind == core::INSTR_RELEASE)
			continue;
		for (expr *e : { step.result, step.address, step.value })
			note_mentions(e, at);
		each (use, step.uses)
			note_mentions(*use, at);
	}
}

void export_function(core::pool *pool, exported &result)
{
	exporter(pool, result).run();
}
