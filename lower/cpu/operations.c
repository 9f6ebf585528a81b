/* One operation of the source, on packs. */
#include "vectors.h"

#include <stdlib.h>
#include <string.h>

/* The immediates of the rounding instructions, with the bit that keeps them from being inexact. */
static const struct {
	const char *stem;
	int immediate;
} roundings[] = {
	{ "floor", 9 }, { "ceil", 10 }, { "trunc", 11 }, { "rint", 4 }, { "nearbyint", 12 }
};

static bool is_call(const struct expr *e, const char *stem)
{
	size_t length = strlen(stem);

	return e->op == OP_CALL && !strncmp(e->name, stem, length) &&
	       (!e->name[length] || !strcmp(e->name + length, "f"));
}

static int rounding_of(const struct expr *e)
{
	for (int i = 0; i < COUNT(roundings); i++)
		if (is_call(e, roundings[i].stem))
			return roundings[i].immediate;
	return 0;
}

bool has_vector_form(const struct expr *e)
{
	if (e->type.bytes > 8)
		return false;
	if (e->op == OP_DIV || e->op == OP_MOD)
		return e->type.kind == KIND_REAL ||
		       (e->arg[1]->op == OP_INTEGER && e->arg[1]->value > 0);
	if (e->op == OP_CALL)
		return is_call(e, "sqrt") || is_call(e, "fabs") || is_call(e, "copysign") ||
		       is_call(e, "fma") || is_call(e, "fmin") || is_call(e, "fmax") ||
		       rounding_of(e);
	return e->op != OP_FLOOR_DIV;
}

int libm_function_of(const struct region *region, const struct expr *e)
{
	if (e->op != OP_CALL || region->fast_math)
		return -1;
	return !strcmp(e->name, "exp")					   ? STENCIL_EXP
	       : !strcmp(e->name, "log")				   ? STENCIL_LOG
	       : !strcmp(e->name, "pow") && !is_folded_exponent(e->arg[1]) ? STENCIL_POW
									   : -1;
}

bool runs_in_libm(const struct row *row, const struct expr *e)
{
	return row->isa->has_libm && row->lanes % STENCIL_LIBM_LANES == 0 &&
	       libm_function_of(row->builder->layout->plan->region, e) >= 0;
}

static struct expr *in_array(struct vector *vector, struct expr *e)
{
	struct row *row = vector->row;
	struct expr *array =
		emit_array(row->builder, "operands", (int64_t)row->lanes * e->type.bytes);

	store_pack(row, array, pack_of(vector, e), (struct pack){ 0 });
	return array;
}

static struct pack call_libm(struct vector *vector, struct expr *e)
{
	struct row *row = vector->row;
	struct builder *builder = row->builder;
	struct expr *x = in_array(vector, e->arg[0]),
		    *y = e->arg[1] ? in_array(vector, e->arg[1]) : x;
	struct expr *args[] = { emit_array(builder, "results", (int64_t)row->lanes * e->type.bytes),
				x, y, number(builder->pool, row->lanes),
				number(builder->pool,
				       libm_function_of(builder->layout->plan->region, e)) };

	emit_call(builder, "stencil_libm", args, COUNT(args))->library = e;
	return load_pack(row, e->type, args[0], (struct pack){ 0 });
}

static struct pack lane_by_lane(struct vector *vector, struct expr *e)
{
	struct row *row = vector->row;
	struct builder *builder = row->builder;
	struct expr *lane = new_local(builder, index_type, "lane"), *args[MAX_OPERANDS] = { 0 };
	struct expr *arrays[MAX_OPERANDS] = { 0 };
	struct expr *results = emit_array(builder, "results", (int64_t)row->lanes * e->type.bytes);

	for (int i = 0; i < MAX_OPERANDS && (args[i] = e->arg[i]); i++)
		if (differs_by_lane(row, args[i]))
			arrays[i] = in_array(vector, args[i]);

	block *outer = open_for(builder, lane, number(builder->pool, 0),
				number(builder->pool, row->lanes), 1, LOOP_SERIAL);

	for (int i = 0; i < MAX_OPERANDS; i++)
		if (arrays[i])
			args[i] = emit_load(
				builder, args[i]->type, NULL,
				plus(arrays[i],
				     multiply(lane, number(builder->pool, args[i]->type.bytes))));
	emit_store(builder, plus(results, multiply(lane, number(builder->pool, e->type.bytes))),
		   rebuild(e, args));
	builder->block = outer;
	return load_pack(row, e->type, results, (struct pack){ 0 });
}

static struct expr *bits_of(struct expr *real)
{
	struct type type = real->type;

	type.kind = KIND_SIGNED;
	return reinterpret(type, real);
}

/* The library has the last word on NaNs, and on zeros of both signs. */
static struct pack extreme(struct vector *vector, struct expr *e)
{
	struct row *row = vector->row;
	struct pack x = pack_of(vector, e->arg[0]), y = pack_of(vector, e->arg[1]), result = x;
	struct pack clear = { truth_type, x.count, { 0 } };

	for (int i = 0; i < x.count; i++) {
		struct expr *less = compare_lanes(OP_LESS, x.part[i], y.part[i]);
		struct expr *more = compare_lanes(OP_LESS, y.part[i], x.part[i]);
		struct expr *same = compare_lanes(OP_EQUAL, bits_of(x.part[i]), bits_of(y.part[i]));

		result.part[i] =
			select_lanes(is_call(e, "fmin") ? less : more, x.part[i], y.part[i]);
		clear.part[i] = vector_op(OP_OR, less->type,
					  vector_op(OP_OR, less->type, less, more), same);
	}
	result = let_pack(row, result);

	block *outer = open_rare_if(row->builder, any_lane(invert_mask(clear)));

	set_pack(row, result, lane_by_lane(vector, e));
	row->builder->block = outer;
	return result;
}

static struct expr *copy_sign(struct expr *size, struct expr *sign)
{
	struct expr *from = bits_of(vector_op(OP_ABS, size->type, size, NULL));
	struct expr *top =
		splat(from->type, number(size->pool, INT64_MIN >> (64 - size->type.bits)));

	return reinterpret(size->type,
			   vector_op(OP_OR, from->type, from,
				     vector_op(OP_AND, from->type, bits_of(sign), top)));
}

static struct expr *call_on(const struct row *row, const struct expr *e, struct expr *const *args)
{
	struct type type = args[0]->type;

	if (rounding_of(e) && row->isa->round[0])
		return operation(
			(struct expr){ .op = OP_MACHINE,
				       .type = type,
				       .name = row->isa->round[type.bytes == 8],
				       .arg = { args[0], number(e->pool, rounding_of(e)) } });
	if (is_call(e, "fabs"))
		return vector_op(OP_ABS, type, args[0], NULL);
	if (is_call(e, "copysign"))
		return copy_sign(args[0], args[1]);
	if (is_call(e, "fma"))
		return contracted(
			vector_op(OP_ADD, type, vector_op(OP_MUL, type, args[0], args[1]), args[2]),
			UNROUNDED_FIRST);
	return operation(
		(struct expr){ .op = OP_CALL, .type = type, .name = e->name, .arg = { args[0] } });
}

static struct pack apply(struct row *row, struct expr *e, const struct pack *operands)
{
	struct pack result = operands[0];
	bool shifts = e->op == OP_SHIFT_LEFT || e->op == OP_SHIFT_RIGHT;

	for (int i = 0; i < result.count; i++) {
		struct expr *args[] = { operands[0].part[i], operands[1].part[i],
					operands[2].part[i] };

		if (shifts && !differs_by_lane(row, e->arg[1]))
			args[1] = convert(integer_type(KIND_SIGNED, 4), e->arg[1]);
		result.part[i] = e->op == OP_CALL ? call_on(row, e, args)
				 : is_comparison(e)
					 ? compare_lanes(e->op, args[0], args[1])
					 : vector_op(e->op, args[0]->type, args[0], args[1]);
	}
	if (is_comparison(e)) {
		result.type = truth_type;
		return result;
	}
	return convert_pack(row, wrap_pack(result), e->type);
}

/* The product that a contracted sum takes is spelled again here, so that the writer sees it. */
static struct pack multiply_add(struct vector *vector, struct expr *e)
{
	int at = e->value == UNROUNDED_SECOND;
	bool negated = e->arg[at]->op == OP_NEGATE;
	struct expr *product = negated ? e->arg[at]->arg[0] : e->arg[at];
	struct pack a = pack_of(vector, product->arg[0]), b = pack_of(vector, product->arg[1]);
	struct pack result = pack_of(vector, e->arg[!at]);

	for (int i = 0; i < result.count; i++) {
		struct type type = a.part[i]->type;
		struct expr *args[2];

		args[at] = vector_op(OP_MUL, type, a.part[i], b.part[i]);
		args[at] = negated ? vector_op(OP_NEGATE, type, args[at], NULL) : args[at];
		args[!at] = result.part[i];
		result.part[i] = contracted(vector_op(e->op, type, args[0], args[1]), e->value);
	}
	return result;
}

static struct pack selection(struct vector *vector, struct expr *e)
{
	struct pack yes = pack_of(vector, e->arg[1]), no = pack_of(vector, e->arg[2]);

	if (differs_by_lane(vector->row, e->arg[0]))
		return select_pack(mask_of(vector, e->arg[0], yes.part[0]->type.bytes), yes, no);
	for (int i = 0; i < yes.count; i++)
		yes.part[i] = select_lanes(e->arg[0], yes.part[i], no.part[i]);
	return yes;
}

static struct pack bits_in(const struct row *row, struct pack pack, struct type type)
{
	pack.type = type;
	for (int i = 0; i < pack.count; i++)
		pack.part[i] = reinterpret(register_type(row, type), pack.part[i]);
	return pack;
}

struct pack operate(struct vector *vector, struct expr *e)
{
	struct row *row = vector->row;
	struct pack operands[MAX_OPERANDS] = { 0 }, quotient;

	if (!has_vector_form(e))
		return runs_in_libm(row, e) ? call_libm(vector, e) : lane_by_lane(vector, e);
	if (e->op == OP_CONVERT)
		return convert_pack(row, pack_of(vector, e->arg[0]), e->type);
	if (e->op == OP_SELECT)
		return selection(vector, e);
	if (e->op == OP_BITS)
		return bits_in(row, pack_of(vector, e->arg[0]), e->type);
	if (is_call(e, "fmin") || is_call(e, "fmax"))
		return extreme(vector, e);
	if (e->op != OP_CALL && e->value)
		return multiply_add(vector, e);
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		operands[i] =
			convert_pack(row, pack_of(vector, e->arg[i]), in_memory(e->arg[0]->type));
	quotient = divide_by_invariant(row, e, operands[0]);
	return quotient.count ? quotient : apply(row, e, operands);
}
