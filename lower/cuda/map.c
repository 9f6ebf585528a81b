/* Gives a sweep's parallel loops to threads, and finds what its kernel needs from the host. */
#include "cuda.h"
#include "analysis/passes.h"

/* More early loads than this would fill the registers; a longer body is not worth repeating. */
enum { MAX_EARLY_LOADS = 8, MAX_BATCHED_STATEMENTS = 64, DIVISION_COST = 10, CALL_COST = 40 };

struct mapper {
	struct mapping *mapping;
	struct arena *arena;
	const char *obstacle;
};

int cut_axis(const struct sweep *sweep, const struct loop *loop)
{
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].loop == loop && sweep->phase->free_axes >> d & 1)
			return d;
	return -1;
}

int64_t pitch_of(const struct field *field)
{
	return field->stride[field->rank - 1]->value;
}

bool is_plain(const struct field *field)
{
	return field->members.count == 1 && !field->members.at->offset;
}

static void check_type(struct mapper *mapper, struct type type)
{
	if (!cuda_type(type))
		mapper->obstacle =
			arena_printf(mapper->arena, "it computes in %s, which the GPU lacks",
				     type.kind != KIND_REAL ? "128-bit integers"
				     : type.bits > 64	    ? "'long double'"
							    : "half precision");
}

/* The host's library, and its one evaluation, are better for all but integer arithmetic. */
static bool comes_from_host(const struct expr *e)
{
	if (e->varies || e->op == OP_INTEGER || e->op == OP_REAL)
		return false;
	return !e->arg[0] || e->op == OP_CELL || e->op == OP_CALL || e->type.kind == KIND_REAL ||
	       e->arg[0]->type.kind == KIND_REAL || !cuda_type(e->arg[0]->type);
}

static void check_call(struct mapper *mapper, const struct expr *e)
{
	bool is_exact = false;

	if (!cuda_function(e, &is_exact))
		mapper->obstacle =
			arena_printf(mapper->arena, "it calls '%s', which the GPU lacks", e->name);
	else if (!is_exact && !is_square(e))
		mapper->mapping->inexact_call = e->name;
}

static void visit(struct mapper *mapper, struct expr *e)
{
	struct mapping *mapping = mapper->mapping;
	struct expr *uses = e ? table_get(&mapping->uses, e) : NULL;

	if (!e)
		return;
	table_put(mapper->arena, &mapping->uses, e, number(e->pool, uses ? uses->value + 1 : 1));
	if (uses)
		return;
	check_type(mapper, e->type);
	if (comes_from_host(e)) {
		push(mapper->arena, mapping->scalars, e);
		table_put(mapper->arena, &mapping->is_scalar, e, e);
		return;
	}
	if (e->op == OP_CALL)
		check_call(mapper, e);
	if (e->varies && e->arg[0] && !same_type(e->type, index_type))
		*(e->arg[0]->type.kind == KIND_REAL && e->arg[0]->type.bits == 64
			  ? &mapping->double_operations
			  : &mapping->other_operations) += e->op == OP_CALL  ? CALL_COST
							   : e->op == OP_DIV ? DIVISION_COST
									     : 1;
	for (int i = 0; i < MAX_OPERANDS; i++)
		visit(mapper, e->arg[i]);
}

static void visit_statement(struct mapper *mapper, const struct stmt *stmt)
{
	const struct access *access = table_get(&mapper->mapping->sweep->access_of, stmt);

	if (stmt->carried ? !stmt->parent->depth : !stmt->loop && !access)
		return;
	visit(mapper, stmt->when);
	visit(mapper, stmt->value);
	if (stmt->carried)
		check_type(mapper, stmt->carried->type);
	if (stmt->loop) {
		visit(mapper, stmt->loop->first);
		visit(mapper, stmt->loop->end);
	}
	for (int d = 0; access && d < access->field->rank; d++)
		visit(mapper, poly_expr(access->subscript[d]));
}

/* A device's copy keeps the spacing of elements, and nothing there may be misaligned. */
static void check_field(struct mapper *mapper, const struct field *field)
{
	bool is_aligned = field->stride[field->rank - 1]->op == OP_INTEGER && pitch_of(field) > 0;

	each (member, field->members) {
		check_type(mapper, member->type);
		is_aligned &= member->offset % member->type.bytes == 0 &&
			      pitch_of(field) % member->type.bytes == 0 &&
			      member->offset + member->type.bytes <= pitch_of(field);
	}
	if (!is_aligned)
		mapper->obstacle =
			arena_printf(mapper->arena, "the elements of '%s' are packed or misaligned",
				     field->name);
	mapper->mapping->has_private |= field->private_array != NULL;
}

/* Each thread must be able to tell its own place on it. */
static const struct tape *tape_for_threads(const struct sweep *sweep)
{
	for (const struct loop *loop = sweep->tape ? sweep->tape->loop : NULL; loop && loop->depth;
	     loop = loop->stmt->parent)
		if (loop->first->varies || loop->end->varies || !is_constant(loop->stmt->when, 1))
			return NULL;
	return sweep->tape;
}

const char *map_to_threads(struct mapping *mapping)
{
	struct sweep *sweep = mapping->sweep;
	struct mapper mapper = { mapping, mapping->plan->arena, NULL };
	stmt_list statements = statements_in(mapper.arena, &sweep->nest->top);
	carried_list state = state_of(sweep);

	each (field, sweep->fields)
		check_field(&mapper, *field);
	each (stmt, statements)
		visit_statement(&mapper, *stmt);
	each (carried, state)
		check_type(&mapper, (*carried)->type);
	for (int d = 0; d < sweep->phase->rank; d++) {
		visit(&mapper, sweep->axis[d].offset);
		each (part, sweep->parts)
			if (part->coordinate[d])
				visit(&mapper, poly_expr(part->coordinate[d]));
	}
	mapping->tape = tape_for_threads(sweep);
	for (int d = sweep->band_depth; d-- && mapping->loop_count < COUNT(mapping->loops);)
		if (mapping->tape ? carries_no_memory(sweep, sweep->band[d])
				  : facts_of(sweep, sweep->band[d])->parallel)
			mapping->loops[mapping->loop_count++] = sweep->band[d];
	mapping->one_point_each = !state.count && !mapping->has_private &&
				  sweep->parts.count <= 1 && runs_every_point(sweep);
	for (int i = 0; i < mapping->loop_count; i++) {
		int d = cut_axis(sweep, mapping->loops[i]);

		mapping->one_point_each &= d >= 0 && !sweep->axis[d].mirrored;
	}
	if (!mapping->loop_count && !has_stores(sweep) &&
	    !mapping->plan->region->clauses.halos.count)
		return "it only adds up, in an order that leaves it one thread";
	return mapper.obstacle;
}

static bool may_load_early(const struct mapping *mapping, const struct access *load)
{
	const struct loop *loop = load->stmt->parent;
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	if (load->field->private_array || !is_constant(load->stmt->when, 1) ||
	    is_fed_in(mapping->sweep, load, loop))
		return false;
	for (int d = 0; d < load->field->rank; d++)
		collect(poly_expr(load->subscript[d]), &seen, &nodes);
	each (node, nodes)
		if ((*node)->op == OP_TEMP && (*node)->varies)
			return false;
	return true;
}

load_list early_loads(const struct mapping *mapping, const struct loop *loop)
{
	load_list loads = { 0 };

	if (mapping->sweep->parts.count > 1 || has_inner_loop(loop) ||
	    loop->body.count > MAX_BATCHED_STATEMENTS)
		return loads;
	each (stmt, loop->body) {
		const struct access *load = table_get(&mapping->sweep->access_of, *stmt);

		if (load && (*stmt)->kind == STMT_LOAD && loads.count < MAX_EARLY_LOADS &&
		    may_load_early(mapping, load))
			push(mapping->plan->arena, loads, load);
	}
	return loads;
}
