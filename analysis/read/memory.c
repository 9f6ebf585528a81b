/* Loads and stores. One at an invariant address becomes a use of a cell (scalar promotion), if the
   cell can be read before the nest without touching memory that the loops would have left alone.

       for (i...) v[i] = g->scale * u[i];     ->     s = g->scale;  for (i...) v[i] = s * u[i];  */
#include "reader.h"

#include <stdlib.h>

/* Where ADDRESS comes from, looking through the pointers that loops advance, and with DEEP also
   through those that are loaded. NULL if that is unknown.  */
static struct expr *origin_of(struct reader *reader, struct expr *address, bool deep)
{
	struct expr *root = root_of(poly_of(address));
	const struct phi *phi = root ? table_get(&reader->phi_of, root) : NULL;
	const struct stmt *load = root ? table_get(&reader->load_of, root) : NULL;

	if (phi)
		return origin_of(reader, phi->first, deep);
	if (deep && load)
		return origin_of(reader, load->address, deep);
	if (deep && root && root->op == OP_CELL)
		return origin_of(reader, root->arg[0], deep);
	return root && (root->op == OP_VARIABLE || root->op == OP_OBJECT || !deep) ? root : NULL;
}

static void keep_as_array(struct reader *reader, struct expr *root)
{
	struct table *kind = reader->instr->struct_pointer ? &reader->lessons->struct_arrays
							   : &reader->lessons->arrays;

	if (!root || table_get(kind, root))
		return;
	table_put(reader->arena, kind, root, root);
	table_put(reader->arena, &reader->lessons->arrays, root, root);
	reader->lessons->learned |= table_get(&reader->cell_roots, root) != NULL;
}

/* The object that holds all of CELL, at a constant *OFFSET; or NULL. */
static const struct object *object_of(struct reader *reader, struct expr *cell, int64_t *offset)
{
	const struct poly *address = poly_of(cell->arg[0]);
	struct expr *root = root_of(address);

	*offset = constant_term(address);
	if (!root || root->op != OP_OBJECT || address->terms.count != 1 + (*offset != 0))
		return NULL;

	const struct object *object = &reader->region->listing->objects.at[root->value];

	return *offset >= 0 && *offset <= object->bytes - cell->type.bytes ? object : NULL;
}

/* A struct's pointer may first be read in a branch, and then outside it. Both are to be one cell,
   or they would be two fields that overlap.  */
static struct expr *later_guard(struct reader *reader, struct expr *cell, struct expr *reach)
{
	struct expr *later = table_get(&reader->lessons->later_guards, cell);

	if (!later && cell->type.kind == KIND_POINTER)
		table_put(reader->arena, &reader->lessons->later_guards, cell, cell);
	return later && later != cell && implies(reach, later) ? later : NULL;
}

/* An invariant condition that holds whenever control is here, and under which CELL is readable. */
static struct expr *safe_guard(struct reader *reader, struct expr *cell)
{
	struct expr *reach = nest_condition(reader), *pointer = NULL, *sibling = NULL;
	struct expr *known = slot_for(reader, cell)->guard;
	int64_t offset;

	if (object_of(reader, cell, &offset))
		return truth(reader->pool, true);
	if (implies(reach, known))
		return known;
	if (reader->instr->struct_pointer) {
		pointer = simplify_address(value_in(
			reader, &reader->state, slot_for(reader, reader->instr->struct_pointer)));
		sibling = table_get(&reader->struct_guards, pointer);
	}
	if (sibling && implies(reach, sibling))
		return sibling;
	if (reach->varies)
		return was_just_stored(reader->region, reader->nest, cell)
			       ? truth(reader->pool, true)
			       : later_guard(reader, cell, reach);
	if (pointer)
		table_put(reader->arena, &reader->struct_guards, pointer,
			  sibling ? either(sibling, reach) : reach);
	return reach;
}

static bool is_stored(struct reader *reader, struct expr *cell)
{
	each (store, reader->lessons->cell_stores)
		if (store->cell == cell)
			return true;
	return false;
}

static void read_under(struct reader *reader, struct slot *slot, struct expr *guard)
{
	if (!implies(guard, slot->guard)) {
		push(reader->arena, reader->nest->cell_reads,
		     (struct cell_read){ slot->place, both(guard, reader->checked) });
		slot->guard = either(slot->guard, guard);
	}
}

struct expr *read_cell(struct reader *reader, struct expr *cell, struct expr *guard)
{
	read_under(reader, slot_for(reader, cell), guard);
	return cell;
}

/* The slot that stands for CELL, or NULL if it must be accessed in place. */
static struct slot *promote(struct reader *reader, struct expr *cell, bool writes)
{
	struct expr *root = origin_of(reader, cell->arg[0], false);
	bool is_private = find_private(reader->nest, root);
	int64_t offset;
	const struct object *object = object_of(reader, cell, &offset);
	bool is_scalar = (object && object->bytes == cell->type.bytes) ||
			 (reader->instr->struct_pointer &&
			  !(root && table_get(&reader->lessons->struct_arrays, root)));

	if (reader->point_type && !writes && same_type(cell->type, *reader->point_type) &&
	    !is_scalar)
		return NULL;
	if (cell->varies || (is_private && !object) || (reader->point_type && writes)) {
		if (writes || is_private || (root && table_get(&reader->written_roots, root)))
			keep_as_array(reader, root);
		return NULL;
	}
	/* A struct's own members stay cells even if it also holds an array. */
	if (root && table_get(&reader->lessons->arrays, root) &&
	    (is_private || writes || !is_scalar))
		return NULL;

	struct slot *slot = slot_for(reader, cell);
	struct expr *guard = is_private ? slot->guard : safe_guard(reader, cell);

	if (!guard) {
		if (writes || is_stored(reader, cell))
			keep_as_array(reader, root);
		return NULL;
	}
	if (table_get(&reader->lessons->later_guards, cell) == cell) {
		table_put(reader->arena, &reader->lessons->later_guards, cell, guard);
		reader->lessons->learned = true;
	}
	read_under(reader, slot, guard);
	slot->name = reader->instr->subject ? reader->instr->subject : reader->instr->name;
	if (reader->instr->subject)
		table_put(reader->arena, &reader->pool->names, cell,
			  (void *)reader->instr->subject);
	if (root)
		table_put(reader->arena, &reader->cell_roots, root, root);
	return slot;
}

bool uses_load(const struct reader *reader, struct expr *e)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	collect(e, &seen, &nodes);
	each (node, nodes)
		if (table_get(&reader->load_of, *node))
			return true;
	return false;
}

/* Narrows the path from WHOLE to one side of CHOICE, and gives the address there, if reached. */
static struct expr *take_side(struct reader *reader, struct expr *whole, struct expr *address,
			      struct expr *choice, bool side)
{
	reader->state.path = both(whole, side ? choice->arg[0] : negation(choice->arg[0]));
	if (is_constant(reader->state.path, 0))
		return NULL;
	return replace(address, choice, choice->arg[side ? 1 : 2]);
}

static struct expr *read_either(struct reader *reader, struct expr *address, struct type type,
				struct expr *choice)
{
	struct expr *whole = reader->state.path, *value[2];

	for (int side = 0; side < 2; side++) {
		struct expr *chosen = take_side(reader, whole, address, choice, side);

		value[side] = chosen ? read_memory(reader, chosen, type) : zero(reader->pool, type);
	}
	reader->state.path = whole;
	return choose(choice->arg[0], value[1], value[0]);
}

static void remember_load(struct reader *reader, struct expr *cell, struct expr *value)
{
	push(reader->arena, reader->known_loads,
	     (struct known_load){ cell, value, nest_condition(reader),
				  origin_of(reader, cell->arg[0], true) });
}

/* Whether CELL is read by the test of an inner loop, and is the same all along it: j < end[i]. */
static bool is_row_limit(struct reader *reader, struct expr *cell)
{
	const struct frame *frame = reader->frame;
	int at = (int)(reader->instr - reader->region->listing->instrs.at);

	return frame->loop->depth > 1 && frame->span.entry != frame->span.head &&
	       at > frame->span.entry && is_integer(cell->type) && cell->varies &&
	       !varies_at(cell, frame->loop->depth) && is_constant(reader->state.path, 1) &&
	       !frame->effects && !frame->loop->body.count && keep_unwritten(reader, cell->arg[0]);
}

static struct expr *load_before_loop(struct reader *reader, struct expr *cell)
{
	struct loop *outer = reader->frame->outer->loop;
	struct expr *value = new_temp(reader->pool, cell->type, NULL, 1U << outer->depth);

	table_put(
		reader->arena, &reader->load_of, value,
		add_stmt_to(reader, outer,
			    (struct stmt){ STMT_LOAD, .when = reader->frame->when, .result = value,
					   .address = cell->arg[0], .array = reader->instr->name,
					   .is_packed = reader->instr->is_packed,
					   .is_repeated = true }));
	return value;
}

struct expr *read_memory(struct reader *reader, struct expr *address, struct type type)
{
	address = with_plain_choices(reader, address, type);

	const struct listing *listing = reader->region->listing;
	struct expr *cell = cell_at(simplify_address(address), type),
		    *choice = choice_in(address, type);
	struct expr *reach = nest_condition(reader), *value = NULL;
	int64_t offset;
	const struct object *object = object_of(reader, cell, &offset);

	if (choice || (choice = upwind_choice_in(reader, address)))
		return read_either(reader, address, type, choice);
	if (object)
		value = listing->read_constant(listing->context, (int)object->address->value,
					       offset, type);
	if (value)
		return value;

	struct slot *slot = promote(reader, cell, false);

	if (slot)
		return value_in(reader, &reader->state, slot);
	each (known, reader->known_loads)
		if (known->cell == cell && implies(reach, known->reach))
			return known->value;
	if (is_row_limit(reader, cell))
		return load_before_loop(reader, cell);
	value = new_temp(reader->pool, type, NULL, 1U << reader->frame->loop->depth);
	table_put(reader->arena, &reader->load_of, value,
		  add_stmt_to(reader, reader->frame->loop,
			      (struct stmt){ STMT_LOAD, .when = local_condition(reader),
					     .result = value, .address = cell->arg[0],
					     .array = reader->instr->name,
					     .is_packed = reader->instr->is_packed }));
	remember_load(reader, cell, value);
	return value;
}

static void note_cell_store(struct reader *reader, struct expr *cell)
{
	int at = (int)(reader->instr - reader->region->listing->instrs.at);

	each (store, reader->lessons->cell_stores)
		if (store->cell == cell && store->at == at)
			return;
	push(reader->arena, reader->lessons->cell_stores, (struct cell_store){ cell, at });
	reader->lessons->learned = true;
}

/* Different origins are different fields, whose overlap is checked at run time. */
static void overwrite_loads(struct reader *reader, struct expr *source)
{
	each (known, reader->known_loads)
		if (known->value->type.kind != KIND_POINTER &&
		    (!source || !known->source || known->source == source))
			known->cell = NULL;
}

void forget_loads(struct reader *reader, int count)
{
	reader->known_loads.count = count;
	overwrite_loads(reader, NULL);
}

static struct expr *array_at(struct reader *reader, struct expr *address)
{
	struct expr *root = origin_of(reader, address, false);
	const struct stmt *row = root ? table_get(&reader->load_of, root) : NULL;

	return row ? array_at(reader, row->address) : root && !root->varies ? root : NULL;
}

bool keep_unwritten(struct reader *reader, struct expr *address)
{
	struct expr *array = array_at(reader, address);

	if (!array || table_get(&reader->lessons->written_arrays, array))
		return false;
	table_put(reader->arena, &reader->unwritten_arrays, array, array);
	return true;
}

static void note_array_store(struct reader *reader, struct expr *address)
{
	struct expr *array = array_at(reader, address);

	if (!array)
		return;
	table_put(reader->arena, &reader->lessons->written_arrays, array, array);
	reader->lessons->learned |= table_get(&reader->unwritten_arrays, array) != NULL;
}

static bool write_chosen(struct reader *reader, struct expr *address, struct expr *value,
			 struct expr *outer);

static bool write_either(struct reader *reader, struct expr *address, struct expr *value,
			 struct expr *choice, struct expr *outer)
{
	struct expr *whole = reader->state.path;

	for (int side = 0; side < 2; side++) {
		struct expr *chosen = take_side(reader, whole, address, choice, side);
		struct expr *stored = value;

		/* The sides share one state, so a scalar keeps its value on the other side. */
		if (chosen && !chosen->varies) {
			if (!find_private(reader->nest, root_of(poly_of(chosen))))
				return fail(reader, REFUSE_BASE, NULL);
			stored = choose(given(reader->state.path, outer), value,
					read_memory(reader, chosen, value->type));
		}
		if (chosen && !write_chosen(reader, chosen, stored, outer))
			return false;
	}
	reader->state.path = whole;
	return true;
}

/* OUTER is the path of the store itself, which choices in its address have since narrowed. */
static bool write_chosen(struct reader *reader, struct expr *address, struct expr *value,
			 struct expr *outer)
{
	struct expr *cell = cell_at(simplify_address(address), value->type);
	struct expr *choice = choice_in(address, value->type),
		    *root = origin_of(reader, address, false);

	if (choice)
		return write_either(reader, address, value, choice, outer);

	struct slot *slot = promote(reader, cell, true);

	if (slot) {
		note_cell_store(reader, cell);
		slot->stored = true;
		assign(reader, &reader->state, slot, value);
		return true;
	}
	if (value->type.kind == KIND_POINTER)
		return fail(reader, REFUSE_POINTER_STORE, NULL);
	if (root)
		table_put(reader->arena, &reader->written_roots, root, root);
	note_array_store(reader, address);
	add_stmt_to(reader, reader->frame->loop,
		    (struct stmt){ STMT_STORE, .when = local_condition(reader),
				   .address = cell->arg[0], .value = value,
				   .array = reader->instr->name,
				   .is_packed = reader->instr->is_packed });
	reader->frame->effects++;
	overwrite_loads(reader, origin_of(reader, address, true));
	remember_load(reader, cell, value);
	return true;
}

bool write_memory(struct reader *reader, struct expr *address, struct expr *value)
{
	address = with_plain_choices(reader, address, value->type);
	return write_chosen(reader, address, value, reader->state.path);
}

void read_cells_in(struct reader *reader, struct expr *e)
{
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		read_cells_in(reader, e->arg[i]);
	if (e->op == OP_CELL)
		read_under(reader, slot_for(reader, e), truth(reader->pool, true));
}

void declare_object(struct reader *reader, struct expr *object)
{
	/* What OpenMP gives each thread, we give each iteration of the outermost loop. */
	int depth = reader->frame->loop->depth ? reader->frame->loop->depth : 1;

	if (!find_private(reader->nest, object))
		push(reader->arena, reader->nest->private_arrays,
		     (struct private_array){ object, depth });
	each (slot, reader->slots)
		if ((*slot)->place->op == OP_CELL &&
		    root_of(poly_of((*slot)->place->arg[0])) == object)
			assign(reader, &reader->state, *slot, NULL);
}

/* Cells must not share bytes, as the members of a union do. */
bool check_cells(struct reader *reader)
{
	each (store, reader->lessons->cell_stores)
		each (slot, reader->slots) {
			struct expr *a = store->cell, *b = (*slot)->place;

			if (b->op != OP_CELL || a == b ||
			    root_of(poly_of(a->arg[0])) != root_of(poly_of(b->arg[0])))
				continue;

			const struct poly *gap =
				poly_add(poly_of(b->arg[0]), poly_of(a->arg[0]), -1);

			if (poly_is_constant(gap) && constant_term(gap) < a->type.bytes &&
			    constant_term(gap) > -b->type.bytes)
				return refuse(&reader->refusal, REFUSE_OPERATION,
					      reader->region->listing->instrs.at[store->at].where,
					      "one variable under two types");
		}
	return true;
}
