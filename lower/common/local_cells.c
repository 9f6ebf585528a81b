/* Finds the cells that the host loads for a nest, in place of bind:

       swap(&u, &v);                U lives in memory, and so is a cell
       for (...) v[i] = u[i-1]...

   If bind got its address, GCC would no longer know where U points. The loops as written, and the
   rest of the function, would then lose their vectors. The runtime cannot check such a cell against
   what the nest writes, so their types must rule out an overlap.  */
#include "builder.h"

static struct expr *object_of(const struct expr *cell)
{
	struct expr *root = root_of(poly_of(cell->arg[0]));

	return root && root->op == OP_OBJECT ? root : NULL;
}

static bool may_alias(struct type cell, struct type stored)
{
	return stored.bytes == 1 || stored.kind == KIND_POINTER ||
	       (cell.kind != KIND_POINTER &&
		(cell.bytes == 1 || cell.kind == KIND_REAL || stored.kind != KIND_REAL));
}

static bool may_be_written(const struct sweep *sweep, const struct expr *cell)
{
	each (field, sweep->fields) {
		if (root_of(poly_of((*field)->base)) == object_of(cell))
			return true;
		each (member, (*field)->members)
			if ((*field)->written && may_alias(cell->type, member->type))
				return true;
	}
	each (result, sweep->nest->live_outs)
		if (result->place->op == OP_CELL && (object_of(result->place) == object_of(cell) ||
						     may_alias(cell->type, result->place->type)))
			return true;
	return false;
}

/* Whether CELL lies at a constant place within a local object, and so can always be read. */
static bool is_local(const struct layout *layout, const struct expr *cell)
{
	const struct expr *address = cell->arg[0];
	int64_t offset = 0;

	if (address->op == OP_ADD && address->arg[1]->op == OP_INTEGER) {
		offset = address->arg[1]->value;
		address = address->arg[0];
	}
	if (address->op != OP_OBJECT || find_private(layout->sweep->nest, address))
		return false;

	const struct object *object = &layout->plan->region->listing->objects.at[address->value];

	return object->automatic && offset >= 0 && offset + cell->type.bytes <= object->bytes;
}

/* One cell that bind reads gives the whole object away. */
static bool may_keep_object(const struct layout *layout, const struct expr *object)
{
	each (read, layout->sweep->nest->cell_reads)
		if (object_of(read->cell) == object &&
		    (!is_local(layout, read->cell) || may_be_written(layout->sweep, read->cell)))
			return false;
	return true;
}

void find_local_cells(struct layout *layout)
{
	const struct region *region = layout->plan->region;
	const struct nest *nest = layout->sweep->nest;

	if (!region->vectorises || !region->strict_aliasing || nest->threaded || nest->collective)
		return;
	each (read, nest->cell_reads)
		if (object_of(read->cell) && may_keep_object(layout, object_of(read->cell)))
			table_put(layout->plan->arena, &layout->local_cells, read->cell,
				  read->cell);
}
