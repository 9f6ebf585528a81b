/* What a wafer at rest is still waiting for. */
#include "machine.h"

#include <stdlib.h>

enum { MOST_NOTES = 12 };

struct note {
	const struct pe *pe;
	const struct where *where;
	const char *text;
};

struct notes {
	LIST(struct note) list;
};

static void add_note(struct notes *notes, const struct pe *pe, const struct where *where,
		     const char *text)
{
	APPEND(notes->list, (struct note){ pe, where, text });
}

static const char *describe_wait(const struct pe *pe, const struct transfer *transfer)
{
	for (int i = 1; i < MOST_OPERANDS; i++) {
		const struct operand *operand = &transfer->operands[i];

		if (operand->kind == FROM_FABRIC && !pe->channels[operand->color].count)
			return format("to receive on color %d", operand->color);
	}
	return format("to send on color %d", transfer->operands[0].color);
}

static void note_transfers(struct notes *notes, const struct pe *pe)
{
	for (int slot = 0; slot <= SYNCHRONOUS; slot++) {
		const struct transfer *transfer = &pe->transfers[slot];

		if (transfer->operation)
			add_note(notes, pe, transfer->operation->where,
				 format("%s waits %s, after %u of %u elements",
					transfer->operation->name, describe_wait(pe, transfer),
					transfer->done, transfer->length));
	}
}

static void note_tasks(struct notes *notes, const struct pe *pe)
{
	for (int id = 0; id < TASK_IDS; id++) {
		const struct task *task = &pe->program->tasks[id];

		if (pe->active_tasks & pe->blocked_tasks & 1U << id)
			add_note(notes, pe, task->where,
				 format("the task '%s' is activated but blocked",
					task->routine->name));
	}
}

static void note_wavelets(struct notes *notes, const struct pe *pe)
{
	for (int color = 0; color < COLORS; color++) {
		const struct channel *channel = &pe->channels[color];

		if (channel->count)
			add_note(notes, pe, NULL,
				 format("%u wavelets of color %d from PE (%d,%d) are not received",
					channel->count, color, channel->sender->x,
					channel->sender->y));
		if (pe->outlets[color].backlog_count && !pe->outlets[color].is_open)
			add_note(notes, pe, pe->outlets[color].where,
				 format("a switch keeps back its wavelets of color %d", color));
	}
}

static void note_commands(struct notes *notes, const struct pe *pe)
{
	if (pe->holds_commands && !pe->busy_transfers)
		add_note(notes, pe, NULL, "it is idle, and has not called unblock_cmd_stream");
}

static void note_all(struct notes *notes, const struct machine *machine,
		     void (*note)(struct notes *notes, const struct pe *pe))
{
	for (size_t i = 0; i < machine->pe_count; i++)
		note(notes, &machine->pes[i]);
}

static _Noreturn void fail_with_notes(const char *headline, const struct notes *notes)
{
	report(NULL, "error", "%s", headline);
	for (size_t i = 0; i < notes->list.count && i < MOST_NOTES; i++) {
		const struct note *note = &notes->list.items[i];

		report(note->where, "note", "PE (%d,%d): %s", note->pe->x, note->pe->y, note->text);
	}
	if (notes->list.count > MOST_NOTES)
		report(NULL, "note", "and %zu more", notes->list.count - MOST_NOTES);
	exit(1);
}

void report_deadlock(const struct machine *machine)
{
	struct notes notes = { 0 };

	note_all(&notes, machine, note_tasks);
	note_all(&notes, machine, note_transfers);
	note_all(&notes, machine, note_commands);
	note_all(&notes, machine, note_wavelets);
	fail_with_notes("deadlock: the host waits, and no PE can move", &notes);
}

void check_nothing_left(const struct machine *machine)
{
	struct notes notes = { 0 };

	note_all(&notes, machine, note_transfers);
	note_all(&notes, machine, note_wavelets);
	if (notes.list.count)
		fail_with_notes("the program stops with communication unfinished", &notes);
}
