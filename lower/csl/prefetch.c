/* Finds the pieces of halo that a pass reads, and the coefficients that they can get on arrival. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PIECES = 200 };

static const char weighted[] = "halo.weighted";

bool is_remote(const struct action *action)
{
	const struct offsets *reach = action->reach;

	return reach[AXIS_X].low || reach[AXIS_X].high || reach[AXIS_Y].low || reach[AXIS_Y].high;
}

bool is_weighted(const struct expr *e)
{
	return e->op == OP_CALL && !strcmp(e->name, weighted);
}

static int64_t sign_of(int64_t value)
{
	return (value > 0) - (value < 0);
}

static struct piece *find_piece(const struct pass *pass, int64_t grid, int64_t x, int64_t y)
{
	each (piece, pass->pieces)
		if (piece->place.field == grid && piece->place.x == x && piece->place.y == y)
			return piece;
	return NULL;
}

/* All pieces on the way along X and then Y pass the neighbour on. A wider block also reads those
   beside that way.  */
static void add_neighbour(struct arena *arena, struct pass *pass, int grid, int64_t x, int64_t y)
{
	for (int64_t i = 0; i <= llabs(x); i++)
		for (int64_t j = !i; j <= llabs(y) && pass->pieces.count <= MAX_PIECES; j++) {
			struct stencil_csl_piece place = { .field = grid,
							   .x = i * sign_of(x),
							   .y = j * sign_of(y),
							   .least_width =
								   j ? llabs(x) - i + 1 : 1 };
			struct piece *known = find_piece(pass, grid, place.x, place.y);

			if (!known)
				push(arena, pass->pieces, (struct piece){ place, NULL });
			else if (place.least_width < known->place.least_width)
				known->place.least_width = place.least_width;
		}
}

static int compare_pieces(const void *first, const void *second)
{
	const struct stencil_csl_piece *a = first, *b = second;
	int64_t gaps[] = { a->field - b->field,
			   llabs(a->x) + llabs(a->y) - llabs(b->x) - llabs(b->y),
			   llabs(a->y) - llabs(b->y), a->y - b->y, a->x - b->x };

	for (int i = 0; i < COUNT(gaps); i++)
		if (gaps[i])
			return (int)sign_of(gaps[i]);
	return 0;
}

static int compare_prefetches(const void *first, const void *second)
{
	const struct prefetch *a = first, *b = second;

	return a->columns != b->columns ? b->columns - a->columns : a->grid - b->grid;
}

static void list_prefetches(struct arena *arena, struct pass *pass)
{
	struct prefetch *latest = NULL;

	qsort(pass->pieces.at, (size_t)pass->pieces.count, sizeof *pass->pieces.at, compare_pieces);
	each (piece, pass->pieces) {
		if (!latest || latest->grid != piece->place.field)
			latest = push(arena, pass->prefetches,
				      (struct prefetch){ .grid = (int)piece->place.field });
		latest->columns += piece->place.least_width == 1;
	}
	qsort(pass->prefetches.at, (size_t)pass->prefetches.count, sizeof *pass->prefetches.at,
	      compare_prefetches);
}

/* Whether a block of one column passes the piece on. */
static bool is_relayed(const struct pass *pass, const struct stencil_csl_piece *place)
{
	each (piece, pass->pieces) {
		const struct stencil_csl_piece *next = &piece->place;

		if (next->field == place->field && next->least_width == 1 &&
		    next->y - sign_of(next->y) == place->y &&
		    next->x - (next->y ? 0 : sign_of(next->x)) == place->x)
			return true;
	}
	return false;
}

static bool may_read(const struct action *load, const struct stencil_csl_piece *place)
{
	const struct offsets *reach = load->reach;

	return load->kind == STMT_LOAD && load->grid == place->field &&
	       reach[AXIS_X].low <= place->x && place->x <= reach[AXIS_X].high &&
	       reach[AXIS_Y].low <= place->y && place->y <= reach[AXIS_Y].high;
}

static struct expr *coefficient_in(const struct expr *product)
{
	return product->arg[product->arg[0]->varies != 0];
}

/* By load's result: its only use, where that is a product with a uniform coefficient. */
static struct table find_products(struct arena *arena, action_list body)
{
	struct table uses = count_uses(arena, body), seen = { 0 }, product_of = { 0 };
	expr_list nodes = { 0 };

	each_action (action, arena, body)
		for (int k = 0; k < ACTION_EXPRS; k++)
			collect(*operands_of(*action).at[k], &seen, &nodes);
	each (item, nodes) {
		struct expr *e = *item;

		if (e->op != OP_MUL || e->type.kind != KIND_REAL || coefficient_in(e)->varies)
			continue;

		struct expr *factor = e->arg[!e->arg[0]->varies];

		if (uses_of(&uses, factor) == 1)
			table_put(arena, &product_of, factor, e);
	}
	return product_of;
}

/* The coefficient that all readers of the piece apply, or NULL. */
static struct expr *weight_for(action_list actions, const struct table *product_of,
			       const struct stencil_csl_piece *place)
{
	struct expr *weight = NULL;

	each (item, actions) {
		const struct action *load = *item;

		if (!may_read(load, place))
			continue;

		const struct expr *product = table_get(product_of, load->result);

		if (!product || !is_constant(load->when, 1) ||
		    load->reach[AXIS_X].low != load->reach[AXIS_X].high ||
		    load->reach[AXIS_Y].low != load->reach[AXIS_Y].high ||
		    (weight && weight != coefficient_in(product)))
			return NULL;
		weight = coefficient_in(product);
	}
	return weight;
}

static void promote_coefficients(struct arena *arena, struct pass *pass)
{
	action_list actions = actions_in(arena, pass->done);
	struct table product_of = find_products(arena, pass->done), changes = { 0 };

	each (piece, pass->pieces) {
		if (!is_relayed(pass, &piece->place))
			piece->weight = weight_for(actions, &product_of, &piece->place);
		each (load, actions) {
			if (!piece->weight || !may_read(*load, &piece->place))
				continue;

			struct expr *args[MAX_OPERANDS] = { piece->weight, (*load)->result };

			table_put(arena, &changes, table_get(&product_of, (*load)->result),
				  call(piece->weight->type, weighted, 0, args));
		}
	}
	substitute_actions(arena, pass->done, &changes);
}

bool plan_prefetches(struct wafer_nest *nest, struct pass *pass)
{
	each_action (item, nest->arena, pass->done) {
		const struct action *load = *item;

		for (int64_t x = load->reach[AXIS_X].low; x <= load->reach[AXIS_X].high; x++)
			for (int64_t y = load->reach[AXIS_Y].low; y <= load->reach[AXIS_Y].high;
			     y++)
				add_neighbour(nest->arena, pass, load->grid, x, y);
		if (pass->pieces.count > MAX_PIECES)
			return obstruct(nest, load->where, "its halos have more than %d columns",
					MAX_PIECES);
	}
	if (pass->pieces.count) {
		list_prefetches(nest->arena, pass);
		promote_coefficients(nest->arena, pass);
	}
	return true;
}
