/* Overlapped tiling, for a producer that costs too much to compute at every use.

       for (i...) t[i] = f(u[i]);               for each block of rows, from o to e:
       for (i...) v[i] = t[i-1] + t[i+1];  ->     for (i = o-1; i <= e+1; i++) t[i] = f(u[i]);
						  for (i = o; i <= e; i++) v[i] = ...;

   The union of the tiles that one block reads is a tile with a halo, and the producer fills just
   that, in scratch memory.  */
#include "analysis/model/symbolic_tiles.h"
#include "solve.h"

/* A block of rows; or of cells, along an innermost loop. And the operations a point that its halo
   may cost.  */
enum { BLOCK_ROWS = 32, BLOCK_CELLS = 1024, HALO_BUDGET = 4 };

struct blocking {
	struct fuser *fuser;
	const struct access *store;
	/* The consumer's loop that is cut, and the producer's that follows it. */
	struct loop *consumer, *producer;
	int64_t size;
	/* For a block that begins at the consumer's counter. */
	struct tile points;
};

static bool has_size(struct extent extent, int64_t size)
{
	return extent.size && poly_is_constant(extent.size) && constant_term(extent.size) == size;
}

/* The producer's points for SIZE iterations of the consumer's LOOP, and one of each loop outside.
 */
static struct tile points_for(const struct access *store, access_list loads,
			      const struct loop *loop, int64_t size)
{
	struct pool *pool = loop->counter->pool;
	struct tile block = { 0 }, hull = { 0 };
	tile_constraints constraints = { 0 };

	for (const struct loop *outer = loop; outer->depth; outer = outer->stmt->parent)
		block.at[outer->depth] =
			(struct extent){ poly_of(outer->counter),
					 poly_constant(pool, outer == loop ? size : 1), 1 };
	each (load, loads) {
		struct tile tile = tile_of_elements(*load, &block, &constraints);

		if (load == loads.at)
			hull = tile;
		unite_tiles(&hull, &tile, store->field->rank);
	}
	return constraints.count ? (struct tile){ 0 } : tile_of_points(store, &hull);
}

/* Finds the outermost loop along which the tiles overlap. */
static bool choose_loop(struct blocking *blocking, access_list loads)
{
	for (int depth = 1; depth <= blocking->store->stmt->parent->depth; depth++) {
		struct loop *loop = loop_at(loads.at[0]->stmt->parent, depth),
			    *producer = loop_at(blocking->store->stmt->parent, depth);

		each (load, loads)
			if (loop->depth != depth || loop_at((*load)->stmt->parent, depth) != loop)
				return false;
		blocking->consumer = loop;
		blocking->producer = producer;
		blocking->size = has_inner_loop(producer) ? BLOCK_ROWS : BLOCK_CELLS;
		blocking->points = points_for(blocking->store, loads, loop, blocking->size);

		const struct extent *along = &blocking->points.at[depth];

		for (int outer = 1; outer < depth; outer++)
			if (!has_size(blocking->points.at[outer], 1))
				return false;
		if (!along->size || !poly_is_constant(along->size) || along->stride != 1 ||
		    !poly_varies_at(along->offset, depth) ||
		    shared_axis(blocking->store, blocking->store, depth) < 0)
			return false;
		if (!has_size(*along, blocking->size))
			/* A block of planes would not stay in the cache. */
			return loop->step == 1 && producer->step == 1 && !loop->carried.count &&
			       blocking->store->stmt->parent->depth <= depth + 1;
	}
	return false;
}

/* Moves the accesses to the array inside BLOCKS to one block of it. ORIGIN is that block's tile. */
static void move_to_scratch(struct blocking *blocking, struct loop *blocks,
			    const struct tile *origin)
{
	struct fuser *fuser = blocking->fuser;
	const struct field *field = blocking->store->field;
	struct array *scratch = new_scratch(fuser, field->name, blocks->depth, field->rank);
	access_list accesses = accesses_in(fuser, blocks);

	each (access, accesses) {
		if ((*access)->field != field)
			continue;
		(*access)->field = &scratch->field;
		for (int d = 0; d < field->rank; d++)
			if (origin->at[d].size)
				(*access)->subscript[d] =
					poly_add((*access)->subscript[d], origin->at[d].offset, -1);
	}
}

static void add_producer(struct blocking *blocking, struct loop *blocks, struct expr *block_end,
			 access_list produced)
{
	struct fuser *fuser = blocking->fuser;
	const struct loop *outer = blocking->producer->stmt->parent;
	const struct extent *along = &blocking->points.at[blocks->depth];
	struct solution solution = { 0 };

	for (int depth = 1; depth < blocks->depth; depth++)
		solution.counter[depth] = blocking->points.at[depth].offset;

	struct copier copier = copier_for(fuser, outer, &solution);
	expr_list conditions = bounds_at(&copier, outer);
	struct expr *inside = truth(fuser->pool, true);

	each (condition, conditions)
		inside = both(inside, *condition);
	each (access, produced)
		if ((*access)->stmt->parent->depth < blocks->depth)
			copy_stmt(&copier, (*access)->stmt, blocks, inside);

	struct stmt *rows = copy_stmt(&copier, blocking->producer->stmt, blocks, inside);
	const struct poly *overhang = poly_offset(
		poly_add(poly_add(along->offset, along->size, 1), poly_of(blocks->counter), -1),
		-blocking->size);

	rows->when = inside;
	rows->loop->first = binary(OP_MAX, rows->loop->first, poly_expr(along->offset));
	rows->loop->end = binary(OP_MIN, rows->loop->end, plus(block_end, poly_expr(overhang)));
}

static void cut_into_blocks(struct blocking *blocking, access_list produced)
{
	struct fuser *fuser = blocking->fuser;
	struct loop *blocks = blocking->consumer, whole = *blocks;
	struct expr *end = binary(OP_MIN, offset_by(blocks->counter, blocking->size), blocks->end);
	struct copier copier = { fuser, &fuser->access_of, { 0 } };
	tile_constraints none = { 0 };

	blocks->body = (stmt_list){ 0 };
	add_producer(blocking, blocks, end, produced);

	struct loop *rows = add_loop(&copier, blocks, blocks);

	rows->stmt->when = truth(fuser->pool, true);
	rows->first = blocks->counter;
	rows->end = end;
	replace_counter(&copier, blocks, rows->counter);
	each (stmt, whole.body)
		copy_stmt(&copier, *stmt, rows, truth(fuser->pool, true));
	blocks->step = blocking->size;
	table_put(fuser->arena, &fuser->counter_names, blocks, "block");
	for (int depth = blocks->depth + 1; depth <= MAX_LOOP_DEPTH; depth++)
		blocking->points.at[depth] = (struct extent){ 0 };

	struct tile origin = tile_of_elements(blocking->store, &blocking->points, &none);

	move_to_scratch(blocking, blocks, &origin);
}

const char *pass_through_blocks(struct fuser *fuser, struct draft *consumer, access_list produced)
{
	access_list consumed = accesses_in(fuser, &consumer->nest->top), loads = { 0 };
	struct blocking blocking = { .fuser = fuser };

	each (access, produced) {
		if (is_store(*access) && blocking.store)
			return NULL;
		blocking.store = is_store(*access) ? *access : blocking.store;
	}
	each (access, consumed) {
		if ((*access)->field->private_array)
			return NULL;
		if (blocking.store && (*access)->field == blocking.store->field)
			push(fuser->arena, loads, *access);
	}
	if (!loads.count || consumer->nest->depth == MAX_LOOP_DEPTH ||
	    blocking.store->stmt->parent->depth == MAX_LOOP_DEPTH || !choose_loop(&blocking, loads))
		return NULL;

	int64_t halo =
		constant_term(blocking.points.at[blocking.consumer->depth].size) - blocking.size;
	const char *name = table_get(&fuser->counter_names, blocking.consumer);

	if (cost_of_value(blocking.store->stmt->value) * halo > HALO_BUDGET * blocking.size)
		return NULL;
	cut_into_blocks(&blocking, produced);
	return arena_printf(fuser->arena, "kept in blocks of %ld along '%s' with a halo of %ld",
			    (long)blocking.size, name, (long)halo);
}
