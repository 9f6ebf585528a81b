/* Finds the arms of halo that a pass reads.

       b[x][y] = a[x - 2][y] + a[x + 1][y - 1]

   reads two columns to the west, one to the east, and one to the north of that. A block of several
   columns also reads one to the north of its own edge.  */
#include "csl.h"

#include <stdlib.h>

enum { MAX_COLUMNS = 200 };

bool is_remote(const struct action *action)
{
	const struct offsets *reach = action->reach;

	return reach[AXIS_X].low || reach[AXIS_X].high || reach[AXIS_Y].low || reach[AXIS_Y].high;
}

int side_at(int64_t x, int64_t y)
{
	return y ? STENCIL_CSL_NORTH + (y > 0) : STENCIL_CSL_WEST + (x > 0);
}

static struct stencil_csl_arm *find_arm(struct arena *arena, struct pass *pass, int64_t grid,
					int64_t side, int64_t lateral)
{
	each (arm, pass->arms)
		if (arm->field == grid && arm->side == side && arm->lateral == lateral)
			return arm;
	return push(arena, pass->arms,
		    (struct stencil_csl_arm){ .field = grid, .side = side, .lateral = lateral });
}

static void lengthen(struct stencil_csl_arm *arm, int64_t offset, bool only_if_wide)
{
	if (llabs(offset) > arm->wide_distance)
		arm->wide_distance = llabs(offset);
	if (llabs(offset) > arm->distance && !only_if_wide)
		arm->distance = llabs(offset);
}

static void add_neighbour(struct arena *arena, struct pass *pass, int grid, int64_t x, int64_t y)
{
	if (x)
		lengthen(find_arm(arena, pass, grid, side_at(x, 0), 0), x, false);
	for (int64_t i = 0; y && i <= llabs(x); i++)
		lengthen(find_arm(arena, pass, grid, side_at(0, y), x < 0 ? -i : i), y,
			 i < llabs(x));
}

static int64_t widest_columns(const struct pass *pass)
{
	int64_t columns = 0;

	each (arm, pass->arms)
		columns += arm->wide_distance;
	return columns;
}

static int compare_arms(const void *first, const void *second)
{
	const struct stencil_csl_arm *a = first, *b = second;

	return (int)(a->field != b->field ? a->field - b->field
		     : a->side != b->side ? a->side - b->side
					  : a->lateral - b->lateral);
}

static int compare_prefetches(const void *first, const void *second)
{
	const struct prefetch *a = first, *b = second;

	return a->columns != b->columns ? b->columns - a->columns : a->grid - b->grid;
}

static void list_prefetches(struct arena *arena, struct pass *pass)
{
	struct prefetch *latest = NULL;

	qsort(pass->arms.at, (size_t)pass->arms.count, sizeof *pass->arms.at, compare_arms);
	each (arm, pass->arms) {
		if (!latest || latest->grid != arm->field)
			latest = push(arena, pass->prefetches,
				      (struct prefetch){ .grid = (int)arm->field });
		latest->columns += (int)arm->distance;
	}
	qsort(pass->prefetches.at, (size_t)pass->prefetches.count, sizeof *pass->prefetches.at,
	      compare_prefetches);
}

bool plan_prefetches(struct wafer_nest *nest, struct pass *pass)
{
	each_action (item, nest->arena, pass->done) {
		const struct action *load = *item;

		for (int64_t x = load->reach[AXIS_X].low; x <= load->reach[AXIS_X].high; x++) {
			add_neighbour(nest->arena, pass, load->grid, x, load->reach[AXIS_Y].low);
			add_neighbour(nest->arena, pass, load->grid, x, load->reach[AXIS_Y].high);
		}
		if (widest_columns(pass) > MAX_COLUMNS)
			return obstruct(nest, load->where, "its halos have more than %d columns",
					MAX_COLUMNS);
	}
	if (pass->arms.count)
		list_prefetches(nest->arena, pass);
	return true;
}
