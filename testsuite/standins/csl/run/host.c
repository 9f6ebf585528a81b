/* What SdkRuntime calls. The wafer moves only while the host waits for it, and a command reaches
   each PE as soon as that PE has ended the launch before. */
#include "machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

/* The shim has the same structure. */
struct copy {
	int32_t x, y, width, height, length;
	int32_t element_bytes, is_column_major, is_to_device;
};

static LIST(const struct machine *) machines;

static void print_counts(const char *whose, const struct counts *counts, uint32_t bytes)
{
	fprintf(stderr,
		"standin-csl: %s wavelets=%" PRIu64 " peak_bytes=%u tasks=%" PRIu64
		" scalar_operations=%" PRIu64 " dsd_elements=%" PRIu64 " scalar_flops=%" PRIu64
		" dsd_flops=%" PRIu64 "\n",
		whose, counts->wavelets, bytes, counts->tasks, counts->scalar_operations,
		counts->dsd_elements, counts->scalar_flops, counts->dsd_flops);
}

static void print_trace(void)
{
	struct counts all = { 0 };
	size_t pes = 0;
	uint32_t peak = 0;

	for (size_t i = 0; i < machines.count; i++)
		for (size_t j = 0; j < machines.items[i]->pe_count; j++, pes++) {
			const struct pe *pe = &machines.items[i]->pes[j];

			all.wavelets += pe->counts.wavelets;
			all.tasks += pe->counts.tasks;
			all.scalar_operations += pe->counts.scalar_operations;
			all.dsd_elements += pe->counts.dsd_elements;
			all.scalar_flops += pe->counts.scalar_flops;
			all.dsd_flops += pe->counts.dsd_flops;
			peak = pe->program->bytes > peak ? pe->program->bytes : peak;
			if (numeric_setting("STANDIN_CSL_TRACE") > 1)
				print_counts(format("pe=%d,%d", pe->x, pe->y), &pe->counts,
					     pe->program->bytes);
		}
	print_counts(format("pes=%zu", pes), &all, peak);
}

static void load_pe(struct machine *machine, int index)
{
	const struct tile *tile = &machine->layout->tiles[index];
	const struct program *program = tile->program;
	struct pe *pe = &machine->pes[index];

	pe->machine = machine;
	pe->program = program;
	memcpy(pe->routers, tile->routers, sizeof pe->routers);
	pe->x = index % machine->layout->width;
	pe->y = index / machine->layout->width;
	pe->cells = duplicate(program->image.items, program->image.count * sizeof *pe->cells);
	pe->transfers_using = allocate(program->objects.count * sizeof *pe->transfers_using);
	pe->active_tasks = program->active_tasks;
	pe->blocked_tasks = program->blocked_tasks;
	for (int id = 0; id < TASK_IDS; id++)
		pe->data_tasks |= (uint32_t)program->tasks[id].takes_data << id;
	for (int queue = 0; queue < QUEUES; queue++)
		pe->last_output_colors[queue] = NONE;
}

EXPORTED struct machine *wafer_open(const char *folder)
{
	struct machine *machine = allocate(sizeof *machine);

	machine->layout = compile_layout(load_job(folder));
	machine->pe_count = (size_t)machine->layout->width * machine->layout->height;
	machine->pes = allocate(machine->pe_count * sizeof *machine->pes);
	machine->fuses_multiply_add = numeric_setting("STANDIN_CSL_FMA");
	for (size_t i = 0; i < machine->pe_count; i++)
		load_pe(machine, (int)i);
	start_schedule(machine, numeric_setting("STANDIN_CSL_SEED"));
	if (numeric_setting("STANDIN_CSL_TRACE") && !machines.count)
		atexit(print_trace);
	APPEND(machines, machine);
	return machine;
}

/* Returns NONE for a name that the layout does not export. */
EXPORTED int wafer_find(const struct machine *machine, const char *name)
{
	const struct layout *layout = machine->layout;
	const struct symbol *symbol =
		find_symbol(layout->names.items, layout->names.count, intern(name, strlen(name)));

	return symbol ? (int)(symbol - layout->names.items) : NONE;
}

static const struct symbol *exported_name(const struct machine *machine, int id, bool is_function)
{
	if (id < 0 || (size_t)id >= machine->layout->names.count)
		fail(NULL, "%d is not the id of an exported name", id);

	const struct symbol *name = &machine->layout->names.items[id];

	if (is_function != (name->type->kind == FUNCTION))
		fail(name->where, "the host takes \"%s\" for a %s", name->name,
		     is_function ? "function" : "pointer");
	return name;
}

static const struct symbol *symbol_on(const struct pe *pe, const struct symbol *name)
{
	const struct symbol *symbol =
		find_symbol(pe->program->symbols.items, pe->program->symbols.count, name->name);

	if (!symbol)
		fail_on(pe, name->where, "its program does not export \"%s\"", name->name);
	return symbol;
}

static void wait_for(struct pe *pe)
{
	while (pe->holds_commands || pe->stack.count)
		if (!take_turn(pe->machine))
			report_deadlock(pe->machine);
}

EXPORTED void wafer_wait(struct machine *machine)
{
	for (size_t i = 0; i < machine->pe_count; i++)
		wait_for(&machine->pes[i]);
}

static void copy_column(struct pe *pe, const struct symbol *name, const struct copy *copy,
			uint32_t *host, size_t stride)
{
	wait_for(pe);

	uint32_t pointer = pe->cells[symbol_on(pe, name)->cell];
	struct span span = { pointer_object(pointer), pointer_offset(pointer), 1, copy->length };
	const struct object *object = &pe->program->objects.items[span.object];

	check_access(pe, name->where, "the host", span, copy->is_to_device);
	if (object->scalar->bytes != (uint32_t)copy->element_bytes ||
	    (!is_integer(object->scalar) && !is_float(object->scalar)))
		fail_on(pe, name->where, "the host copies %d-bit elements, but '%s' holds %s",
			8 * copy->element_bytes, object->name, object->scalar->name);

	uint32_t *cells = pe->cells + object->first_cell + span.first;

	for (size_t i = 0; i < (size_t)copy->length; i++) {
		if (copy->is_to_device)
			cells[i] = (uint32_t)wrap(host[i * stride], object->scalar->kind);
		else
			host[i * stride] = copy->element_bytes == 2 ? (uint16_t)cells[i] : cells[i];
	}
}

/* HOST is indexed by row, column and element; the first is the fastest in column-major order. */
EXPORTED void wafer_copy(struct machine *machine, int id, const struct copy *copy, uint32_t *host)
{
	const struct layout *layout = machine->layout;
	const struct symbol *name = exported_name(machine, id, false);
	size_t width = copy->width, height = copy->height;

	if (copy->x < 0 || copy->y < 0 || copy->width > layout->width - copy->x ||
	    copy->height > layout->height - copy->y)
		fail(name->where, "the host copies \"%s\" beyond the rectangle of %d by %d",
		     name->name, layout->width, layout->height);
	if (copy->is_to_device && !name->is_mutable)
		fail(name->where, "the host writes \"%s\", which is exported as immutable",
		     name->name);
	for (size_t y = 0; y < height; y++) {
		for (size_t x = 0; x < width; x++) {
			struct pe *pe = &machine->pes[(copy->y + y) * layout->width + copy->x + x];

			if (copy->is_column_major)
				copy_column(pe, name, copy, host + x * height + y, width * height);
			else
				copy_column(pe, name, copy, host + (y * width + x) * copy->length,
					    1);
		}
	}
}

/* Bit I of FLOATS says that argument I is the bits of an f32. */
static void check_arguments(const struct symbol *name, const int64_t *arguments, uint32_t count,
			    uint64_t floats)
{
	if (count != name->type->length || name->type->element->kind != VOID)
		fail(name->where,
		     "the host launches \"%s\" with %u arguments and no result, but it is %s",
		     name->name, count, name->type->name);
	for (uint32_t i = 0; i < count; i++) {
		const struct type *type = name->type->parameters[i];
		bool fits = floats >> i & 1 ? type->kind == F32
					    : is_integer(type) && wrap(arguments[i], type->kind) ==
									  arguments[i];

		if (!fits)
			fail(name->where, "the host's argument %u of \"%s\" is not a value of %s",
			     i + 1, name->name, type->name);
	}
}

EXPORTED void wafer_launch(struct machine *machine, int id, const int64_t *arguments,
			   uint32_t count, uint64_t floats)
{
	const struct symbol *name = exported_name(machine, id, true);

	inject_fault("run");
	check_arguments(name, arguments, count, floats);
	for (size_t i = 0; i < machine->pe_count; i++) {
		struct pe *pe = &machine->pes[i];

		wait_for(pe);
		pe->launch = symbol_on(pe, name)->routine;
		pe->holds_commands = true;
		for (uint32_t j = 0; j < count; j++)
			pe->cells[pe->launch->parameter_cells[j]] = (uint32_t)arguments[j];
		wake(pe);
	}
}

EXPORTED void wafer_stop(struct machine *machine)
{
	wafer_wait(machine);
	while (take_turn(machine))
		continue;
	check_nothing_left(machine);
}
