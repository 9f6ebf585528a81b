/* Walking and printing nests. */
#include "region.h"

#include "poly.h"

#include <math.h>

static void add_statements(struct arena *arena, const struct loop *loop, stmt_list *list)
{
	each (stmt, loop->body) {
		push(arena, *list, *stmt);
		if ((*stmt)->loop)
			add_statements(arena, (*stmt)->loop, list);
	}
}

stmt_list statements_in(struct arena *arena, const struct loop *loop)
{
	stmt_list list = { 0 };

	add_statements(arena, loop, &list);
	return list;
}

double most_points(struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);
	double most = 0;

	each (stmt, statements) {
		double points = 1;

		for (const struct loop *loop = (*stmt)->parent; loop->depth;
		     loop = loop->stmt->parent) {
			const struct poly *length =
				poly_add(poly_of(loop->end), poly_of(loop->first), -1);

			if (!poly_is_constant(length))
				return INFINITY;
			points *= (double)constant_term(length) / (double)loop->step;
		}
		most = points > most ? points : most;
	}
	return most;
}

void substitute_in(struct loop *loop, struct table *changes)
{
	each (item, loop->body) {
		struct stmt *stmt = *item;

		stmt->when = substitute(stmt->when, changes);
		stmt->address = substitute(stmt->address, changes);
		stmt->value = substitute(stmt->value, changes);
		if (stmt->loop) {
			stmt->loop->first = substitute(stmt->loop->first, changes);
			stmt->loop->end = substitute(stmt->loop->end, changes);
			substitute_in(stmt->loop, changes);
		}
	}
}

void collect_stmt(const struct stmt *stmt, struct table *seen, expr_list *nodes)
{
	collect(stmt->when, seen, nodes);
	collect(stmt->address, seen, nodes);
	collect(stmt->value, seen, nodes);
	if (stmt->loop) {
		collect(stmt->loop->first, seen, nodes);
		collect(stmt->loop->end, seen, nodes);
	}
}

struct table inputs_of(struct arena *arena, const struct nest *nest)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	for (; nest; nest = nest->check) {
		stmt_list statements = statements_in(arena, &nest->top);

		each (stmt, statements)
			collect_stmt(*stmt, &seen, &nodes);
		each (read, nest->cell_reads) {
			collect(read->cell->arg[0], &seen, &nodes);
			collect(read->guard, &seen, &nodes);
		}
		each (live_out, nest->live_outs)
			collect(live_out->value, &seen, &nodes);
	}
	return seen;
}

struct expr *merge_hole(struct pool *pool, enum hole hole, struct type type)
{
	return leaf(pool, OP_TEMP, type, hole, "part");
}

struct loop *loop_at(struct loop *loop, int depth)
{
	while (loop->depth > depth)
		loop = loop->stmt->parent;
	return loop;
}

bool has_inner_loop(const struct loop *loop)
{
	each (stmt, loop->body)
		if ((*stmt)->loop)
			return true;
	return false;
}

const struct private_array *find_private(const struct nest *nest, const struct expr *root)
{
	each (array, nest->private_arrays)
		if (array->object == root)
			return array;
	return NULL;
}

void print_stmt(FILE *out, const struct stmt *stmt, const char *element)
{
	const struct loop *loop = stmt->loop;

	if (!element && stmt->address)
		element =
			arena_printf(stmt->address->pool->arena, "*(%s)", expr_text(stmt->address));
	fprintf(out, "%*s", 2 * stmt->parent->depth + 2, "");
	if (!is_constant(stmt->when, 1))
		fprintf(out, "if (%s) ", expr_text(stmt->when));
	switch (stmt->kind) {
	case STMT_LOAD:
		fprintf(out, "%s = %s\n", expr_text(stmt->result), element);
		break;
	case STMT_STORE:
		fprintf(out, "%s = %s\n", element, expr_text(stmt->value));
		break;
	case STMT_GET:
		fprintf(out, "%s = %s\n", expr_text(stmt->result), stmt->carried->name);
		break;
	case STMT_SET:
		fprintf(out, "%s = %s\n", stmt->carried->name, expr_text(stmt->value));
		break;
	case STMT_ASSUME:
		fprintf(out, "assume %s\n", expr_text(stmt->value));
		break;
	case STMT_LOOP:
		fprintf(out, "for %s from %s until %s by %ld\n", expr_text(loop->counter),
			expr_text(loop->first), expr_text(loop->end), (long)loop->step);
		break;
	}
}

void print_nest(FILE *out, struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);

	each (read, nest->cell_reads)
		fprintf(out, "  cell %s if %s\n", expr_text(read->cell), expr_text(read->guard));
	each (stmt, statements)
		print_stmt(out, *stmt, NULL);
	each (result, nest->live_outs)
		fprintf(out, "  leaves %s = %s\n", expr_text(result->place),
			expr_text(result->value));
}

const struct carried *serial_scalar_of(const struct loop *loop)
{
	const struct carried *found = NULL;

	each (carried, loop->carried)
		if (!(*carried)->merge && (!found || found->is_sum))
			found = *carried;
	return found;
}
