/* Wide cells. Shuffling whole registers of memory costs more the wider a cell is. So each cell is
   read in pieces of 16 bytes, and those are transposed, at the same cost for any width:

       a0 b0 | a2 b2     a1 b1 | a3 b3          a0 a1 | a2 a3     b0 b1 | b2 b3

   No shuffle crosses a piece, so none needs a mask or a vector of indices.  */
#include "vectors.h"

enum { PIECE_BYTES = 16, MAX_WIDTH = PIECE_BYTES / 4, NARROW_PITCH = 4 };

typedef LIST(int64_t) offset_list;

static int width_of(const struct group *group)
{
	return PIECE_BYTES / group->leader->type.bytes;
}

static int member_at(const struct group *group, int64_t offset)
{
	for (int i = 0; i < group->members.count; i++)
		if (group->members.at[i]->offset == offset)
			return i;
	return -1;
}

/* The offsets of pieces that cover the members, and reach no further than they do. */
static offset_list pieces_of(struct arena *arena, const struct group *group)
{
	int bytes = group->leader->type.bytes;
	int64_t last = group->high + bytes - PIECE_BYTES;
	offset_list pieces = { 0 };

	for (int64_t at = group->low; at <= group->high; at += bytes)
		if (member_at(group, at) >= 0) {
			push(arena, pieces, at < last ? at : last);
			at += PIECE_BYTES - bytes;
		}
	return pieces;
}

/* Each of the other way's sources takes a blend, and every other one a mask or a copy too. */
bool transposes(struct row *row, const struct group *group)
{
	const struct action *leader = group->leader;
	struct type whole = register_type(row, leader->type);
	int64_t elements = (group->high - group->low) / leader->type.bytes + 1;

	if (leader->type.bytes < 4 || whole.bytes != leader->type.bytes || group->scatters ||
	    leader->pitch <= NARROW_PITCH || elements < width_of(group) ||
	    (leader->does == STMT_STORE && elements != group->members.count))
		return false;

	int cost =
		pieces_of(row->builder->arena, group).count * (whole.lanes + 2 * width_of(group));
	int sources = leader->pitch < whole.lanes ? leader->pitch : whole.lanes;

	return 2 * cost <= 3 * group->members.count * sources;
}

/* Interleaves the lower or upper halves of each piece of A and B. */
static struct expr *zip(struct row *row, struct expr *a, struct expr *b, int width, bool is_upper)
{
	int lanes[MAX_LANES] = { 0 };

	for (int i = 0; i < a->type.lanes; i++)
		lanes[i] =
			i - i % width + (i % width + is_upper * width) / 2 + i % 2 * a->type.lanes;
	return emit_let(row->builder, NULL, shuffle(row, a, b, lanes));
}

static void transpose(struct row *row, struct expr **registers, int width)
{
	for (int round = 1; round < width; round *= 2) {
		struct expr *old[MAX_WIDTH] = { 0 };

		for (int i = 0; i < width; i++)
			old[i] = registers[i];
		for (int i = 0; i < width; i++)
			registers[i] = zip(row, old[i / 2], old[i / 2 + width / 2], width, i % 2);
	}
}

static struct expr *piece_address(struct row *row, const struct group *group, int64_t offset,
				  int cell)
{
	const struct action *leader = group->leader;

	return offset_by(first_address(row, leader),
			 offset - leader->offset +
				 (int64_t)cell * leader->pitch * leader->type.bytes);
}

/* The pieces at OFFSET that fill TYPE, from the cell FIRST on. GCC would join more than two at once
   through memory.  */
static struct expr *load_pieces(struct row *row, const struct group *group, struct type type,
				int64_t offset, int first)
{
	struct type half = type;

	if (type.lanes == width_of(group))
		return emit_load(row->builder, type, NULL,
				 piece_address(row, group, offset, first));
	half.lanes /= 2;

	struct expr *low = load_pieces(row, group, half, offset, first);
	struct expr *high = load_pieces(row, group, half, offset, first + half.lanes);

	return join_parts(row->builder, type, (struct expr *[]){ low, high }, 2);
}

void load_transposed(struct row *row, const struct group *group, struct pack *values)
{
	struct type type = group->leader->type;
	offset_list pieces = pieces_of(row->builder->arena, group);
	int width = width_of(group), cells = register_type(row, type).lanes;

	for (int i = 0; i < group->members.count; i++)
		values[i] = (struct pack){ type, row->lanes / cells, { 0 } };
	for (int part = 0; part < row->lanes / cells; part++)
		each (offset, pieces) {
			struct expr *registers[MAX_WIDTH] = { 0 };

			for (int i = 0; i < width; i++)
				registers[i] = load_pieces(row, group, register_type(row, type),
							   *offset, part * cells + i);
			transpose(row, registers, width);
			for (int i = 0; i < group->members.count; i++) {
				int64_t gap = group->members.at[i]->offset - *offset;

				if (gap >= 0 && gap < PIECE_BYTES && !values[i].part[part])
					values[i].part[part] = registers[gap / type.bytes];
			}
		}
}

void store_transposed(struct row *row, const struct group *group, const struct pack *values)
{
	struct type type = group->leader->type, piece = register_type(row, type);
	offset_list pieces = pieces_of(row->builder->arena, group);
	int width = width_of(group), cells = piece.lanes;

	piece.lanes = width;
	for (int part = 0; part < row->lanes / cells; part++)
		each (offset, pieces) {
			struct expr *registers[MAX_WIDTH] = { 0 };

			for (int i = 0; i < width; i++)
				registers[i] =
					values[member_at(group, *offset + (int64_t)i * type.bytes)]
						.part[part];
			transpose(row, registers, width);
			for (int cell = 0; cell < cells; cell++)
				emit_store(row->builder,
					   piece_address(row, group, *offset, part * cells + cell),
					   cells == width ? registers[cell]
							  : part_of(piece, registers[cell % width],
								    cell - cell % width));
		}
}
