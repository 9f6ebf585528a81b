/* Loop versioning: the run-time checks under which the model of one nest is true.

       for (unsigned i = a; i < b; i++)          u is touched from a - 1 to before b - 1
	   v[i] = u[i - 1];               ->     safe if a >= b or a >= 1

   Each field gets a box, which the runtime tests for overlap and for rows that spill. The nest gets
   the condition that no bound or subscript wraps.  */
#include "model.h"
#include "analysis/read/skeleton.h"
#include "analysis/passes.h"

/* Parameters stay below this, so that sums of a few cannot overflow. */
#define PARAMETER_LIMIT (INT64_C(1) << 56)
#define BEYOND_ALL (INT64_C(1) << 60)

struct guarder {
	struct plan *plan;
	struct sweep *sweep;
	struct model *model;
	/* Conditions that are already required. */
	struct table required;
};

/* Plain selections, since so many unrelated tests would make a large decision diagram. */
static void require(struct guarder *guarder, struct expr *when, struct expr *condition)
{
	struct pool *pool = guarder->plan->pool;

	condition = choose(when, condition, truth(pool, true));
	if (table_get(&guarder->required, condition))
		return;
	table_put(pool->arena, &guarder->required, condition, condition);
	guarder->sweep->safe = choose(condition, guarder->sweep->safe, truth(pool, false));
}

/* In floating point, where a product of three sizes cannot wrap, and is exact if it is in range. */
static struct expr *real_coefficient(struct pool *pool, const struct term *term)
{
	struct expr *product = convert(double_type, number(pool, term->coefficient));

	for (int i = 0; i < term->degree; i++)
		product = multiply(product, convert(double_type, widen(term->factor[i])));
	return product;
}

static struct expr *real_sum(const struct poly *p)
{
	struct expr *sum = zero(p->pool, double_type);

	each (term, p->terms)
		sum = plus(sum, real_coefficient(p->pool, term));
	return sum;
}

/* Requires LEAST <= VALUE <= MOST in STMT. A flat subscript is not linear,
   so its extremes come from those of its varying atoms.  */
static bool check_extremes(struct guarder *guarder, const struct poly *value, int64_t least,
			   int64_t most, struct stmt *stmt)
{
	struct pool *pool = guarder->plan->pool;
	const struct domain *domain = domain_of(guarder->model, stmt);
	struct expr *low = real_sum(coefficient_of(value, NULL)), *high = low;
	struct table seen = { 0 };

	each (term, value->terms) {
		if (!term->varying || table_get(&seen, term->varying))
			continue;
		table_put(pool->arena, &seen, term->varying, term->varying);

		const struct range *range =
			bound_range(guarder->model, poly_of(term->varying), stmt);

		if (!range)
			return false;

		struct expr *factor = real_sum(coefficient_of(value, term->varying));
		struct expr *a = multiply(factor, convert(double_type, range->low));
		struct expr *b = multiply(factor, convert(double_type, range->high));
		struct expr *rises = binary(OP_AT_MOST, a, b);

		low = plus(low, choose(rises, a, b));
		high = plus(high, choose(rises, b, a));
	}
	require(guarder, domain->nonempty,
		binary(OP_AT_MOST, convert(double_type, number(pool, least)), low));
	require(guarder, domain->nonempty,
		binary(OP_AT_MOST, high, convert(double_type, number(pool, most))));
	return true;
}

static bool check_fit(struct guarder *guarder, struct fit fit, struct stmt *stmt)
{
	bool is_wide = fit.type.bits == 64;

	return check_extremes(guarder, fit.value, is_wide ? 0 : type_min(fit.type),
			      is_wide ? INT64_MAX : type_max(fit.type), stmt);
}

static bool has_only_counters(const struct poly *value)
{
	each (term, value->terms)
		if (term->varying && term->varying->op != OP_COUNTER)
			return false;
	return true;
}

/* Requires that CONDITION equals HOLDS, if that is a conjunction of orders on flat subscripts. */
static bool check_orders(struct guarder *guarder, struct expr *condition, bool holds,
			 struct stmt *stmt)
{
	if (condition->op == OP_INTEGER)
		return condition->value == holds;
	if (condition->op == OP_SELECT) {
		bool way_on = is_constant(condition->arg[2], !holds);

		return (way_on || is_constant(condition->arg[1], !holds)) &&
		       check_orders(guarder, condition->arg[0], way_on, stmt) &&
		       check_orders(guarder, condition->arg[way_on ? 1 : 2], holds, stmt);
	}
	if ((condition->op != OP_LESS && condition->op != OP_AT_MOST) ||
	    !is_integer(condition->arg[0]->type) || condition->arg[0]->type.bits > 64)
		return false;

	const struct poly *room =
		poly_add(exact_poly(condition->arg[holds]), exact_poly(condition->arg[!holds]), -1);

	each (fit, room->fits)
		if (!has_only_counters(fit->value) || !check_fit(guarder, *fit, stmt))
			return false;
	return has_only_counters(room) &&
	       check_extremes(guarder, room, holds == (condition->op == OP_LESS), INT64_MAX, stmt);
}

/* By the cheapest way that is exact: ISL, the corners of the loops, or an inspection. */
static bool check_assumption(struct guarder *guarder, struct stmt *stmt)
{
	const struct domain *domain = domain_of(guarder->model, stmt);

	if (!domain)
		return false;
	if (checks_data(stmt))
		return true;
	if (!stmt->value->varies) {
		require(guarder, domain->nonempty, stmt->value);
		return true;
	}

	struct translation translation = begin_translation(guarder->model, EXACTLY, stmt);
	bool exact = true;
	own(set) broken = where_it_may(&translation, stmt->value, false, domain->set, &exact);
	own(set) violations = translation.violations;
	struct expr *safe = guarder->sweep->safe;

	if (exact) {
		add_unsafe(guarder->model,
			   isl_set_union(isl_set_copy(broken), isl_set_copy(violations)));
		return true;
	}
	if (check_orders(guarder, stmt->value, true, stmt))
		return true;
	guarder->sweep->safe = safe;
	guarder->required = (struct table){ 0 };

	struct inspection *failures = inspect(guarder->sweep, negation(stmt->value), stmt);

	if (!failures)
		return refuse(&guarder->sweep->refusal, REFUSE_BOUND, stmt->where, NULL);
	failures->must_be_zero = true;
	return true;
}

/* GCC's vectoriser takes neighbours in memory to be aligned as their type is. */
static void check_alignment(struct guarder *guarder, const struct access *access)
{
	const struct field *field = access->field;
	struct pool *pool = guarder->plan->pool;
	int64_t bytes = access->member.type.bytes;
	struct expr *bits = widen(offset_by(field->base, access->member.offset));

	if (!access->stmt->is_packed || field->stride[field->rank - 1]->value % bytes)
		return;
	for (int d = 0; d < field->rank; d++)
		bits = binary(OP_OR, bits, field->stride[d]);
	require(guarder, truth(pool, true),
		field->tables ? truth(pool, false)
			      : binary(OP_EQUAL, binary(OP_AND, bits, number(pool, bytes - 1)),
				       number(pool, 0)));
}

/* The accesses of one field that differ only by a constant in subscript D. */
struct cluster {
	const struct range *range;
	const struct domain *domain;
	int64_t least, greatest;
};

static bool bound_subscript(struct guarder *guarder, struct field *field, int d)
{
	struct plan *plan = guarder->plan;
	LIST(struct cluster) clusters = { 0 };

	each (item, guarder->sweep->accesses) {
		struct access *access = *item;

		if (access->field != field)
			continue;

		int64_t constant = constant_term(access->subscript[d]);
		const struct domain *domain = domain_of(guarder->model, access->stmt);
		const struct range *range = bound_range(
			guarder->model, poly_offset(access->subscript[d], -constant), access->stmt);
		struct cluster *cluster = NULL;

		if (!range)
			return refuse(&guarder->sweep->refusal,
				      field->written ? REFUSE_SCATTER : REFUSE_GATHER,
				      access->stmt->where, field->name);
		field->speculative |= field->tables >> d && !(domain->exact && range->exact);
		each (known, clusters)
			cluster = known->range == range ? known : cluster;
		if (!cluster)
			cluster = push(plan->arena, clusters,
				       (struct cluster){ range, domain, constant, constant });
		cluster->least = constant < cluster->least ? constant : cluster->least;
		cluster->greatest = constant > cluster->greatest ? constant : cluster->greatest;
	}
	each (cluster, clusters) {
		struct expr *low = choose(cluster->domain->nonempty,
					  offset_by(cluster->range->low, cluster->least),
					  number(plan->pool, BEYOND_ALL));
		struct expr *high = choose(cluster->domain->nonempty,
					   offset_by(cluster->range->high, cluster->greatest + 1),
					   number(plan->pool, -BEYOND_ALL));

		field->low[d] = cluster == clusters.at ? low : binary(OP_MIN, field->low[d], low);
		field->high[d] =
			cluster == clusters.at ? high : binary(OP_MAX, field->high[d], high);
	}
	return true;
}

static bool check_accesses(struct guarder *guarder)
{
	struct sweep *sweep = guarder->sweep;

	each (field, sweep->fields)
		for (int d = 0; d < (*field)->rank; d++)
			if (!bound_subscript(guarder, *field, d))
				return false;
	each (access, sweep->accesses)
		check_alignment(guarder, *access);
	each (access, sweep->accesses)
		each (fit, (*access)->fits->fits)
			if (!check_fit(guarder, *fit, (*access)->stmt))
				return refuse(&sweep->refusal, REFUSE_GATHER,
					      (*access)->stmt->where, (*access)->field->name);
	return true;
}

static bool is_narrow(const struct expr *parameter)
{
	return parameter->op == OP_CONVERT && parameter->arg[0]->type.bits <= 32;
}

bool derive_guards(struct plan *plan, struct sweep *sweep)
{
	struct guarder guarder = { plan, sweep, new_model(plan, sweep), { 0 } };
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct expr *always = truth(plan->pool, true);

	sweep->model = guarder.model;
	sweep->safe = always;
	each (item, statements) {
		struct stmt *stmt = *item;

		if (stmt->kind == STMT_ASSUME ? !check_assumption(&guarder, stmt)
					      : !domain_of(guarder.model, stmt))
			return false;
	}
	if (!check_accesses(&guarder))
		return false;

	struct expr *unsafe = set_to_expr(plan->pool, guarder.model->unsafe);

	if (!unsafe)
		return false;
	require(&guarder, always, choose(unsafe, truth(plan->pool, false), always));
	each (parameter, guarder.model->parameters)
		if (!is_narrow(*parameter) && (*parameter)->op != OP_TEMP)
			require(&guarder, always,
				within(*parameter, number(plan->pool, -PARAMETER_LIMIT),
				       number(plan->pool, PARAMETER_LIMIT)));
	return true;
}
