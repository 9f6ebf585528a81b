/* Values in vectors, cut into whole registers: GCC would take wider vectors apart lane by lane. */
#include "vectors.h"

#include <assert.h>

static struct type lanes_of(enum kind kind, int bytes, int lanes)
{
	return (struct type){ kind, 8 * bytes, bytes, lanes };
}

static struct type scalar_of(struct type type)
{
	type.lanes = 0;
	return type;
}

static struct type mask_for(struct type type)
{
	return (struct type){ KIND_UNSIGNED, 1, type.bytes, type.lanes };
}

struct type in_memory(struct type type)
{
	return type.bits == 1 ? integer_type(KIND_UNSIGNED, 1) : type;
}

struct type register_type(const struct row *row, struct type type)
{
	int bytes = type.bytes > row->lane_bytes ? type.bytes : row->lane_bytes;
	enum kind kind = bytes > type.bytes	     ? KIND_SIGNED
			 : type.kind == KIND_POINTER ? KIND_UNSIGNED
						     : type.kind;
	struct type whole = lanes_of(kind, bytes, row->isa->bytes / bytes);

	return type.bits == 1 ? mask_for(whole) : whole;
}

static struct pack pack_for(const struct row *row, struct type type)
{
	struct pack pack = { type, row->lanes / register_type(row, type).lanes, { 0 } };

	assert(pack.count >= 1 && pack.count <= MAX_PARTS);
	return pack;
}

struct expr *vector_op(enum op op, struct type type, struct expr *a, struct expr *b)
{
	return operation((struct expr){ .op = op, .type = type, .arg = { a, b } });
}

static struct expr *piece(enum op op, struct type type, struct expr *a, int which)
{
	return operation((struct expr){ .op = op, .type = type, .value = which, .arg = { a } });
}

struct expr *part_of(struct type type, struct expr *a, int first)
{
	return piece(OP_PART, type, a, first);
}

struct expr *compare_lanes(enum op op, struct expr *a, struct expr *b)
{
	return vector_op(op, mask_for(a->type), a, b);
}

struct expr *select_lanes(struct expr *condition, struct expr *yes, struct expr *no)
{
	return operation(
		(struct expr){ .op = OP_SELECT, .type = yes->type, .arg = { condition, yes, no } });
}

struct expr *reinterpret(struct type type, struct expr *a)
{
	return same_type(type, a->type) ? a : vector_op(OP_BITS, type, a, NULL);
}

struct expr *splat(struct type type, struct expr *scalar)
{
	return vector_op(OP_CONVERT, type, convert(scalar_of(type), scalar), NULL);
}

struct expr *join_parts(struct builder *builder, struct type type, struct expr *const *parts,
			int count)
{
	struct code code = { CODE_JOIN, .local = new_local(builder, type, NULL) };

	for (int i = 0; i < count; i++)
		push(builder->arena, code.args, parts[i]);
	return emit(builder, code)->local;
}

struct expr *constant_lanes(struct builder *builder, struct type type, const int *values)
{
	struct expr *lanes[MAX_LANES];

	type = lanes_of(type.kind == KIND_REAL ? KIND_SIGNED : type.kind, type.bytes, type.lanes);
	for (int i = 0; i < type.lanes; i++)
		lanes[i] = integer(builder->pool, scalar_of(type), values[i]);
	return join_parts(builder, type, lanes, type.lanes);
}

struct pack new_pack(struct row *row, struct type type, const char *name)
{
	struct pack pack = pack_for(row, type);

	for (int i = 0; i < pack.count; i++)
		pack.part[i] = new_local(row->builder, register_type(row, type), name);
	return pack;
}

void set_pack(struct row *row, struct pack locals, struct pack values)
{
	if (values.type.bits == 1)
		values = resize_mask(values, locals.part[0]->type.bytes);
	for (int i = 0; i < locals.count; i++)
		emit_set(row->builder, locals.part[i], values.part[i]);
}

struct pack let_pack(struct row *row, struct pack values)
{
	for (int i = 0; i < values.count; i++)
		values.part[i] = emit_let(row->builder, NULL, values.part[i]);
	return values;
}

struct pack broadcast(struct row *row, struct expr *scalar)
{
	struct pack pack = pack_for(row, scalar->type);

	if (scalar->type.bits == 1)
		return convert_pack(row, broadcast(row, convert(in_memory(scalar->type), scalar)),
				    truth_type);
	for (int i = 0; i < pack.count; i++)
		pack.part[i] = splat(register_type(row, scalar->type), scalar);
	return pack;
}

struct pack series(struct row *row, struct type type, int step)
{
	struct pack pack = pack_for(row, type);
	struct type part = register_type(row, type);
	int values[MAX_LANES];

	for (int i = 0; i < pack.count; i++) {
		for (int lane = 0; lane < part.lanes; lane++)
			values[lane] = (i * part.lanes + lane) * step;
		pack.part[i] = constant_lanes(row->builder, part, values);
	}
	return pack;
}

/* After arithmetic in lanes that are wider than the pack's type. */
struct pack wrap_pack(struct pack pack)
{
	struct type type = pack.part[0]->type;
	struct pool *pool = pack.part[0]->pool;
	struct expr *spare = number(pool, type.bits - pack.type.bits);

	for (int i = 0; i < pack.count && spare->value; i++)
		pack.part[i] =
			pack.type.kind == KIND_SIGNED
				? vector_op(OP_SHIFT_RIGHT, type,
					    vector_op(OP_SHIFT_LEFT, type, pack.part[i], spare),
					    spare)
				: vector_op(OP_AND, type, pack.part[i],
					    splat(type, number(pool, type_max(pack.type))));
	return pack;
}

static struct type with_bytes(struct type type, int bytes)
{
	return (struct type){ type.kind, type.bits == 1 ? 1 : 8 * bytes, bytes,
			      type.lanes * type.bytes / bytes };
}

/* Integers are extended or cut in the same way, and reals converted. */
struct pack resize_mask(struct pack mask, int bytes)
{
	while (mask.count && mask.part[0]->type.bytes != bytes) {
		struct pack old = mask;
		struct type type = old.part[0]->type;
		bool widens = type.bytes < bytes;

		type = with_bytes(type, widens ? 2 * type.bytes : type.bytes / 2);
		mask.count = widens ? 2 * old.count : old.count / 2;
		assert(mask.count >= 1 && mask.count <= MAX_PARTS);
		for (size_t i = 0; i < (size_t)mask.count; i++)
			mask.part[i] = widens ? piece(OP_UNPACK, type, old.part[i / 2], i % 2)
					      : vector_op(OP_PACK, type, old.part[2 * i],
							  old.part[2 * i + 1]);
	}
	return mask;
}

struct pack both_masks(struct pack a, struct pack b)
{
	if (!a.count || !b.count)
		return a.count ? a : b;
	b = resize_mask(b, a.part[0]->type.bytes);
	for (int i = 0; i < a.count; i++)
		a.part[i] = vector_op(OP_AND, a.part[i]->type, a.part[i], b.part[i]);
	return a;
}

struct pack invert_mask(struct pack mask)
{
	for (int i = 0; i < mask.count; i++)
		mask.part[i] = vector_op(OP_NEGATE, mask.part[i]->type, mask.part[i], NULL);
	return mask;
}

struct pack select_pack(struct pack mask, struct pack yes, struct pack no)
{
	if (!mask.count)
		return yes;
	if (yes.type.bits == 1)
		return invert_mask(both_masks(invert_mask(both_masks(mask, yes)),
					      invert_mask(both_masks(invert_mask(mask), no))));
	mask = resize_mask(mask, yes.part[0]->type.bytes);
	for (int i = 0; i < yes.count; i++)
		yes.part[i] = select_lanes(mask.part[i], yes.part[i], no.part[i]);
	return yes;
}

struct pack like_first_lane(struct pack pack)
{
	struct type type = pack.part[0]->type;
	struct expr *first = splat(type, part_of(scalar_of(type), pack.part[0], 0));

	pack.type = truth_type;
	for (int i = 0; i < pack.count; i++)
		pack.part[i] = compare_lanes(OP_EQUAL, pack.part[i], first);
	return pack;
}

struct expr *any_lane(struct pack mask)
{
	struct expr *any = mask.part[0];

	for (int i = 1; i < mask.count; i++)
		any = vector_op(OP_OR, any->type, any, mask.part[i]);
	return any;
}

static struct pack convert_integers(struct row *row, struct pack pack, struct type type)
{
	struct type from = pack.type, to = register_type(row, type);
	bool keeps_value =
		from.bits < type.bits && (from.kind == KIND_UNSIGNED || type.kind == KIND_SIGNED);

	pack = resize_mask(pack, to.bytes);
	pack.type = type;
	for (int i = 0; i < pack.count; i++)
		pack.part[i] = reinterpret(to, pack.part[i]);
	return keeps_value ? pack : wrap_pack(pack);
}

/* One type is real, and both have four or eight bytes. */
static struct pack convert_reals(struct row *row, struct pack pack, struct type type)
{
	struct pack result = pack_for(row, type);
	struct type from = pack.part[0]->type, to = register_type(row, type);
	struct type half_from = from, half_to = to;

	/* GCC would widen a half in quarters. */
	if (from.kind == KIND_REAL && to.kind == KIND_REAL) {
		pack = resize_mask(pack, to.bytes);
		pack.type = type;
		return pack;
	}
	half_from.lanes = to.lanes;
	half_to.lanes = from.lanes;
	for (int i = 0; i < result.count; i++) {
		struct expr *halves[2];

		if (to.lanes == from.lanes) {
			result.part[i] = vector_op(OP_CONVERT, to, pack.part[i], NULL);
		} else if (to.lanes < from.lanes) {
			halves[0] = part_of(half_from, pack.part[i / 2], i % 2 * to.lanes);
			result.part[i] = vector_op(OP_CONVERT, to, halves[0], NULL);
		} else {
			for (int k = 0; k < 2; k++)
				halves[k] =
					vector_op(OP_CONVERT, half_to, pack.part[2 * i + k], NULL);
			result.part[i] = join_parts(row->builder, to, halves, 2);
		}
	}
	return result;
}

static struct pack lowest_bits(struct pack pack)
{
	struct type type = pack.part[0]->type;
	struct expr *one = splat(type, number(pack.part[0]->pool, 1));

	pack.type = truth_type;
	for (int i = 0; i < pack.count; i++)
		pack.part[i] =
			compare_lanes(OP_EQUAL, vector_op(OP_AND, type, pack.part[i], one), one);
	return pack;
}

struct pack convert_pack(struct row *row, struct pack pack, struct type type)
{
	struct pool *pool = row->builder->pool;
	struct type from = pack.type;

	if (same_type(from, type))
		return pack;
	if (from.bits == 1)
		return select_pack(pack, broadcast(row, convert(type, truth(pool, true))),
				   broadcast(row, zero(pool, type)));
	if (from.kind != KIND_REAL && type.kind != KIND_REAL)
		return type.bits == 1 ? lowest_bits(pack) : convert_integers(row, pack, type);
	if (from.bytes < 4 || type.bytes < 4)
		return convert_pack(row, convert_pack(row, pack, integer_type(KIND_SIGNED, 4)),
				    type);
	return convert_reals(row, pack, type);
}

struct expr *lane_of(struct pack pack, int lane)
{
	struct type type = pack.part[0]->type;

	return convert(pack.type,
		       part_of(scalar_of(type), pack.part[lane / type.lanes], lane % type.lanes));
}

struct pack join_lanes(struct row *row, struct type type, struct expr *const *scalars)
{
	struct pack pack = pack_for(row, type);
	struct type part = register_type(row, type);
	struct expr *lanes[MAX_LANES];

	for (int i = 0; i < pack.count; i++) {
		for (int lane = 0; lane < part.lanes; lane++)
			lanes[lane] = convert(scalar_of(part), scalars[i * part.lanes + lane]);
		pack.part[i] = join_parts(row->builder, part, lanes, part.lanes);
	}
	return pack;
}

bool can_mask(const struct row *row, struct type type)
{
	return row->isa->has_masks && type.bytes >= row->lane_bytes &&
	       (type.bytes >= 4 || row->isa->has_mask_registers);
}

bool can_mask_alone(const struct row *row, struct type type)
{
	return can_mask(row, type) || row->isa->has_mask_registers;
}

/* As x86's mnemonics have it. */
static char size_letter(struct type type)
{
	return "bwdq"[__builtin_ctz((unsigned)type.bytes)];
}

static struct expr *load_extended(struct row *row, struct type type, struct expr *address,
				  struct expr *mask)
{
	struct type whole = register_type(row, type);
	struct expr *local = new_local(row->builder, whole, NULL);

	emit(row->builder,
	     (struct code){ CODE_EXTEND, .local = local, .address = address, .mask = mask,
			    .amount = (int64_t)whole.lanes * type.bytes,
			    .callee = arena_printf(row->builder->arena, "vpmov%cx%c%c",
						   type.kind == KIND_SIGNED ? 's' : 'z',
						   size_letter(type), size_letter(whole)) });
	return local;
}

struct expr *load_register(struct row *row, struct type type, struct expr *address,
			   struct expr *mask)
{
	struct type whole = register_type(row, type);

	/* GCC converts lane by lane where the width grows more than twofold. */
	if (whole.bytes > (mask ? 1 : 2) * type.bytes && row->isa->has_extending_loads)
		return load_extended(row, type, address, mask);

	bool extends = whole.bytes > type.bytes;
	struct expr *local = new_local(
		row->builder, extends ? lanes_of(type.kind, type.bytes, whole.lanes) : whole, NULL);

	emit(row->builder,
	     (struct code){ CODE_LOAD, .local = local, .address = address, .mask = mask });
	return extends ? vector_op(OP_CONVERT, whole, local, NULL) : local;
}

void store_register(struct row *row, struct type type, struct expr *address, struct expr *value,
		    struct expr *mask)
{
	int lanes = value->type.lanes;

	if (mask && value->type.bytes > type.bytes) {
		emit(row->builder,
		     (struct code){ CODE_TRUNCATE, .address = address, .value = value, .mask = mask,
				    .amount = (int64_t)lanes * type.bytes,
				    .callee = arena_printf(row->builder->arena, "vpmov%c%c",
							   size_letter(value->type),
							   size_letter(type)) });
		return;
	}
	while (value->type.bytes > type.bytes)
		value = vector_op(OP_PACK, with_bytes(value->type, value->type.bytes / 2), value,
				  value);
	if (value->type.lanes > lanes)
		value = part_of(lanes_of(value->type.kind, type.bytes, lanes), value, 0);
	emit(row->builder,
	     (struct code){ CODE_STORE, .address = address, .value = value, .mask = mask });
}

struct pack load_pack(struct row *row, struct type type, struct expr *address, struct pack mask)
{
	struct type stored = in_memory(type), part = register_type(row, stored);
	struct pack pack = pack_for(row, stored);

	mask = resize_mask(mask, part.bytes);
	for (int i = 0; i < pack.count; i++)
		pack.part[i] = load_register(
			row, stored, offset_by(address, (int64_t)i * part.lanes * stored.bytes),
			mask.part[i]);
	return convert_pack(row, pack, type);
}

void store_pack(struct row *row, struct expr *address, struct pack value, struct pack mask)
{
	value = convert_pack(row, value, in_memory(value.type));

	struct type part = value.part[0]->type;

	mask = resize_mask(mask, part.bytes);
	for (int i = 0; i < value.count; i++)
		store_register(row, value.type,
			       offset_by(address, (int64_t)i * part.lanes * value.type.bytes),
			       value.part[i], mask.part[i]);
}
