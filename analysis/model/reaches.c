/* Array region analysis. One tile of a sweep, whose edges are parameters, is pushed through its
   access relations. What comes out are boxes around the elements that it writes, and that it reads
   before writing them. Devices and ranks move just those.

       v[i] = u[i-1] + u[2*i];     on [lo, hi):     writes v[lo, hi), reads u[lo-1, 2*hi-1)  */
#include "model.h"

#include <stdlib.h>

/* For all reaches of a survey that may never be used. Those past it are whole fields, as are most
   of a crowded routine's.  */
enum { SPARE_BUDGET = 200000 };

struct surveyor {
	struct plan *plan;
	struct sweep *sweep;
	struct survey survey;
	/* Its own region runs on neither a device nor ranks. */
	bool is_spare;
};

/* Accesses that differ only by constants, from LEAST to GREATEST in each subscript. */
struct cluster {
	struct access *model;
	int64_t least[MAX_RANK], greatest[MAX_RANK];
	/* Earlier stores of the nest supply some of what it loads. */
	bool is_fed;
};

typedef LIST(struct cluster) cluster_list;

static struct expr *and_then(struct expr *a, struct expr *b)
{
	return choose(a, b, truth(a->pool, false));
}

static struct expr *in_tile_along(const struct surveyor *surveyor, int d, struct expr *coordinate)
{
	return and_then(binary(OP_AT_MOST, surveyor->survey.low[d], coordinate),
			binary(OP_LESS, coordinate, surveyor->survey.high[d]));
}

/* Whether the tile holds one of the parts that need ACCESS. Kernels load for all parts at once, so
   what feeds a subscript must be right for all.  */
static struct expr *has_part(const struct surveyor *surveyor, const struct access *access)
{
	const struct sweep *sweep = surveyor->sweep;
	struct pool *pool = surveyor->plan->pool;
	struct expr *any = truth(pool, sweep->parts.count < 2 ||
					       (sweep->inspections.count && access->stmt->result));

	for (int i = 0; i < sweep->parts.count && !is_constant(any, 1); i++) {
		struct expr *inside = truth(pool, access->parts >> i & 1);

		for (int d = 0; d < sweep->phase->rank; d++)
			if (cut_axes(sweep) >> d & 1 && sweep->parts.at[i].coordinate[d])
				inside = and_then(
					inside,
					in_tile_along(surveyor, d,
						      poly_expr(sweep->parts.at[i].coordinate[d])));
		any = choose(inside, truth(pool, true), any);
	}
	return any;
}

/* A statement that runs where the access's does, within the tile. */
static struct stmt *within_tile(struct surveyor *surveyor, const struct access *access)
{
	const struct sweep *sweep = surveyor->sweep;
	const struct loop *outermost = sweep->nest->outermost;
	struct stmt *stmt = make(surveyor->plan->arena, struct stmt);

	*stmt = *access->stmt;
	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct axis *axis = &sweep->axis[d];

		if (!axis->loop || !(cut_axes(sweep) >> d & 1) ||
		    axis->loop->depth > stmt->parent->depth)
			continue;

		struct expr *counter = widen(axis->loop->counter);

		stmt->when = and_then(in_tile_along(surveyor, d,
						    axis->mirrored ? unary(OP_NEGATE, counter)
								   : plus(counter, axis->offset)),
				      stmt->when);
	}
	if (sweep->is_perimeter)
		stmt->when = and_then(has_part(surveyor, access), stmt->when);
	if (access->field->outlives)
		stmt->when = and_then(binary(OP_EQUAL,
					     offset_by(widen(outermost->counter), outermost->step),
					     outermost->end),
				      stmt->when);
	return stmt;
}

static const struct poly *moving_part(const struct access *access, int d)
{
	return poly_offset(access->subscript[d], -constant_term(access->subscript[d]));
}

static bool feeds(struct model *model, const struct dependence *dependence,
		  const struct access *load)
{
	return dependence->kind == DEPENDENCE_FLOW && dependence->sink == load &&
	       dependence->source->member.offset == load->member.offset &&
	       same_type(dependence->source->member.type, load->member.type) &&
	       is_exact(model, dependence->source) && has_exact_subscripts(model, load);
}

/* Joins B to A, if together they cover no more than they do apart. */
static bool join(struct cluster *a, const struct cluster *b)
{
	const struct access *x = a->model, *y = b->model;
	int seams = 0;

	if (a->is_fed || b->is_fed || x->field != y->field || x->stmt->kind != y->stmt->kind ||
	    x->stmt->parent != y->stmt->parent || x->stmt->when != y->stmt->when ||
	    x->parts != y->parts || x->member.type.bytes != y->member.type.bytes)
		return false;
	for (int d = 0; d < x->field->rank; d++) {
		if (poly_expr(moving_part(x, d)) != poly_expr(moving_part(y, d)) ||
		    a->least[d] > b->greatest[d] + 1 || b->least[d] > a->greatest[d] + 1)
			return false;
		seams += a->least[d] != b->least[d] || a->greatest[d] != b->greatest[d];
	}
	for (int d = 0; d < x->field->rank && seams < 2; d++) {
		a->least[d] = a->least[d] < b->least[d] ? a->least[d] : b->least[d];
		a->greatest[d] = a->greatest[d] > b->greatest[d] ? a->greatest[d] : b->greatest[d];
	}
	return seams < 2;
}

static cluster_list find_clusters(struct surveyor *surveyor, enum stmt_kind kind)
{
	struct sweep *sweep = surveyor->sweep;
	cluster_list clusters = { 0 };

	each (item, sweep->accesses) {
		struct cluster cluster = { .model = *item };
		const struct field *field = cluster.model->field;

		if (cluster.model->stmt->kind != kind ||
		    (field->private_array && !(field->outlives && kind == STMT_STORE)))
			continue;
		for (int d = 0; d < field->rank; d++)
			cluster.least[d] = cluster.greatest[d] =
				constant_term(cluster.model->subscript[d]);
		each (dependence, sweep->dependences)
			cluster.is_fed |= feeds(sweep->model, dependence, cluster.model);
		for (int i = clusters.count; i--;)
			if (join(&cluster, &clusters.at[i])) {
				clusters.at[i] = clusters.at[--clusters.count];
				i = clusters.count;
			}
		push(surveyor->plan->arena, clusters, cluster);
	}
	return clusters;
}

/* Whether any tile of ACCESS touches all of a box. */
static bool is_dense(struct model *model, struct access *access)
{
	const struct sweep *sweep = model->sweep;
	unsigned counters = 0;

	if (!is_exact(model, access))
		return false;
	for (int d = 0; d < access->field->rank; d++) {
		int moving = 0;

		each (term, access->subscript[d]->terms) {
			if (!term->varying)
				continue;
			if (term->varying->op != OP_COUNTER || moving++ || term->degree ||
			    llabs(term->coefficient) != 1 || counters & term->varying->varies)
				return false;
			counters |= term->varying->varies;
		}
	}

	own(set) points = isl_set_coalesce(isl_set_copy(domain_of(model, access->stmt)->set));
	own(set) product = isl_set_universe(isl_set_get_space(points));

	for (int d = 0; d < sweep->nest->depth; d++) {
		isl_set *line = isl_set_eliminate(isl_set_copy(points), isl_dim_set, 0, d);

		line = isl_set_eliminate(line, isl_dim_set, d + 1, sweep->nest->depth - d - 1);
		product = isl_set_intersect(product, isl_set_remove_divs(line));
	}
	return isl_set_n_basic_set(points) == 1 &&
	       isl_set_is_equal(product, points) == isl_bool_true;
}

/* VALUE's only varying atom, if it is that plus something invariant. */
static struct expr *rising_atom(const struct poly *value)
{
	struct expr *atom = NULL;

	each (term, value->terms) {
		if (term->varying && (atom || term->degree || term->coefficient != 1))
			return NULL;
		atom = term->varying ? term->varying : atom;
	}
	return atom;
}

/* The counter i of (i + c) % n, or of ((i + c) % n + n) % n; or NULL. */
static struct expr *wrapped_counter(const struct poly *value)
{
	struct expr *outer = rising_atom(value);

	if (!outer || outer->op != OP_MOD || outer->arg[1]->varies)
		return NULL;

	struct expr *inner = rising_atom(poly_of(outer->arg[0]));

	if (inner && inner->op == OP_MOD && inner->arg[1] == outer->arg[1] &&
	    inner->type.kind == KIND_SIGNED)
		inner = rising_atom(poly_of(inner->arg[0]));
	return inner && inner->op == OP_COUNTER ? inner : NULL;
}

/* ISL knows only that a remainder lies within its period. But it never rises faster than its
   counter, so if it has kept pace over the tile, it has not wrapped.  */
static struct range within_period(struct model *model, const struct poly *value, struct stmt *stmt,
				  struct range range)
{
	struct expr *counter = range.exact ? NULL : wrapped_counter(value);
	const struct range *points = counter ? bound_range(model, poly_of(counter), stmt) : NULL;

	if (!points)
		return range;

	struct expr *first =
		replace(poly_expr(value), counter, convert(counter->type, points->low));
	struct expr *last =
		replace(poly_expr(value), counter, convert(counter->type, points->high));
	struct expr *keeps_pace =
		binary(OP_EQUAL, minus(last, first), minus(points->high, points->low));

	if (first->varies)
		return range;
	range.low = choose(keeps_pace, binary(OP_MAX, first, range.low), range.low);
	range.high = choose(keeps_pace, binary(OP_MIN, last, range.high), range.high);
	return range;
}

static bool bound_cluster(struct surveyor *surveyor, const struct cluster *cluster,
			  struct stmt *stmt, struct reach *reach)
{
	struct model *model = surveyor->sweep->model;
	const struct domain *domain = domain_of(model, stmt);

	for (int d = 0; d < reach->field->rank && domain; d++) {
		const struct poly *moving = moving_part(cluster->model, d);
		const struct range *range = bound_range(model, moving, cluster->model->stmt);

		/* Bind inspects whole nests. */
		if (range && (range->exact || !surveyor->sweep->inspections.count))
			range = bound_range(model, moving, stmt);
		if (!range)
			return false;
		if (!range->exact)
			reach->flags &= STENCIL_STORES;

		struct range bounds = within_period(model, moving, stmt, *range);

		reach->low[d] = offset_by(bounds.low, cluster->least[d]);
		reach->high[d] = offset_by(bounds.high, cluster->greatest[d] + 1);
	}
	reach->present = domain ? domain->nonempty : NULL;
	return domain;
}

/* The loop that a dependence crosses is never cut, so the stores that feed a load are in its tile.
 */
static bool bound_exposed(struct surveyor *surveyor, struct access *load, struct stmt *stmt,
			  struct reach *reach)
{
	struct model *model = surveyor->sweep->model;
	struct pool *pool = surveyor->plan->pool;
	const struct domain *domain = domain_of(model, stmt);
	isl_set *points = domain ? isl_set_copy(domain->set) : NULL;

	each (dependence, surveyor->sweep->dependences)
		if (feeds(model, dependence, load))
			points = isl_set_subtract(
				points, isl_map_range(isl_map_copy(dependence->relation)));

	own(set) elements = isl_set_coalesce(
		isl_set_remove_divs(isl_set_apply(points, isl_map_copy(relation_of(model, load)))));
	own(set) nonempty =
		isl_set_coalesce(isl_set_remove_divs(isl_set_params(isl_set_copy(elements))));

	if (!nonempty)
		return false;
	for (int d = 0; d < reach->field->rank; d++) {
		struct expr *high =
			pw_aff_to_expr(pool, isl_set_dim_max(isl_set_copy(elements), d));

		reach->low[d] = pw_aff_to_expr(pool, isl_set_dim_min(isl_set_copy(elements), d));
		if (!high || !reach->low[d])
			return false;
		reach->high[d] = offset_by(high, 1);
	}
	reach->present = set_to_expr(pool, nonempty);
	return reach->present;
}

static bool covers_element(const struct access *access)
{
	each (member, access->field->members)
		if (member->offset + member->type.bytes > access->member.type.bytes)
			return false;
	return true;
}

static void add_reach(struct surveyor *surveyor, const struct cluster *cluster)
{
	struct plan *plan = surveyor->plan;
	struct access *access = cluster->model;
	struct stmt *stmt = within_tile(surveyor, access);
	bool stores = access->stmt->kind == STMT_STORE;
	struct reach reach = { .field = access->field, .flags = stores ? STENCIL_STORES : 0 };

	if (!surveyor->is_spare)
		renew_budget(plan);

	const struct domain *domain = domain_of(surveyor->sweep->model, stmt);

	if (domain && domain->exact && is_dense(surveyor->sweep->model, access))
		reach.flags |=
			STENCIL_EXACT | (stores && covers_element(access) ? STENCIL_FILLS : 0);

	bool found = cluster->is_fed ? bound_exposed(surveyor, access, stmt, &reach)
				     : bound_cluster(surveyor, cluster, stmt, &reach);

	if (found && !isl_has_failed(plan)) {
		if (!surveyor->sweep->is_perimeter)
			reach.present = and_then(has_part(surveyor, access), reach.present);
	} else {
		reach = (struct reach){ .field = access->field,
					.flags = reach.flags & STENCIL_STORES,
					.present = truth(plan->pool, true) };
		for (int d = 0; d < access->field->rank; d++) {
			reach.low[d] = access->field->low[d];
			reach.high[d] = access->field->high[d];
		}
	}
	if (!is_constant(reach.present, 0))
		push(plan->arena, surveyor->survey.reaches, reach);
}

struct survey survey_sweep(struct plan *plan, struct sweep *sweep)
{
	struct surveyor surveyor = { .plan = plan, .sweep = sweep };
	const struct clauses *clauses = &plan->region->clauses;

	surveyor.is_spare =
		clauses->target == TARGET_ON_CPU && !clauses->distribute && !clauses->halos.count;
	if (surveyor.is_spare)
		grant_budget(plan, plan->is_crowded && !may_scatter(sweep) ? 1 : SPARE_BUDGET);
	for (int d = 0; d < sweep->phase->rank; d++) {
		surveyor.survey.low[d] = new_temp(plan->pool, index_type, "tile_low", 0);
		surveyor.survey.high[d] = new_temp(plan->pool, index_type, "tile_high", 0);
	}
	for (enum stmt_kind kind = STMT_LOAD; kind <= STMT_STORE; kind++) {
		cluster_list clusters = find_clusters(&surveyor, kind);

		each (cluster, clusters)
			add_reach(&surveyor, cluster);
	}
	renew_budget(plan);
	return surveyor.survey;
}
