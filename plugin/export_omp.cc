/* OpenMP constructs, as the sequential code that they stand for between an open and a close. A
   private variable is a new one in the listing.  */
#include "exporter.h"

using core::expr;
using core::instr;

namespace {
core::construct kind_of(gimple *stmt)
{
	switch (gimple_code(stmt)) {
	case GIMPLE_OMP_PARALLEL:
		return core::CONSTRUCT_PARALLEL;
	case GIMPLE_OMP_FOR:
		return gimple_omp_for_kind(stmt) == GF_OMP_FOR_KIND_FOR	   ? core::CONSTRUCT_FOR
		       : gimple_omp_for_kind(stmt) == GF_OMP_FOR_KIND_SIMD ? core::CONSTRUCT_SIMD
									   : core::CONSTRUCT_OTHER;
	case GIMPLE_OMP_CRITICAL:
		return core::CONSTRUCT_CRITICAL;
	case GIMPLE_OMP_SINGLE:
	case GIMPLE_OMP_MASTER:
		return core::CONSTRUCT_SERIAL;
	default:
		return core::CONSTRUCT_OTHER;
	}
}

tree clauses_of(gimple *stmt)
{
	switch (gimple_code(stmt)) {
	case GIMPLE_OMP_PARALLEL:
	case GIMPLE_OMP_TASK:
	case GIMPLE_OMP_TEAMS:
		return gimple_omp_taskreg_clauses(stmt);
	case GIMPLE_OMP_FOR:
		return gimple_omp_for_clauses(stmt);
	case GIMPLE_OMP_SINGLE:
		return gimple_omp_single_clauses(stmt);
	case GIMPLE_OMP_SECTIONS:
		return gimple_omp_sections_clauses(stmt);
	case GIMPLE_OMP_TARGET:
		return gimple_omp_target_clauses(stmt);
	default:
		return NULL_TREE;
	}
}

bool keeps_value(gimple *loop, tree counter)
{
	for (tree clause = clauses_of(loop); clause; clause = OMP_CLAUSE_CHAIN(clause))
		if ((OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE ||
		     OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR) &&
		    OMP_CLAUSE_DECL(clause) == counter)
			return true;
	return false;
}

bool makes_truth(tree clause)
{
	return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
	       (OMP_CLAUSE_REDUCTION_CODE(clause) == TRUTH_ANDIF_EXPR ||
		OMP_CLAUSE_REDUCTION_CODE(clause) == TRUTH_ORIF_EXPR);
}

/* The real type of the sum or product that CLAUSE asks for, if it does. */
bool is_real_reduction(tree clause, core::type *type)
{
	if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION || !SSA_VAR_P(OMP_CLAUSE_DECL(clause)))
		return false;

	tree declared = TREE_TYPE(OMP_CLAUSE_DECL(clause));
	tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);

	if (TREE_CODE(declared) == REFERENCE_TYPE)
		declared = TREE_TYPE(declared);
	return (code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR) &&
	       SCALAR_FLOAT_TYPE_P(declared) && to_core_type(declared, type);
}

bool has_private_memory(gimple *stmt)
{
	for (tree clause = clauses_of(stmt); clause; clause = OMP_CLAUSE_CHAIN(clause))
		if ((OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE ||
		     (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE &&
		      !OMP_CLAUSE_PRIVATE_DEBUG(clause))) &&
		    !is_gimple_reg(OMP_CLAUSE_DECL(clause)))
			return true;
	return false;
}

const char *construct_name(gimple *stmt)
{
	return gimple_code_name[gimple_code(stmt)] + strlen("gimple_omp_");
}
} // namespace

void exporter::privatise(tree decl, hidden_names &hidden)
{
	bool is_vla = DECL_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) &&
		      TREE_CODE(DECL_VALUE_EXPR(decl)) == INDIRECT_REF;

	if (is_vla)
		decl = TREE_OPERAND(DECL_VALUE_EXPR(decl), 0);

	expr *fresh = new_leaf(decl);

	hidden.emplace_back(decl, leaf_of(decl));
	leaves[decl] = fresh;
	if (fresh && is_vla) {
		expr *array = new_stack_array(fresh);

		add(core::INSTR_DECLARE).result = array;
		add_assign(fresh, array);
	} else if (fresh) {
		if (fresh->op == core::OP_OBJECT)
			listing.objects.at[fresh->value].automatic = true;
		add(core::INSTR_DECLARE).result = fresh;
	}
}

void exporter::export_clauses(gimple *stmt, int open, hidden_names &hidden)
{
	/* Of variable length. They come last, since their pointers have clauses of their own. */
	std::vector<tree> arrays;

	for (tree clause = clauses_of(stmt); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
		omp_clause_code code = OMP_CLAUSE_CODE(clause);
		tree decl = omp_clause_num_ops[code] ? OMP_CLAUSE_OPERAND(clause, 0) : NULL_TREE;
		expr *outer = decl && SSA_VAR_P(decl) && code != OMP_CLAUSE_SHARED ? leaf_of(decl)
										   : nullptr;
		bool is_variable = outer && outer->op == core::OP_VARIABLE, fits = true;

		if (code == OMP_CLAUSE_PRIVATE) {
			/* A shared variable-length array is listed as private for the debugger's
			 * sake. */
			if (!OMP_CLAUSE_PRIVATE_DEBUG(clause) && DECL_HAS_VALUE_EXPR_P(decl))
				arrays.push_back(decl);
			else if (!OMP_CLAUSE_PRIVATE_DEBUG(clause))
				for (tree place : places_of(decl))
					privatise(place, hidden);
		} else if (code == OMP_CLAUSE_FIRSTPRIVATE && places_of(decl).size() > 1 &&
			   !keeps_value(stmt, decl)) {
			for (tree place : places_of(decl)) {
				outer = leaf_of(place);
				privatise(place, hidden);
				if (outer)
					add_assign(leaf_of(place), outer);
			}
		} else if (code == OMP_CLAUSE_FIRSTPRIVATE && is_variable &&
			   !keeps_value(stmt, decl)) {
			privatise(decl, hidden);
			add_assign(leaf_of(decl), outer);
		} else if (code == OMP_CLAUSE_REDUCTION) {
			fits = outer && (is_variable || !makes_truth(clause)) &&
			       !AGGREGATE_TYPE_P(TREE_TYPE(decl)) &&
			       !OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) &&
			       !OMP_CLAUSE_REDUCTION_INSCAN(clause);
			if (outer)
				push(pool->arena, listing.instrs.at[open].uses, outer);
		} else {
			fits = code != OMP_CLAUSE_COPYIN &&
			       (code != OMP_CLAUSE_FIRSTPRIVATE || TREE_READONLY(decl));
			/* The clause reads it. */
			if (is_variable && code != OMP_CLAUSE_LASTPRIVATE &&
			    code != OMP_CLAUSE_LINEAR)
				add_assign(new_variable(outer->type, NULL_TREE), outer);
		}
		if (!fits) {
			listing.instrs.at[open].reason = core::REFUSE_OPENMP;
			listing.instrs.at[open].subject = core::arena_printf(
				pool->arena, "%s' of this kind of variable in '%s",
				omp_clause_code_name[code], construct_name(stmt));
		}
	}
	for (tree array : arrays)
		privatise(array, hidden);
}

/* A copy, since the body may reuse the temporary that holds a bound. */
expr *exporter::snapshot(tree value)
{
	expr *original = value_of(value),
	     *copy = original ? new_variable(original->type, NULL_TREE) : nullptr;

	if (copy)
		add_assign(copy, original);
	return copy;
}

/* A bound that depends on an outer counter is that counter, a factor and an addend. */
expr *exporter::loop_bound(tree bound)
{
	if (TREE_CODE(bound) != TREE_VEC)
		return snapshot(bound);

	expr *counter = value_of(TREE_VEC_ELT(bound, 0)),
	     *factor = snapshot(TREE_VEC_ELT(bound, 1));
	expr *addend = snapshot(TREE_VEC_ELT(bound, 2));

	if (!counter || !factor || !addend || !core::is_integer(counter->type))
		return nullptr;
	return core::plus(core::multiply(counter, core::convert(counter->type, factor)),
			  core::convert(counter->type, addend));
}

/* Where GCC has put a temporary in place of a counter, a clause holds the counter's last step. */
void exporter::export_last_steps(gomp_for *loop, expr *ran)
{
	for (tree clause = clauses_of(loop); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
		gimple_seq step = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE
					  ? OMP_CLAUSE_LASTPRIVATE_GIMPLE_SEQ(clause)
				  : OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR
					  ? OMP_CLAUSE_LINEAR_GIMPLE_SEQ(clause)
					  : nullptr;

		for (size_t i = 0; step && i < gimple_omp_for_collapse(loop); i++)
			if (gimple_omp_for_index(loop, i) == OMP_CLAUSE_DECL(clause))
				step = nullptr;
		if (!step)
			continue;

		int yes = new_label(), no = new_label();

		add_branch(ran, yes, no);
		add_label(yes);
		export_sequence(step);
		add_label(no);
	}
}

void exporter::move_reduced(tree clause, expr *result, expr *value)
{
	expr *place = leaf_of(OMP_CLAUSE_DECL(clause));

	if (place->type.kind == core::KIND_POINTER)
		add_transfer(place, result, value, core::FENCE_NONE);
	else
		add_assign(result ? result : place, result ? place : value);
	listing.instrs.at[listing.instrs.count - 1].serves_reduction = true;
}

/* A thread's part starts from nothing, and joins the variable at the end. That rounds otherwise
   than going on from the variable would.  */
std::map<tree, expr *> exporter::open_reductions(gimple *stmt)
{
	std::map<tree, expr *> before;
	core::type type;

	for (tree clause = clauses_of(stmt); clause; clause = OMP_CLAUSE_CHAIN(clause))
		if (is_real_reduction(clause, &type) && kind_of(stmt) != core::CONSTRUCT_SIMD) {
			move_reduced(clause, before[clause] = new_variable(type, NULL_TREE),
				     nullptr);
			move_reduced(clause, nullptr,
				     OMP_CLAUSE_REDUCTION_CODE(clause) == MULT_EXPR
					     ? core::real(pool, type, "0x1p+0")
					     : core::zero(pool, type));
		}
	return before;
}

void exporter::close_reductions(gimple *stmt, std::map<tree, expr *> before)
{
	for (tree clause = clauses_of(stmt); clause; clause = OMP_CLAUSE_CHAIN(clause))
		if (expr *old = before[clause]) {
			expr *part = new_variable(old->type, NULL_TREE);

			move_reduced(clause, part, nullptr);
			move_reduced(clause, nullptr,
				     core::binary(OMP_CLAUSE_REDUCTION_CODE(clause) == MULT_EXPR
							  ? core::OP_MUL
							  : core::OP_ADD,
						  old, part));
		}
}

/* The reductions && and || leave 0 or 1, whatever the variable held. */
void exporter::export_truth_reductions(gimple *stmt)
{
	for (tree clause = clauses_of(stmt); clause; clause = OMP_CLAUSE_CHAIN(clause))
		if (makes_truth(clause) && is_gimple_reg(OMP_CLAUSE_DECL(clause)))
			if (expr *variable = leaf_of(OMP_CLAUSE_DECL(clause)))
				add_assign(variable, comparison(NE_EXPR, variable,
								core::zero(pool, variable->type)));
}

/* The outer construct of a combined one has no loops of its own. */
bool exporter::export_omp_loops(gomp_for *loop)
{
	struct level {
		expr *counter, *first, *next, *condition;
		int head;
	};
	std::vector<level> levels;
	bool ok = true;

	for (size_t i = 0;
	     ok && i < gimple_omp_for_collapse(loop) && !gimple_omp_for_combined_p(loop); i++) {
		expr *counter = value_of(gimple_omp_for_index(loop, i)),
		     *next = value_of(gimple_omp_for_incr(loop, i));
		expr *first = loop_bound(gimple_omp_for_initial(loop, i)),
		     *last = loop_bound(gimple_omp_for_final(loop, i));

		ok = counter && next && first && last;
		if (ok)
			levels.push_back({ counter, first, next,
					   comparison(gimple_omp_for_cond(loop, i), counter,
						      core::convert(counter->type, last)),
					   0 });
	}

	expr *ran = new_variable(core::truth_type, NULL_TREE);

	add_assign(ran, core::truth(pool, false));
	for (level &outer : levels) {
		add_assign(outer.counter, outer.first);
		outer.head = open_loop();
	}
	add_assign(ran, core::truth(pool, true));
	export_sequence(gimple_omp_body(loop));
	for (; !levels.empty(); levels.pop_back())
		close_loop(levels.back().head, levels.back().counter, levels.back().next,
			   levels.back().condition);
	export_last_steps(loop, ran);
	return ok;
}

/* No statement ends the life of a construct's private arrays, so this adds one. */
void exporter::release_at_end(gimple *construct)
{
	gimple_seq *body = gimple_omp_body_ptr(construct);
	gimple *end = gimple_build_nop();

	if (auto *scope = safe_dyn_cast<gbind *>(gimple_seq_last_stmt(*body)))
		body = gimple_bind_body_ptr(scope);
	gimple_seq_add_stmt(body, end);

	instr &release = add(core::INSTR_RELEASE);

	release.fence = core::FENCE_FLUSH;
	release.site = int(result.sites.size());
	result.sites.push_back({ end, caller, nullptr, -1 });
}

/* Whether the critical section from OPEN on stores only to the function's own scalars. The order of
   its updates is not fixed, so they are listed as reductions.  */
bool exporter::guards_own_scalars(int open)
{
	for (int at = open + 1; at < listing.instrs.count; at++) {
		const instr &step = listing.instrs.at[at];
		expr *place = step.kind == core::INSTR_STORE ? step.address : step.result;

		if (step.kind == core::INSTR_STORE &&
		    (place->op != core::OP_OBJECT || !listing.objects.at[place->value].automatic)) {
			listing.instrs.at[open].name = step.subject ? step.subject : step.name;
			return false;
		}
		if (place && place->name)
			push(pool->arena, listing.instrs.at[open].uses, place);
	}
	return true;
}

void exporter::export_construct(gimple *stmt)
{
	int open = listing.instrs.count, skip = new_label();
	auto *loop = dyn_cast<gomp_for *>(stmt);
	core::construct kind = add(core::INSTR_OPEN).construct = kind_of(stmt);
	bool is_plain = kind != core::CONSTRUCT_OTHER && kind != core::CONSTRUCT_SERIAL;
	hidden_names hidden;

	/* A given thread may or may not run the body. */
	if (!is_plain)
		add_fork(skip);
	if (loop)
		export_sequence(gimple_omp_for_pre_body(loop));
	export_clauses(stmt, open, hidden);
	for (size_t i = 0; loop && i < gimple_omp_for_collapse(loop); i++)
		if (!keeps_value(loop, gimple_omp_for_index(loop, i)) &&
		    !gimple_omp_for_combined_p(loop))
			privatise(gimple_omp_for_index(loop, i), hidden);

	std::map<tree, expr *> before = open_reductions(stmt);

	construct_depth++;
	if (loop)
		is_plain &= export_omp_loops(loop);
	else
		export_sequence(gimple_omp_body(stmt));
	construct_depth--;
	close_reductions(stmt, before);
	export_truth_reductions(stmt);
	if (kind == core::CONSTRUCT_CRITICAL) {
		is_plain = false;
		if (!guards_own_scalars(open))
			listing.instrs.at[open].construct = core::CONSTRUCT_OTHER;
	}
	if (!loop && region_depth && kind != core::CONSTRUCT_OTHER && has_private_memory(stmt))
		release_at_end(stmt);
	if (!is_plain) {
		add_label(skip);
		listing.instrs.at[open].reason =
			listing.instrs.at[open].name ? core::REFUSE_CRITICAL : core::REFUSE_OPENMP;
		listing.instrs.at[open].subject = construct_name(stmt);
	}
	for (; !hidden.empty(); hidden.pop_back())
		leaves[hidden.back().first] = hidden.back().second;
	listing.instrs.at[open].partner = listing.instrs.count;
	add(core::INSTR_CLOSE).partner = open;
}
