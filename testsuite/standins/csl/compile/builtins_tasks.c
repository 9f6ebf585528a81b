/* Colors, queues, microthreads and tasks. */
#include "compiler.h"

enum { FIRST_FREE_QUEUE = 2, FIRST_RESERVED_COLOR = 20 };

static struct value numbered(struct compiler *c, const struct node *call, enum type_kind kind,
			     int first, int last)
{
	int64_t number = evaluate_known(c, argument(call, 0), COMPTIME_INT).integer;

	if (number < first || number > last)
		fail(&call->where, "WSE-%d has no %s %lld: they go from %d to %d",
		     is_wse3(c) ? 3 : 2, basic(kind)->name, (long long)number, first, last);
	return known(kind, number);
}

static struct value get_color(struct compiler *c, const struct node *call)
{
	return numbered(c, call, COLOR, 0, COLORS - 1);
}

static struct value get_input_queue(struct compiler *c, const struct node *call)
{
	return numbered(c, call, INPUT_QUEUE, 0, QUEUES - 1);
}

static struct value get_output_queue(struct compiler *c, const struct node *call)
{
	return numbered(c, call, OUTPUT_QUEUE, 0, is_wse3(c) ? QUEUES - 1 : 5);
}

static struct value get_local_task_id(struct compiler *c, const struct node *call)
{
	return numbered(c, call, LOCAL_TASK_ID, is_wse3(c) ? QUEUES : 0, 30);
}

static struct value get_ut_id(struct compiler *c, const struct node *call)
{
	if (!is_wse3(c))
		fail(&call->where, "only WSE-3 can choose a microthread");
	return numbered(c, call, UT_ID, 0, MICROTHREADS - 1);
}

static struct value get_data_task_id(struct compiler *c, const struct node *call)
{
	return known(
		DATA_TASK_ID,
		evaluate_known(c, argument(call, 0), is_wse3(c) ? INPUT_QUEUE : COLOR).integer);
}

static struct value get_int(struct compiler *c, const struct node *call)
{
	struct value value = evaluate(c, argument(call, 0));

	if (value.type->kind < COLOR || value.type->kind > UT_ID || value.type->kind == DIRECTION)
		fail(&call->where, "@get_int does not apply to %s", value.type->name);
	value.type = basic(U16);
	return value;
}

int usable_color(const struct node *at, struct value color)
{
	int number = (int)require_known(at, coerce(at, color, basic(COLOR))).integer;

	if (number >= FIRST_RESERVED_COLOR)
		fail(&at->where, "color %d is reserved for memcpy", number);
	return number;
}

int usable_queue(const struct compiler *c, const struct node *at, struct value queue,
		 enum type_kind kind)
{
	int number = (int)require_known(at, coerce(at, queue, basic(kind))).integer;

	/* On WSE-2 colors can share an output queue, memcpy's among them. */
	if (number < FIRST_FREE_QUEUE && (kind == INPUT_QUEUE || is_wse3(c)))
		fail(&at->where, "%s %d is reserved for memcpy", basic(kind)->name, number);
	return number;
}

static int initialized_color(struct compiler *c, const struct node *at, bool is_input)
{
	const struct record *options = evaluate_struct(c, at);

	allow_fields(at, options, " color ");
	if (is_input || is_wse3(c))
		return usable_color(at, *require_field(at, options, "color"));
	if (options->count)
		fail(&at->where, "on WSE-2 the DSD names the color of an output queue");
	return NONE;
}

static struct value initialize_queue(struct compiler *c, const struct node *call)
{
	struct program *program = c->unit->program;
	struct value queue = evaluate(c, argument(call, 0));
	bool is_input = queue.type->kind == INPUT_QUEUE;
	int number =
		usable_queue(c, argument(call, 0), queue, is_input ? INPUT_QUEUE : OUTPUT_QUEUE);
	int color = initialized_color(c, argument(call, 1), is_input);
	uint32_t *initialized =
		is_input ? &c->unit->initialized_inputs : &c->unit->initialized_outputs;

	if (*initialized & 1U << number)
		fail(&call->where, "%s %d is initialized twice", queue.type->name, number);
	*initialized |= 1U << number;
	for (int other = 0; is_input && other < QUEUES; other++)
		if (program->input_colors[other] == color)
			fail(&call->where, "color %d already feeds input_queue %d", color, other);
	(is_input ? program->input_colors : program->output_colors)[number] = color;
	return nothing();
}

static void bind_task(struct compiler *c, const struct node *call, int id, bool takes_data)
{
	struct function *function = evaluate_known(c, argument(call, 0), TASK).function;
	const struct type *type = function->routine->type;
	struct task *task = &c->unit->program->tasks[id];

	if (type->element->kind != VOID || type->length != takes_data ||
	    (takes_data && !is_integer(type->parameters[0]) && !is_float(type->parameters[0])))
		fail(&call->where, "a %s task cannot have the type %s",
		     takes_data ? "data" : "local", type->name);
	if (task->routine)
		fail(&call->where, "task id %d is already bound to '%s'", id, task->routine->name);
	*task = (struct task){ function->routine, &call->where, takes_data };
	APPEND(c->unit->entries, function);
}

static struct value bind_local_task(struct compiler *c, const struct node *call)
{
	int id = (int)evaluate_known(c, argument(call, 1), LOCAL_TASK_ID).integer;

	if ((id >= 21 && id <= 23) || id >= 27)
		fail(&call->where, "task id %d is reserved for memcpy and the system", id);
	bind_task(c, call, id, false);
	return nothing();
}

static struct value bind_data_task(struct compiler *c, const struct node *call)
{
	int64_t id = evaluate_known(c, argument(call, 1), DATA_TASK_ID).integer;

	bind_task(c, call,
		  is_wse3(c) ? usable_queue(c, call, known(INPUT_QUEUE, id), INPUT_QUEUE)
			     : usable_color(call, known(COLOR, id)),
		  true);
	return nothing();
}

struct value task_id_of(struct compiler *c, const struct node *at, struct value task)
{
	const struct task *tasks = c->unit->program->tasks;
	struct value id = nothing();

	if (task.type->kind != TASK)
		return task.type->kind == DATA_TASK_ID ? task
						       : coerce(at, task, basic(LOCAL_TASK_ID));
	for (int i = 0; i < TASK_IDS; i++) {
		if (tasks[i].routine != task.function->routine)
			continue;
		if (id.type->kind != VOID)
			fail(&at->where, "the task '%s' has several ids", tasks[i].routine->name);
		id = known(tasks[i].takes_data ? DATA_TASK_ID : LOCAL_TASK_ID, i);
	}
	if (id.type->kind == VOID)
		fail(&at->where, "the task '%s' is not bound", task.function->routine->name);
	return id;
}

static struct value change_task(struct compiler *c, const struct node *call, enum opcode opcode)
{
	struct program *program = c->unit->program;
	struct value id = task_id_of(c, call, evaluate(c, argument(call, 0)));

	if (opcode == OP_ACTIVATE)
		id = coerce(call, id, basic(LOCAL_TASK_ID));
	if (c->routine)
		emit(c, call, (struct instruction){ opcode, .a = cell_of(c, call, id) });
	else if (opcode == OP_ACTIVATE)
		program->active_tasks |= 1U << id.integer;
	else if (opcode == OP_BLOCK)
		program->blocked_tasks |= 1U << id.integer;
	else
		program->blocked_tasks &= ~(1U << id.integer);
	return nothing();
}

static struct value activate(struct compiler *c, const struct node *call)
{
	return change_task(c, call, OP_ACTIVATE);
}

static struct value block(struct compiler *c, const struct node *call)
{
	return change_task(c, call, OP_BLOCK);
}

static struct value unblock(struct compiler *c, const struct node *call)
{
	return change_task(c, call, OP_UNBLOCK);
}

const struct builtin task_builtins[] = {
	{ "@activate", activate, 1, 1, ANYWHERE },
	{ "@bind_data_task", bind_data_task, 2, 2, IN_COMPTIME_BLOCK },
	{ "@bind_local_task", bind_local_task, 2, 2, IN_COMPTIME_BLOCK },
	{ "@block", block, 1, 1, ANYWHERE },
	{ "@get_color", get_color, 1, 1, ANYWHERE },
	{ "@get_data_task_id", get_data_task_id, 1, 1, ANYWHERE },
	{ "@get_input_queue", get_input_queue, 1, 1, ANYWHERE },
	{ "@get_int", get_int, 1, 1, ANYWHERE },
	{ "@get_local_task_id", get_local_task_id, 1, 1, ANYWHERE },
	{ "@get_output_queue", get_output_queue, 1, 1, ANYWHERE },
	{ "@get_ut_id", get_ut_id, 1, 1, ANYWHERE },
	{ "@initialize_queue", initialize_queue, 2, 2, IN_COMPTIME_BLOCK },
	{ "@unblock", unblock, 1, 1, ANYWHERE },
	{ 0 },
};
