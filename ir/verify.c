/* Checks the invariants of a nest, so that a pass that breaks one is caught where it does so. */
#include "region.h"

struct verifier {
	struct arena *arena;
	/* The enclosing loops, by depth. */
	const struct loop *loops[MAX_LOOP_DEPTH + 1];
	/* By result: the statement that defines it. */
	struct table definition;
	/* By expression and loop: that it has been checked there. */
	struct table checked;
	const char *fault;
};

static bool expect(struct verifier *verifier, bool holds, const char *fault)
{
	if (!holds && !verifier->fault)
		verifier->fault = fault;
	return holds;
}

static bool is_open(const struct verifier *verifier, const struct loop *loop, int depth)
{
	return loop->depth <= depth && verifier->loops[loop->depth] == loop;
}

static void verify_expr(struct verifier *verifier, struct expr *e, int depth)
{
	const struct loop *loop = verifier->loops[depth];

	if (!e || !e->varies || table_get2(&verifier->checked, e, loop))
		return;
	table_put2(verifier->arena, &verifier->checked, e, loop, e);
	if (e->op == OP_COUNTER)
		expect(verifier, e->value <= depth && verifier->loops[e->value]->counter == e,
		       "a counter is used outside its loop");
	if (e->op == OP_TEMP) {
		const struct stmt *definition = table_get(&verifier->definition, e);

		expect(verifier, definition && is_open(verifier, definition->parent, depth),
		       "a result is used where no statement has defined it");
	}
	if (e->op == OP_SELECT)
		expect(verifier, same_type(e->arg[0]->type, truth_type),
		       "a selection has no truth value");
	for (int i = 0; i < MAX_OPERANDS; i++)
		verify_expr(verifier, e->arg[i], depth);
}

static bool has_its_operands(const struct stmt *stmt)
{
	switch (stmt->kind) {
	case STMT_LOAD:
		return stmt->result;
	case STMT_STORE:
	case STMT_ASSUME:
		return stmt->value;
	case STMT_GET:
		return stmt->result && stmt->carried;
	case STMT_SET:
		return stmt->value && stmt->carried;
	case STMT_LOOP:
		return stmt->loop && stmt->loop->stmt == stmt && stmt->loop->step &&
		       stmt->loop->depth == stmt->parent->depth + 1 &&
		       stmt->loop->depth <= MAX_LOOP_DEPTH;
	}
	return false;
}

static void verify_loop(struct verifier *verifier, const struct loop *loop)
{
	verifier->loops[loop->depth] = loop;
	each (item, loop->body) {
		struct stmt *stmt = *item;

		if (!expect(verifier, stmt->parent == loop, "a statement has the wrong parent") ||
		    !expect(verifier, stmt->when && has_its_operands(stmt),
			    "a statement is incomplete"))
			return;
		expect(verifier, same_type(stmt->when->type, truth_type),
		       "a statement's condition is no truth value");
		verify_expr(verifier, stmt->when, loop->depth);
		verify_expr(verifier, stmt->address, loop->depth);
		verify_expr(verifier, stmt->value, loop->depth);
		if (stmt->result) {
			expect(verifier, !table_get(&verifier->definition, stmt->result),
			       "a result is defined twice");
			table_put(verifier->arena, &verifier->definition, stmt->result, stmt);
		}
		if (stmt->loop) {
			verify_expr(verifier, stmt->loop->first, loop->depth);
			verify_expr(verifier, stmt->loop->end, loop->depth);
			verify_loop(verifier, stmt->loop);
		}
	}
}

const char *verify_nest(const struct nest *nest)
{
	struct verifier verifier = { .arena = arena_new() };

	verify_loop(&verifier, &nest->top);
	each (read, nest->cell_reads)
		expect(&verifier, !read->cell->varies && !read->guard->varies,
		       "an invariant load varies");
	arena_free(verifier.arena);
	return verifier.fault;
}
