/* Interval arithmetic on a nest's values: from a bound on the magnitudes in each field to one on
   all that it computes. The runtime uses it to rule out NaNs.

       v[i] = 0.5 * (u[i-1] + u[i+1]) / d        |v| <= 0.5 * (|u| + |u|) / |d|

   Sums stand in for maxima, since they pass a NaN on.  */
#include "builder.h"

#include <string.h>

enum { MAX_NODES = 400 };

struct magnifier {
	struct builder *builder;
	struct type type;
	/* By node, and by field. */
	struct table bounds;
	/* The sum of all bounds, each as a share of what its type holds. */
	struct expr *peak;
	int nodes;
};

static struct expr *constant(const struct magnifier *magnifier, const char *hexadecimal)
{
	return real(magnifier->builder->pool, magnifier->type, hexadecimal);
}

static struct expr *bound_of(struct magnifier *magnifier, struct expr *e);

static struct expr *combine(struct magnifier *magnifier, enum op op, struct expr *a, struct expr *b)
{
	a = bound_of(magnifier, a);
	b = a ? bound_of(magnifier, b) : NULL;
	return b ? binary(op, a, b) : NULL;
}

static struct expr *new_bound(struct magnifier *magnifier, struct expr *e)
{
	if (!e->varies)
		return unary(OP_ABS, convert(magnifier->type, e));
	if (e->type.kind != KIND_REAL)
		return constant(magnifier, e->type.bits <= 8	? "0x1p+8"
					   : e->type.bits <= 32 ? "0x1p+32"
								: "0x1p+128");
	switch (e->op) {
	case OP_CONVERT:
	case OP_NEGATE:
	case OP_ABS:
		return bound_of(magnifier, e->arg[0]);
	case OP_ADD:
	case OP_SUB:
	case OP_MIN:
	case OP_MAX:
		return combine(magnifier, OP_ADD, e->arg[0], e->arg[1]);
	case OP_SELECT:
		return combine(magnifier, OP_ADD, e->arg[1], e->arg[2]);
	case OP_MUL:
		return combine(magnifier, OP_MUL, e->arg[0], e->arg[1]);
	case OP_DIV:
		return e->arg[1]->varies ? NULL : combine(magnifier, OP_DIV, e->arg[0], e->arg[1]);
	case OP_CALL:
		if (!strncmp(e->name, "fmax", 4) || !strncmp(e->name, "fmin", 4))
			return combine(magnifier, OP_ADD, e->arg[0], e->arg[1]);
		return is_square_call(e) ? combine(magnifier, OP_MUL, e->arg[0], e->arg[0]) : NULL;
	default:
		return NULL;
	}
}

/* NULL if it has none. */
static struct expr *bound_of(struct magnifier *magnifier, struct expr *e)
{
	struct builder *builder = magnifier->builder;
	struct expr *bound = table_get(&magnifier->bounds, e);

	if (bound || ++magnifier->nodes > MAX_NODES || !(bound = new_bound(magnifier, e)))
		return bound;
	bound = emit_let(builder, "bound", bound);
	table_put(builder->arena, &magnifier->bounds, e, bound);
	magnifier->peak = emit_let(
		builder, "peak",
		binary(OP_ADD, magnifier->peak,
		       binary(OP_MUL, bound,
			      constant(magnifier, e->type.kind == KIND_REAL && e->type.bits < 64
							  ? "0x1p-126"
							  : "0x1p-1000"))));
	return bound;
}

/* The runtime reads all of each field's box, so the nest must do so too, but for corners. */
static bool is_unconditional(const struct stmt *stmt)
{
	for (; stmt; stmt = stmt->parent->depth ? stmt->parent->stmt : NULL)
		if (!is_constant(stmt->when, 1) ||
		    (stmt->loop && (stmt->loop->end->varies ||
				    (stmt->loop->first->varies && stmt->loop->step == 1))))
			return false;
	return true;
}

/* No point may build on another's stores. */
static bool has_one_generation(const struct sweep *sweep)
{
	int loops = 0;
	bool stores = false;

	each (field, sweep->fields) {
		if ((*field)->private_array || (*field)->speculative)
			return false;
		stores |= (*field)->written;
	}
	for (int d = 0; d < sweep->phase->rank; d++)
		loops += sweep->axis[d].loop && sweep->free_axes >> d & 1;
	return !sweep->inspections.count && (!stores || loops == sweep->nest->depth);
}

static bool visit(struct magnifier *magnifier, const struct stmt *stmt, struct expr *largest)
{
	struct builder *builder = magnifier->builder;
	const struct access *access = table_get(&builder->sweep->access_of, stmt);
	struct expr *address = NULL, *value = stmt->result ? stmt->result : stmt->value, *bound;

	if (stmt->loop || !value || value->type.kind != KIND_REAL)
		return true;
	if (value->type.bits != 32 && value->type.bits != 64)
		return false;
	for (int i = 0; access && i < builder->sweep->fields.count; i++)
		if (builder->sweep->fields.at[i] == access->field)
			address = offset_by(largest, 8 * (int64_t)i);
	if (stmt->kind == STMT_GET) {
		/* An accumulator may grow as it will, unless a store uses it. */
		table_put(builder->arena, &magnifier->bounds, value, constant(magnifier, "0x0p+0"));
		return stmt->carried->merge || stmt->carried->is_sum || !stmt->parent->depth;
	}
	if (stmt->kind == STMT_LOAD) {
		if (address)
			table_put(builder->arena, &magnifier->bounds, value,
				  emit_load(builder, magnifier->type, "largest", address));
		return address && is_unconditional(stmt);
	}
	if (stmt->kind == STMT_SET && !stmt->parent->depth)
		return true;
	if (!(bound = bound_of(magnifier, value)) || (stmt->kind == STMT_STORE && !address))
		return false;
	if (stmt->kind == STMT_STORE) {
		struct expr *old = emit_load(builder, magnifier->type, "largest", address);

		/* The factor covers the rounding of every operation. */
		bound = binary(OP_MUL, bound, constant(magnifier, "0x1.004p+0"));
		emit_store(builder, address, choose(binary(OP_LESS, old, bound), bound, old));
	}
	return true;
}

static bool may_be_asked(const struct region *region)
{
	each (nest, region->nests)
		each (live_out, (*nest)->live_outs)
			if (trend_of_result(*nest, live_out, NULL) == STENCIL_ADDS_UP ||
			    trend_of_result(*nest, live_out, NULL) == STENCIL_RISES_IF_FINITE)
				return true;
	return region->clauses.is_routine || first_joined_call(region, CALLS_PERHAPS_ROUTINE);
}

struct routine *build_magnify(struct layout *layout)
{
	const struct sweep *sweep = layout->sweep;
	const struct region *region = layout->plan->region;

	if (sweep->fusion && sweep->fusion->sweep == sweep)
		return NULL;
	if (region->clauses.target != TARGET_ON_CPU || !has_one_generation(sweep) ||
	    !may_be_asked(region))
		return NULL;

	struct builder *builder = begin_routine(layout, "magnify", ROUTINE_SUPPORT);
	struct magnifier magnifier = { builder, .type = double_type };
	stmt_list statements = statements_in(builder->arena, &sweep->nest->top);

	builder->args = new_param(builder, "args");

	struct expr *largest = new_param(builder, "largest");

	magnifier.peak = constant(&magnifier, "0x0p+0");
	each (stmt, statements)
		if (!visit(&magnifier, *stmt, largest))
			return NULL;
	emit_store(builder, offset_by(largest, 8 * (int64_t)sweep->fields.count), magnifier.peak);
	return end_routine(builder);
}
