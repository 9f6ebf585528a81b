/* The `tiles` dump. It follows one symbolic tile of each output back through the nests of a step,
   along every path. Paths that reach equal tiles of one array share them.  */
#include "analysis/model/symbolic_tiles.h"
#include "analysis/passes.h"
#include "forecast.h"
#include "notes.h"

enum { MAX_PATHS = 8000 };

/* An array as the nest WRITER left it, or as the step found it if that is -1. */
struct version {
	const struct field *field;
	int writer, tiles, paths;
	struct tile hull;
};

struct walker {
	struct plan *plan;
	FILE *out;
	LIST(struct version *) versions;
	/* By writer and meaning: the version. By version and the text of a tile: that it was seen.
	 */
	struct table version_of, seen;
	struct array_numbers numbers;
	tile_constraints constraints;
	int paths;
};

static const struct field *field_like(const struct sweep *sweep, const struct field *field)
{
	each (other, sweep->fields)
		if (seem_same_array(*other, field))
			return *other;
	return NULL;
}

/* The nearest nest of the step, from FROM in DIRECTION, that writes the array, or reads it; or -1.
 */
static int nearest_user(const struct plan *plan, int from, int direction, const struct field *field)
{
	for (int i = from + direction;
	     i >= 0 && i < plan->sweeps.count &&
	     plan->sweeps.at[i]->nest->time_loop == plan->sweeps.at[from]->nest->time_loop;
	     i += direction) {
		const struct field *same = field_like(plan->sweeps.at[i], field);

		if (same && (direction < 0 ? same->written : same->read))
			return i;
	}
	return -1;
}

static void follow_store(struct walker *walker, int number, const struct access *store,
			 const struct tile *points, int level);

static void reach_tile(struct walker *walker, int reader, const struct field *field,
		       const struct tile *tile, int level)
{
	struct plan *plan = walker->plan;
	int writer = nearest_user(plan, reader, -1, field);
	struct expr *tag = number(plan->pool, writer),
		    *id = number(plan->pool, number_array(&walker->numbers, field, false));
	struct version *version = table_get2(&walker->version_of, tag, id);
	const char *text = tile_text(plan->arena, tile, field->rank);
	struct expr *key = leaf(plan->pool, OP_TEMP, index_type, 0, text);

	if (!version) {
		version = *push(plan->arena, walker->versions, make(plan->arena, struct version));
		*version = (struct version){ field, writer, .hull = *tile };
		table_put2(plan->arena, &walker->version_of, tag, id, version);
	}

	bool shared = table_get2(&walker->seen, version, key);

	version->paths++;
	walker->paths++;
	fprintf(walker->out, "%*s%s%s%s\n", 2 * (level < 20 ? level : 20), "", field->name, text,
		shared ? " (shared)" : "");
	if (shared)
		return;
	table_put2(plan->arena, &walker->seen, version, key, key);
	version->tiles++;
	unite_tiles(&version->hull, tile, field->rank);
	if (writer < 0 || walker->paths > MAX_PATHS)
		return;
	each (store, plan->sweeps.at[writer]->accesses)
		if (seem_same_array((*store)->field, field) && (*store)->stmt->kind == STMT_STORE &&
		    walker->paths <= MAX_PATHS) {
			struct tile points = tile_of_points(*store, tile);

			follow_store(walker, writer, *store, &points, level + 1);
		}
}

/* Marks in NEEDED the results that STORE depends on, through carried scalars too. */
static void slice(struct arena *arena, const struct sweep *sweep, const struct stmt *store,
		  struct table *needed)
{
	stmt_list statements = statements_in(arena, &sweep->nest->top);

	collect_stmt(store, needed, NULL);
	for (size_t known = 0; known != needed->count;) {
		known = needed->count;
		each (item, statements) {
			struct stmt *stmt = *item;

			if (!table_get(needed, stmt->result ? (void *)stmt->result : stmt->carried))
				continue;
			collect_stmt(stmt, needed, NULL);
			if (stmt->carried)
				table_put(arena, needed, stmt->carried, stmt);
		}
	}
}

static void follow_store(struct walker *walker, int number, const struct access *store,
			 const struct tile *points, int level)
{
	const struct sweep *sweep = walker->plan->sweeps.at[number];
	struct table needed = { 0 };

	slice(walker->plan->arena, sweep, store->stmt, &needed);
	each (item, sweep->accesses) {
		const struct access *load = *item;
		struct tile own = *points;

		if (!load->stmt->result || !table_get(&needed, load->stmt->result))
			continue;
		for (struct loop *loop = load->stmt->parent;
		     loop != loop_at(store->stmt->parent, loop->depth); loop = loop->stmt->parent)
			own.at[loop->depth] = whole_loop(loop);

		struct tile elements = tile_of_elements(load, &own, &walker->constraints);

		reach_tile(walker, number, load->field, &elements, level);
	}
}

static const struct poly *symbol(struct plan *plan, char letter, int d)
{
	return poly_of(leaf(plan->pool, OP_VARIABLE, index_type, INT32_MIN,
			    arena_printf(plan->arena, "%c%d", letter, d)));
}

/* The size that the `tile` clause gives LOOP, or zero. */
static int64_t given_size(const struct sweep *sweep, const struct loop *loop)
{
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].loop == loop)
			return sweep->phase->tile[d];
	return 0;
}

/* A loop that STORE's subscripts do not use is a reduction, and runs whole. A concrete tile is the
   one with the number P along each axis.  */
static struct tile output_tile(struct plan *plan, const struct sweep *sweep,
			       const struct access *store, bool concrete)
{
	struct tile points = { 0 };

	for (const struct loop *loop = store->stmt->parent; loop->depth;
	     loop = loop->stmt->parent) {
		struct extent whole = whole_loop(loop), *extent = &points.at[loop->depth];
		int64_t size = concrete ? given_size(sweep, loop) : 0;
		bool moves = false;

		for (int d = 0; d < store->field->rank; d++)
			moves |= contains(poly_expr(store->subscript[d]), loop->counter);
		*extent = (struct extent){ symbol(plan, 'o', loop->depth - 1),
					   symbol(plan, 's', loop->depth - 1), loop->step };
		if (!moves || (size && whole.size && poly_is_constant(whole.size) &&
			       constant_term(whole.size) <= size))
			*extent = whole;
		else if (size && whole.size)
			*extent = (struct extent){ poly_add(whole.offset,
							    symbol(plan, 'p', loop->depth - 1),
							    size * loop->step),
						   poly_constant(plan->pool, size), loop->step };
	}
	return points;
}

static void tell_constraints(struct walker *walker)
{
	struct plan *plan = walker->plan;
	struct table told = { 0 };

	each (constraint, walker->constraints) {
		struct expr *size = constraint->size,
			    *period = number(plan->pool, constraint->period);
		bool known = size->op == OP_INTEGER && size->value > 0;

		if (table_get2(&told, size, period) ||
		    (known && !(size->value % period->value && period->value % size->value)))
			continue;
		table_put2(plan->arena, &told, size, period, size);
		fprintf(walker->out,
			known ? "a tile size of %s neither divides %ld nor is a multiple of it, so those tiles are larger than shown\n"
			      : "those tiles need %s to divide %ld or be a multiple of it\n",
			expr_text(size), (long)period->value);
	}
}

static void walk_from(struct plan *plan, FILE *out, int number, const struct access *store,
		      bool concrete)
{
	const struct sweep *sweep = plan->sweeps.at[number];
	struct walker walker = { .plan = plan, .out = out, .numbers.arena = plan->arena };
	struct tile points = output_tile(plan, sweep, store, concrete);
	struct tile elements = tile_of_elements(store, &points, &walker.constraints);
	const char *root = arena_printf(plan->arena, "%s tile %s%s",
					concrete ? "concrete" : "symbolic", store->field->name,
					tile_text(plan->arena, &elements, store->field->rank));

	fprintf(out, "%s\n", root);
	follow_store(&walker, number, store, &points, 1);
	each (item, walker.versions) {
		const struct version *version = *item;

		fprintf(out, "%s needs %d %s of '%s' by %d %s, within %s\n", root, version->tiles,
			version->tiles > 1 ? "tiles" : "tile", version->field->name, version->paths,
			version->paths > 1 ? "paths" : "path",
			tile_text(plan->arena, &version->hull, version->field->rank));
	}
	tell_constraints(&walker);
	if (walker.paths > MAX_PATHS)
		fputs("there are more tiles than were followed\n", out);
}

void dump_tiles(FILE *out, struct plan *plan)
{
	for (int i = 0; i < plan->sweeps.count; i++)
		each (item, plan->sweeps.at[i]->accesses) {
			const struct access *store = *item;

			if (store->stmt->kind != STMT_STORE || store->field->private_array ||
			    nearest_user(plan, i, 1, store->field) >= 0)
				continue;
			walk_from(plan, out, i, store, false);
			if (plan->region->clauses.tile_count)
				walk_from(plan, out, i, store, true);
		}
}
