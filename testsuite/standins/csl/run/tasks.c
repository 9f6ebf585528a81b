/* Which task a PE runs next. */
#include "machine.h"

void activate_task(struct pe *pe, const struct where *where, uint32_t id)
{
	const struct task *task = &pe->program->tasks[id];

	if (!task->routine || task->takes_data)
		fail_on(pe, where, "no local task is bound to id %u", id);
	if (pe->active_tasks & 1U << id)
		fail_on(pe, where,
			"the task '%s' is activated again before it has run, and would run once",
			task->routine->name);
	pe->active_tasks |= 1U << id;
}

static struct channel *channel_of_task(struct pe *pe, int id)
{
	return &pe->channels[pe->machine->layout->architecture == WSE3
				     ? pe->program->input_colors[id]
				     : id];
}

static uint32_t ready_tasks(struct pe *pe)
{
	uint32_t ready = pe->active_tasks;

	for (uint32_t rest = pe->data_tasks; rest; rest &= rest - 1)
		if (channel_of_task(pe, __builtin_ctz(rest))->count)
			ready |= 1U << __builtin_ctz(rest);
	return ready & ~pe->blocked_tasks;
}

/* The even schedule goes round the ids, so that no task starves. */
static int choose_task(struct pe *pe, uint32_t ready)
{
	uint32_t later = ready & ~1U << pe->last_task;

	if (later && !pe->machine->random_state)
		ready = later;
	for (uint32_t skipped = choose(pe->machine, __builtin_popcount(ready)); skipped; skipped--)
		ready &= ready - 1;
	return pe->last_task = __builtin_ctz(ready);
}

static const struct routine *take_ready_task(struct pe *pe)
{
	uint32_t ready = ready_tasks(pe), wavelet;

	if (!ready)
		return NULL;

	int id = choose_task(pe, ready);
	const struct task *task = &pe->program->tasks[id];

	pe->active_tasks &= ~(1U << id);
	if (task->takes_data) {
		receive(channel_of_task(pe, id), &wavelet, 1);
		pe->cells[task->routine->parameter_cells[0]] =
			(uint32_t)wrap(wavelet, task->routine->type->parameters[0]->kind);
	}
	return task->routine;
}

bool begin_task(struct pe *pe)
{
	const struct routine *routine = pe->launch ? pe->launch : take_ready_task(pe);

	if (!routine)
		return false;
	pe->launch = NULL;
	pe->counts.tasks++;
	APPEND(pe->stack, (struct frame){ routine, routine->code.items });
	return true;
}
