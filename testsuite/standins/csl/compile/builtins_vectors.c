/* Operations on DSDs. */
#include "compiler.h"

static const struct signature {
	const char *name;
	enum vector_kind kind;
	int operand_count;
} signatures[] = {
	{ "@fabss", V_ABS, 2 },	   { "@fadds", V_ADD, 3 },	{ "@fmacs", V_MULTIPLY_ADD, 4 },
	{ "@fmaxs", V_MAX, 3 },	   { "@fmovs", V_MOVE, 2 },	{ "@fmuls", V_MULTIPLY, 3 },
	{ "@fnegs", V_NEGATE, 2 }, { "@fsubs", V_SUBTRACT, 3 }, { "@mov32", V_MOVE, 2 },
};

static struct value destination(struct compiler *c, const struct node *node)
{
	struct value value = evaluate(c, node);
	const struct type *type = value.type;

	if ((!is_dsd(type) || type->kind == FABIN_DSD) &&
	    !(type->kind == POINTER && type->element->kind != ARRAY && type->element->bytes == 4))
		fail(&node->where, "a destination cannot be %s", type->name);
	return value;
}

static struct value source(struct compiler *c, const struct node *call, int position)
{
	const struct node *node = argument(call, position);
	struct value value = evaluate(c, node);

	if (position == 3 && is_dsd(value.type))
		fail(&node->where, "the multiplier of @fmacs must be a scalar");
	if (is_dsd(value.type) && value.type->kind != FABOUT_DSD)
		return value;
	if (strcmp(call->text, "@mov32") != 0)
		return coerce(node, value, basic(F32));
	return value.type->kind == I32 ? value : coerce(node, value, basic(U32));
}

static int count_operands(const struct vector_operation *operation, enum type_kind type)
{
	int count = 0;

	for (int i = 0; i < operation->operand_count; i++)
		count += operation->operands[i].type == type;
	return count;
}

static void check_operands(const struct compiler *c, const struct vector_operation *operation)
{
	int inputs = count_operands(operation, FABIN_DSD);
	int vector_sources = 0;
	bool to_scalar = operation->operands[0].type == POINTER;
	int needed = operation->kind == V_MULTIPLY_ADD ? 2 : operation->kind != V_MOVE || to_scalar;

	for (int i = 1; i < operation->operand_count; i++)
		vector_sources += is_dsd(basic(operation->operands[i].type));
	if (vector_sources < needed)
		fail(operation->where, "%s has too many scalar operands", operation->name);
	if (to_scalar && operation->kind != V_MOVE &&
	    (operation->operand_count != 3 || operation->operands[1].type != F32))
		fail(operation->where, "a reduction takes a pointer, the value so far and a DSD");
	if (inputs > 1 && is_wse3(c))
		fail(operation->where, "on WSE-3 an operation may have only one fabric input");
	if (operation->is_async && !inputs && !count_operands(operation, FABOUT_DSD))
		fail(operation->where, "an asynchronous operation needs a fabric operand");
}

static int completion_task(struct compiler *c, const struct node *at, const struct value *task,
			   bool must_be_local)
{
	if (!task)
		return NONE;

	struct value id = require_known(at, task_id_of(c, at, *task));

	if (must_be_local)
		id = coerce(at, id, basic(LOCAL_TASK_ID));
	if (!c->unit->program->tasks[id.integer].routine)
		fail(&at->where, "no task is bound to id %d", (int)id.integer);
	return (int)id.integer;
}

static void read_async_options(struct compiler *c, const struct node *at,
			       struct vector_operation *operation)
{
	const struct record *options = evaluate_struct(c, at);
	const struct value *async = find_field(options, "async"),
			   *microthread = find_field(options, "ut_id");

	allow_fields(at, options, " async activate unblock ut_id ");
	operation->is_async = async && require_known(at, coerce(at, *async, basic(BOOL))).integer;
	operation->activates = completion_task(c, at, find_field(options, "activate"), true);
	operation->unblocks = completion_task(c, at, find_field(options, "unblock"), false);
	if (microthread)
		operation->microthread =
			(int)require_known(at, coerce(at, *microthread, basic(UT_ID))).integer;
	if (operation->activates != NONE && operation->unblocks != NONE)
		fail(&at->where, "an operation may activate or unblock a task, but not both");
	if (!operation->is_async && options->count > (async != NULL))
		fail(&at->where, "these options need .async = true");
}

static struct value vector_operation(struct compiler *c, const struct node *call)
{
	struct program *program = c->unit->program;
	const struct signature *signature = signatures;

	while (strcmp(signature->name, call->text) != 0)
		signature++;

	struct vector_operation operation = { .kind = signature->kind,
					      .name = signature->name,
					      .where = &call->where,
					      .operand_count = signature->operand_count,
					      .microthread = NONE,
					      .activates = NONE,
					      .unblocks = NONE };

	for (int i = 0; i < operation.operand_count; i++) {
		struct value value = i ? source(c, call, i) : destination(c, argument(call, 0));

		operation.operands[i].type = value.type->kind;
		operation.operands[i].cell = cell_of(c, call, value);
	}
	if (call->list.count > (size_t)operation.operand_count)
		read_async_options(c, argument(call, operation.operand_count), &operation);
	check_operands(c, &operation);
	emit(c, call, (struct instruction){ OP_VECTOR, .to = program->vector_operations.count });
	APPEND(program->vector_operations, operation);
	return nothing();
}

const struct builtin vector_builtins[] = {
	{ "@fabss", vector_operation, 2, 3, AT_RUN_TIME },
	{ "@fadds", vector_operation, 3, 4, AT_RUN_TIME },
	{ "@fmacs", vector_operation, 4, 5, AT_RUN_TIME },
	{ "@fmaxs", vector_operation, 3, 4, AT_RUN_TIME },
	{ "@fmovs", vector_operation, 2, 3, AT_RUN_TIME },
	{ "@fmuls", vector_operation, 3, 4, AT_RUN_TIME },
	{ "@fnegs", vector_operation, 2, 3, AT_RUN_TIME },
	{ "@fsubs", vector_operation, 3, 4, AT_RUN_TIME },
	{ "@mov32", vector_operation, 2, 3, AT_RUN_TIME },
	{ 0 },
};
