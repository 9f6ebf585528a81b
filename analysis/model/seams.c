/* Periodic boundaries. In u[(i + 1) % n] the offset is 1 at every point but the last, where it is
   1 - n. The few accesses that leap from one end of an axis to the other form a *seam*. The rest
   have bounded offsets, so time tiles can run in the interior between the seam's two sides. This is
   index-set splitting (Bondhugula and others, "Tiling and Optimizing Time-Iterated Computations
   over Periodic Domains").  */
#include "model.h"
#include "analysis/passes.h"

#include <isl/ilp.h>

/* The most points on an axis that one access may take across a seam. */
enum { MAX_SEAM_WIDTH = 16 };

static isl_set *image(__isl_keep isl_set *set, const char *map)
{
	return isl_set_apply(isl_set_copy(set), isl_map_read_from_str(isl_set_get_ctx(set), map));
}

/* Of PAIRS [x, o], and for any sizes: the offsets that points far apart have in common. */
static isl_set *usual_offsets(struct plan *plan, __isl_keep isl_set *pairs)
{
	const char *moved =
		arena_printf(plan->arena, "{ [x, o] -> [y, o] : y >= x + %d }", MAX_SEAM_WIDTH);
	own(set) common = isl_set_intersect(image(pairs, moved), isl_set_copy(pairs));

	return isl_set_project_out_all_params(image(common, "{ [x, o] -> [o] }"));
}

static bool is_thin(struct plan *plan, __isl_keep isl_set *pairs)
{
	own(set) points = image(pairs, "{ [x, o] -> [x] }");
	own(set) others = isl_set_intersect(
		image(points,
		      arena_printf(plan->arena, "{ [x] -> [y] : y >= x + %d }", MAX_SEAM_WIDTH)),
		isl_set_copy(points));

	return isl_set_is_empty(others) == isl_bool_true;
}

/* The greatest of the VALUES, or NONE if there are none. */
static struct expr *greatest(struct pool *pool, __isl_take isl_set *values, struct expr *none)
{
	own(set) wider = isl_set_coalesce(isl_set_remove_divs(values));
	own(set) sizes = isl_set_coalesce(isl_set_params(isl_set_copy(wider)));
	struct expr *any = set_to_expr(pool, sizes);

	if (!any || isl_set_is_empty(wider) != isl_bool_false)
		return any ? none : NULL;

	struct expr *most = pw_aff_to_expr(pool, isl_set_dim_max(isl_set_copy(wider), 0));

	return most ? choose(any, most, none) : NULL;
}

void widen_seam(struct seam *seam, struct expr *below, struct expr *above)
{
	seam->below = seam->below ? binary(OP_MAX, seam->below, below) : below;
	seam->above = seam->above ? binary(OP_MIN, seam->above, above) : above;
}

static bool add_to_seam(struct plan *plan, struct seam *seam, __isl_keep isl_set *far)
{
	struct expr *none = number(plan->pool, -STENCIL_FAR);
	struct expr *below =
		greatest(plan->pool, image(far, "{ [x, o] -> [min(x, x + o)] }"), none);
	struct expr *above =
		below ? greatest(plan->pool, image(far, "{ [x, o] -> [-max(x, x + o)] }"), none)
		      : NULL;

	if (!above)
		return false;
	widen_seam(seam, below, unary(OP_NEGATE, above));
	return true;
}

bool may_have_seams(const struct region *region)
{
	const struct clauses *clauses = &region->clauses;

	return clauses->target <= TARGET_ON_CPU && !clauses->distribute && !clauses->halos.count;
}

static isl_set *pairs_of(struct model *model, const struct poly *coordinate,
			 const struct poly *offset, struct stmt *stmt)
{
	renew_budget(model->plan);
	return isl_map_range(isl_map_flat_range_product(values_by_laps(model, coordinate, stmt),
							values_by_laps(model, offset, stmt)));
}

struct offsets interior_offsets(struct sweep *sweep, const struct poly *coordinate,
				const struct poly *offset, struct stmt *stmt)
{
	own(set) pairs = pairs_of(sweep->model, coordinate, offset, stmt);
	own(set) usual = pairs ? usual_offsets(sweep->model->plan, pairs) : NULL;
	struct offsets offsets = { 0 };

	if (usual)
		bound_offsets(usual, 0, &offsets);
	return offsets;
}

bool split_at_seam(struct sweep *sweep, int axis, const struct poly *coordinate,
		   const struct poly *offset, struct stmt *stmt, struct offsets *near)
{
	struct plan *plan = sweep->model->plan;
	own(set) pairs = may_have_seams(plan->region)
				 ? pairs_of(sweep->model, coordinate, offset, stmt)
				 : NULL;

	if (!pairs)
		return false;

	own(set) usual = usual_offsets(plan, pairs);

	*near = (struct offsets){ .bounded = true };
	if (isl_set_is_empty(usual) != isl_bool_true && !bound_offsets(usual, 0, near))
		return false;

	own(set) far = isl_set_coalesce(
		image(pairs, arena_printf(plan->arena, "{ [x, o] -> [x, o] : o < %ld or o > %ld }",
					  (long)near->low, (long)near->high)));

	return is_thin(plan, far) && add_to_seam(plan, &sweep->seam[axis], far);
}
