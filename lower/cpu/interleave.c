/* Cells whose members lie side by side. Whole registers of memory are shuffled into one vector for
   each member, and back:

       r0 g0 b0 r1 | g1 b1 r2 g2 | b2 r3 g3 b3        r0 r1 r2 r3 | g0 g1 g2 g3 | b0 b1 b2 b3

   With an odd pitch, a member's elements all lie in different lanes. Blends, which are cheap, then
   collect them, and one permutation puts them in order.  */
#include "vectors.h"

#include <assert.h>

/* Where each lane of a new register comes from. One with no source may hold anything. */
struct picks {
	struct expr *source[MAX_LANES];
	int lane[MAX_LANES];
};

/* GCC 12 takes some of these for permutations within pairs, as it checks lanes 2 and 3 only from
   below.  */
static bool may_be_miscompiled(struct type type, const int *lanes)
{
	return type.bytes == 8 && type.lanes == 8 && lanes[0] % 8 < 2 && lanes[1] % 8 < 2 &&
	       (lanes[2] % 8 > 3 || lanes[3] % 8 > 3);
}

struct expr *shuffle(struct row *row, struct expr *a, struct expr *b, const int *lanes)
{
	assert(a && a->type.lanes >= 2);

	struct expr *order = constant_lanes(row->builder, a->type, lanes);

	if (a == b && may_be_miscompiled(a->type, lanes))
		return operation((struct expr){ .op = OP_MACHINE,
						.type = a->type,
						.name = "vpermpd",
						.arg = { order, a } });
	return operation(
		(struct expr){ .op = OP_SHUFFLE, .type = a->type, .arg = { a, b, order } });
}

/* INTO, which may be null, with the lanes of FROM that TAKEN names. */
static struct expr *blend(struct row *row, struct expr *into, struct expr *from, const bool *taken)
{
	int lanes[MAX_LANES] = { 0 };

	assert(from);
	for (int i = 0; i < from->type.lanes; i++)
		lanes[i] = taken[i] ? from->type.lanes + i : i;
	return into ? shuffle(row, into, from, lanes) : from;
}

/* Blends those sources that need different lanes, and moves the lanes to where they are wanted.
   DONE gets the picks that this serves, and they leave PICKS.  */
static struct expr *pick_some(struct row *row, struct picks *picks, int count, bool *done)
{
	struct expr *holder[MAX_LANES] = { 0 }, *blended = NULL;
	int order[MAX_LANES] = { 0 };

	for (int i = 0; i < count; i++) {
		struct expr *source = picks->source[i];
		bool taken[MAX_LANES] = { 0 }, fits = source;

		for (int k = 0; k < count; k++)
			fits &= picks->source[k] != source || !holder[picks->lane[k]];
		for (int k = 0; k < count && fits; k++)
			if (picks->source[k] == source) {
				holder[picks->lane[k]] = source;
				taken[picks->lane[k]] = done[k] = true;
				picks->source[k] = NULL;
			}
		if (fits)
			blended = blend(row, blended, source, taken);
	}
	for (int i = 0; i < count; i++)
		order[i] = done[i] ? picks->lane[i] : i;
	return blended ? shuffle(row, blended, blended, order) : NULL;
}

/* NULL unless there are at most two sources, which GCC then shuffles as best it can. */
static struct expr *pick_from_two(struct row *row, const struct picks *picks, int count)
{
	struct expr *first = NULL, *second = NULL;
	int lanes[MAX_LANES] = { 0 };

	for (int i = 0; i < count; i++) {
		struct expr *source = picks->source[i];

		first = first ? first : source;
		second = second || source == first ? second : source;
		if (source && source != first && source != second)
			return NULL;
		lanes[i] = !source ? i : picks->lane[i] + (source == first ? 0 : count);
	}
	return first ? shuffle(row, first, second ? second : first, lanes) : NULL;
}

static struct expr *pick(struct row *row, struct picks picks, int count)
{
	bool are_apart = true;

	for (int i = 0; i < count; i++)
		for (int k = 0; k < i; k++)
			are_apart &= picks.lane[i] != picks.lane[k];

	/* Only a set with mask registers has a shuffle of two that beats a blend and a permutation.
	 */
	struct expr *result = are_apart && !row->isa->has_mask_registers
				      ? NULL
				      : pick_from_two(row, &picks, count);

	if (result)
		return result;
	for (;;) {
		bool done[MAX_LANES] = { 0 };
		struct expr *some = pick_some(row, &picks, count, done);

		if (!some)
			return result;
		result = blend(row, result, some, done);
	}
}

/* One register's worth of a group's cells. Elements count from the lowest member of the first. */
struct block_of_cells {
	struct row *row;
	const struct group *group;
	struct type type, whole;
	int pitch, cells, elements;
	struct expr *address;
	/* All ones in the lanes of the cells that count, or null. */
	struct expr *counted;
};

static int element_of(const struct group *group, const struct action *member)
{
	return (int)((member->offset - group->low) / member->type.bytes);
}

static struct block_of_cells block_at(struct row *row, const struct group *group, int part,
				      struct pack mask)
{
	const struct action *leader = group->leader;
	struct block_of_cells cells = { row, group, leader->type, register_type(row, leader->type),
					.pitch = leader->pitch };
	struct type ones = cells.whole;

	cells.cells = cells.whole.lanes;
	cells.elements = (cells.cells - 1) * cells.pitch +
			 (int)((group->high - group->low) / cells.type.bytes) + 1;
	cells.address =
		offset_by(first_address(row, leader),
			  group->low - leader->offset +
				  (int64_t)part * cells.cells * cells.pitch * cells.type.bytes);
	ones.kind = KIND_SIGNED;
	if (mask.count)
		cells.counted = select_lanes(resize_mask(mask, ones.bytes).part[part],
					     splat(ones, number(row->builder->pool, -1)),
					     splat(ones, number(row->builder->pool, 0)));
	return cells;
}

/* The member that ELEMENT is, or -1. For a group that spans less than its pitch. */
static int member_at(const struct block_of_cells *cells, int element)
{
	for (int i = 0; i < cells->group->members.count && element < cells->elements; i++)
		if (element_of(cells->group, cells->group->members.at[i]) == element % cells->pitch)
			return i;
	return -1;
}

/* For the register of memory at the element FIRST. Null if all its lanes count. */
static struct expr *mask_from(const struct block_of_cells *cells, int first)
{
	struct row *row = cells->row;
	int cell[MAX_LANES] = { 0 }, present[MAX_LANES];
	bool has_gaps = false;

	for (int i = 0; i < cells->cells; i++) {
		present[i] = -(member_at(cells, first + i) >= 0);
		cell[i] = present[i] ? (first + i) / cells->pitch : 0;
		has_gaps |= !present[i];
	}

	struct type ones = { KIND_SIGNED, cells->whole.bits, cells->whole.bytes, cells->cells };
	struct expr *lanes =
		cells->counted ? shuffle(row, cells->counted, cells->counted, cell) : NULL;

	if (has_gaps) {
		struct expr *members = constant_lanes(row->builder, ones, present);

		lanes = lanes ? vector_op(OP_AND, ones, lanes, members) : members;
	}
	return lanes ? compare_lanes(OP_LESS, lanes, splat(ones, number(lanes->pool, 0))) : NULL;
}

/* Without a mask, the last register ends with the last element, as no more may be readable. */
static int start_of(const struct block_of_cells *cells, int element)
{
	int start = element - element % cells->cells, last = cells->elements - cells->cells;

	return start > last && !cells->counted ? last : start;
}

static struct expr *load_member(const struct block_of_cells *cells, const struct action *member,
				struct expr **registers)
{
	struct picks picks = { 0 };

	for (int cell = 0; cell < cells->cells; cell++) {
		int element = element_of(cells->group, member) + cell * cells->pitch;
		int start = start_of(cells, element);
		struct expr **loaded = &registers[element / cells->cells];

		if (!*loaded)
			*loaded = load_register(
				cells->row, cells->type,
				offset_by(cells->address, (int64_t)start * cells->type.bytes),
				cells->counted ? mask_from(cells, start) : NULL);
		picks.source[cell] = *loaded;
		picks.lane[cell] = element - start;
	}
	return pick(cells->row, picks, cells->cells);
}

void load_group(struct row *row, const struct group *group, struct pack mask, struct pack *values)
{
	struct type type = group->leader->type;
	int parts = row->lanes / register_type(row, type).lanes;

	for (int part = 0; part < parts; part++) {
		struct block_of_cells cells = block_at(row, group, part, mask);
		struct expr **registers = make_many(row->builder->arena, struct expr *,
						    cells.elements / cells.cells + 1);

		for (int i = 0; i < group->members.count; i++) {
			values[i].type = type;
			values[i].count = parts;
			values[i].part[part] = load_member(&cells, group->members.at[i], registers);
		}
	}
}

/* With an odd pitch: VALUE, with each cell in the lane that it has in memory. */
static struct expr *in_place(const struct block_of_cells *cells, const struct action *member,
			     struct expr *value)
{
	int order[MAX_LANES] = { 0 };

	for (int cell = 0; cell < cells->cells; cell++)
		order[(element_of(cells->group, member) + cell * cells->pitch) % cells->cells] =
			cell;
	return shuffle(cells->row, value, value, order);
}

static void store_cells(const struct block_of_cells *cells, struct expr **members)
{
	bool is_odd = cells->pitch % 2;

	for (int i = 0; i < cells->group->members.count && is_odd; i++)
		members[i] = in_place(cells, cells->group->members.at[i], members[i]);
	for (int first = 0; first < cells->elements; first += cells->cells) {
		struct picks picks = { 0 };

		for (int i = 0; i < cells->cells; i++) {
			int member = member_at(cells, first + i);

			picks.source[i] = member < 0 ? NULL : members[member];
			picks.lane[i] = is_odd ? i : (first + i) / cells->pitch;
		}

		struct expr *value = pick(cells->row, picks, cells->cells);

		if (value)
			store_register(
				cells->row, cells->type,
				offset_by(cells->address, (int64_t)first * cells->type.bytes),
				value, mask_from(cells, first));
	}
}

void store_group(struct row *row, const struct group *group, struct pack mask,
		 const struct pack *values)
{
	struct expr **members = make_many(row->builder->arena, struct expr *, group->members.count);

	for (int part = 0; part < values[0].count; part++) {
		struct block_of_cells cells = block_at(row, group, part, mask);

		for (int i = 0; i < group->members.count; i++)
			members[i] = values[i].part[part];
		store_cells(&cells, members);
	}
}
