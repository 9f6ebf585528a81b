/* At compile time a statement is executed, and in a routine it is translated. */
#include "compiler.h"

enum { MOST_COMPTIME_ITERATIONS = 1 << 22 };

/* The jumps that wait for the end of a loop's body, and of the loop. */
struct loop {
	LIST(uint32_t) continues, breaks;
};

struct range {
	struct value counter, stop;
	const struct type *type;
	int64_t step;
};

struct binding *bind_local(struct compiler *c, const struct node *declaration, struct value value)
{
	struct binding binding = { .name = declaration->text,
				   .previous = c->locals,
				   .value = value };

	check_name_is_free(declaration);
	return c->locals = duplicate(&binding, sizeof binding);
}

struct value initial_value(struct compiler *c, const struct node *declaration)
{
	if (!declaration->a)
		return evaluate(c, declaration->b);

	const struct type *type = evaluate_type(c, declaration->a);

	return declaration->b ? evaluate_as(c, declaration->b, type)
			      : zero_value(declaration, type);
}

/* What a local holds before it is assigned: a NaN, a large index, or a null pointer. */
static void poison(struct value *value)
{
	const struct type *scalar = scalar_of(value->type);
	uint32_t word = scalar->kind == F32  ? bits_of(NAN)
			: is_integer(scalar) ? wrap(0x7b7b7b7b, scalar->kind)
					     : 0;

	if (value->type->kind == ARRAY)
		for (uint32_t i = 0; i < value->type->cells; i++)
			value->cells[i] = word;
	else if (word)
		value->integer = word;
}

static void declare(struct compiler *c, const struct node *node)
{
	for (const struct binding *other = c->locals; other != c->outside_block;
	     other = other->previous)
		if (other->name == node->text)
			fail(&node->where, "'%s' is declared twice", node->text);

	struct value value = initial_value(c, node);

	if (node->kind == N_CONST || !c->routine) {
		bind_local(c, node, snapshot(c, node, value))->is_variable = node->kind == N_VAR;
		return;
	}
	if (!node->b)
		poison(&value);

	uint32_t object =
		new_object(c, node, (struct object){ .name = node->text, .is_local = true }, value);
	uint32_t cell = c->unit->program->objects.items[object].first_cell;
	struct binding *binding =
		bind_local(c, node, (struct value){ .type = value.type, .cell = cell });

	binding->is_variable = true;
	binding->object = object;
	emit_move(c, node, cell, value);
}

static enum flow compile_block(struct compiler *c, const struct node *node)
{
	struct compiler inner = *c;
	enum flow flow = GOES_ON;

	inner.outside_block = c->locals;
	for (size_t i = 0; i < node->list.count && flow == GOES_ON; i++)
		flow = compile_statement(&inner, node->list.items[i]);
	return flow;
}

static enum flow compile_if(struct compiler *c, const struct node *node)
{
	struct value condition = evaluate_as(c, node->a, basic(BOOL));

	if (!condition.cell) {
		const struct node *taken = condition.integer ? node->b : node->c;

		return taken ? compile_statement(c, taken) : GOES_ON;
	}

	uint32_t to_else = emit_jump_unless(c, node, condition);
	enum flow first = compile_statement(c, node->b);

	if (!node->c) {
		land(c, to_else);
		return GOES_ON;
	}

	uint32_t to_end = emit(c, node, (struct instruction){ .opcode = OP_JUMP });

	land(c, to_else);

	enum flow second = compile_statement(c, node->c);

	land(c, to_end);
	return first == GOES_ON ? GOES_ON : second;
}

static struct range evaluate_range(struct compiler *c, const struct node *call)
{
	if (call->kind != N_BUILTIN || strcmp(call->text, "@range") != 0)
		fail(&call->where, "only loops over @range are modelled");
	if (call->list.count != 2 && call->list.count != 4)
		fail(&call->where,
		     "@range takes a type and a count, or a type, a start, a stop and a step");

	struct range range = { .type = evaluate_type(c, argument(call, 0)), .step = 1 };
	bool is_count = call->list.count == 2;

	if (!is_integer(range.type))
		fail(&call->where, "@range cannot count in %s", range.type->name);
	range.counter = is_count ? known(range.type->kind, 0)
				 : evaluate_as(c, argument(call, 1), range.type);
	range.stop =
		snapshot(c, call, evaluate_as(c, argument(call, is_count ? 1 : 2), range.type));
	if (!is_count)
		range.step = evaluate_known(c, argument(call, 3), range.type->kind).integer;
	if (!range.step)
		fail(&call->where, "the step of @range is zero");
	return range;
}

/* Binds a for loop's variable, and tests whether either kind of loop goes on. */
static struct value begin_iteration(struct compiler *c, const struct node *node,
				    const struct range *range)
{
	if (node->kind == N_WHILE)
		return evaluate_as(c, node->a, basic(BOOL));
	bind_local(c, node, range->counter);
	if (range->step > 0)
		return operate(c, node, OP_LESS, range->counter, range->stop);
	return operate(c, node, OP_LESS, range->stop, range->counter);
}

static enum flow execute_loop(struct compiler *c, const struct node *node, struct range range)
{
	struct loop loop = { 0 };

	for (int i = 0; i < MOST_COMPTIME_ITERATIONS; i++) {
		struct compiler body = *c;

		body.loop = &loop;
		if (!require_known(node->a, begin_iteration(&body, node, &range)).integer)
			return GOES_ON;

		enum flow flow = compile_statement(&body, node->b);

		if (flow == BREAKS || flow == RETURNS)
			return flow == BREAKS ? GOES_ON : RETURNS;
		if (node->c)
			compile_statement(c, node->c);
		range.counter.integer += range.step;
	}
	fail(&node->where, "this loop does not end");
}

static enum flow translate_loop(struct compiler *c, const struct node *node, struct range range)
{
	struct loop loop = { 0 };
	struct compiler body = *c;

	body.loop = &loop;
	if (node->kind == N_FOR) {
		struct value start = range.counter;

		range.counter = temporary(c, node, range.type);
		emit_move(c, node, range.counter.cell, start);
	}

	uint32_t top = c->routine->code.count;
	struct value condition = begin_iteration(&body, node, &range);
	uint32_t leave = emit_jump_unless(c, node, condition);

	compile_statement(&body, node->b);
	for (size_t i = 0; i < loop.continues.count; i++)
		land(c, loop.continues.items[i]);
	if (node->c)
		compile_statement(c, node->c);
	/* A narrow counter may step past the end of its type as the loop ends. */
	if (node->kind == N_FOR)
		emit(c, node,
		     (struct instruction){ OP_ADD, range.type->kind == U32 ? U32 : I32,
					   range.counter.cell, range.counter.cell,
					   .b = cell_of(c, node, known(I32, range.step)) });
	emit(c, node, (struct instruction){ OP_JUMP, .to = top });
	land(c, leave);
	for (size_t i = 0; i < loop.breaks.count; i++)
		land(c, loop.breaks.items[i]);
	return !condition.cell && condition.integer && !loop.breaks.count ? RETURNS : GOES_ON;
}

static enum flow compile_loop(struct compiler *c, const struct node *node)
{
	struct range range = { .type = basic(VOID) };

	if (node->kind == N_FOR)
		range = evaluate_range(c, node->a);
	return c->routine ? translate_loop(c, node, range) : execute_loop(c, node, range);
}

static enum flow leave_iteration(struct compiler *c, const struct node *node)
{
	if (!c->loop)
		fail(&node->where, "'%s' is outside a loop", node->text);
	if (c->routine) {
		uint32_t jump = emit(c, node, (struct instruction){ .opcode = OP_JUMP });

		if (node->kind == N_BREAK)
			APPEND(c->loop->breaks, jump);
		else
			APPEND(c->loop->continues, jump);
	}
	return node->kind == N_BREAK ? BREAKS : CONTINUES;
}

static void compile_return(struct compiler *c, const struct node *node)
{
	if (!c->result)
		fail(&node->where, "'return' is outside a function");

	struct value value = node->a ? evaluate_as(c, node->a, c->result->type)
				     : coerce(node, nothing(), c->result->type);

	if (!c->routine) {
		*c->result = value;
		return;
	}
	if (c->result->cell)
		emit_move(c, node, c->result->cell, value);
	emit(c, node, (struct instruction){ .opcode = OP_RETURN });
}

enum flow compile_statement(struct compiler *c, const struct node *node)
{
	struct compiler early;

	switch (node->kind) {
	case N_BLOCK:
		return compile_block(c, node);
	case N_IF:
		return compile_if(c, node);
	case N_FOR:
	case N_WHILE:
		return compile_loop(c, node);
	case N_BREAK:
	case N_CONTINUE:
		return leave_iteration(c, node);
	case N_RETURN:
		compile_return(c, node);
		return RETURNS;
	case N_COMPTIME:
		early = at_compile_time(c);
		return compile_block(&early, node->a);
	case N_CONST:
	case N_VAR:
		declare(c, node);
		return GOES_ON;
	case N_ASSIGN:
		assign(c, node);
		return GOES_ON;
	default:
		if (evaluate(c, node).type->kind != VOID)
			fail(&node->where, "the result of this call is not used");
		return GOES_ON;
	}
}
