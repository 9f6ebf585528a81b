/* Runs the layout file, then compiles a program for each different file and set of parameters. */
#include "compiler.h"

static struct unit *new_unit(struct job *job, struct layout *layout)
{
	struct unit *unit = allocate(sizeof *unit);
	struct program *program = allocate(sizeof *program);

	*unit = (struct unit){ .job = job, .layout = layout, .program = program };
	/* Cell 0 and object 0 stand for none. */
	APPEND(program->image, 0);
	APPEND(program->objects, (struct object){ .name = "a null pointer", .scalar = basic(U32) });
	for (int queue = 0; queue < QUEUES; queue++)
		program->input_colors[queue] = program->output_colors[queue] = NONE;
	return unit;
}

static bool same_value(struct value a, struct value b)
{
	if (a.type != b.type)
		return false;
	if (a.type->kind == ARRAY)
		return !memcmp(a.cells, b.cells, a.type->cells * sizeof *a.cells);
	if (a.type->kind != STRUCT)
		return a.integer == b.integer;
	if (a.record->count != b.record->count)
		return false;
	for (size_t i = 0; i < a.record->count; i++)
		if (a.record->fields[i].name != b.record->fields[i].name ||
		    !same_value(a.record->fields[i].value, b.record->fields[i].value))
			return false;
	return true;
}

/* What points into the layout's own program means nothing on a PE. */
static void check_portable(const struct where *where, struct value value)
{
	const struct type *type = scalar_of(value.type);

	if (is_pointer(type) || is_dsd(type) || type->kind == FUNCTION || type->kind == TASK ||
	    type->kind == MODULE)
		fail(where, "the layout cannot pass %s to a PE", value.type->name);
	for (size_t i = 0; type->kind == STRUCT && i < value.record->count; i++)
		check_portable(where, value.record->fields[i].value);
}

static void check_tasks(const struct unit *unit, const struct where *where)
{
	const struct program *program = unit->program;

	for (int id = 0; id < TASK_IDS; id++) {
		const struct task *task = &program->tasks[id];

		if (!task->routine && program->active_tasks & 1U << id)
			fail(where, "task id %d is activated, but no task is bound to it", id);
		if (task->takes_data && unit->layout->architecture == WSE3 &&
		    program->input_colors[id] == NONE)
			fail(task->where, "input_queue %d has a data task but is not initialized",
			     id);
	}
}

static const struct program *compile_program(const struct unit *top,
					     const struct placement *placement)
{
	struct unit *unit = new_unit(top->job, top->layout);
	const struct memcpy_place *place = &unit->memcpy_place;

	check_portable(placement->where, placement->arguments);
	instantiate(unit, placement->file, placement->arguments.record, placement->where);
	for (size_t i = 0; i < unit->entries.count; i++)
		compile_function(unit, unit->entries.items[i], unit->entries.items[i]->declaration);
	check_tasks(unit, placement->where);
	if (!place->width)
		fail(placement->where, "%s does not import <memcpy/memcpy>",
		     placement->file->where.file);
	if (place->width != top->layout->width || place->height != top->layout->height)
		fail(placement->where, "the memcpy parameters are for a rectangle of %d by %d",
		     place->width, place->height);
	if (place->column != placement->x)
		fail(placement->where, "PE (%d,%d) is given the memcpy parameters of column %d",
		     placement->x, placement->y, place->column);
	return unit->program;
}

static struct tile *tile_of(const struct layout *layout, const struct placement *placement)
{
	return &layout->tiles[placement->y * layout->width + placement->x];
}

/* PLACED has the placement of each tile so far. Only PEs of one column can share a program, since
   their memcpy parameters differ. */
static const struct program *find_or_compile(const struct unit *top,
					     const struct placement *placement,
					     const struct placement **placed)
{
	const struct layout *layout = top->layout;

	for (int y = 0; y < layout->height; y++) {
		const struct placement *other = placed[y * layout->width + placement->x];

		if (other && other->file == placement->file &&
		    same_value(other->arguments, placement->arguments))
			return tile_of(layout, other)->program;
	}
	return compile_program(top, placement);
}

static void check_shared_ids(const struct tile *tile, const struct placement *placement)
{
	for (int id = 0; id < COLORS; id++) {
		const struct task *task = &tile->program->tasks[id];

		if (task->routine && !task->takes_data && ever_sends(&tile->routers[id], RAMP))
			fail(task->where,
			     "on WSE-2, local task %d shares its number with a color that PE (%d,%d) receives",
			     id, placement->x, placement->y);
	}
}

static void add_local_routers(struct tile *tile, const struct placement *placement)
{
	for (int color = 0; color < COLORS; color++) {
		if (!tile->program->routers[color].positions->to)
			continue;
		if (tile->routers[color].positions->to)
			fail(placement->where, "color %d already has a route on PE (%d,%d)", color,
			     placement->x, placement->y);
		tile->routers[color] = tile->program->routers[color];
	}
}

static void place_programs(const struct unit *top, const struct where *where)
{
	const struct layout *layout = top->layout;
	const struct placement **placed = allocate(sizeof *placed * layout->width * layout->height);

	for (size_t i = 0; i < top->placements.count; i++) {
		const struct placement *placement = &top->placements.items[i];
		struct tile *tile = tile_of(layout, placement);

		if (tile->program)
			fail(placement->where, "PE (%d,%d) is given code twice", placement->x,
			     placement->y);
		tile->program = find_or_compile(top, placement, placed);
		placed[tile - layout->tiles] = placement;
		add_local_routers(tile, placement);
		if (layout->architecture == WSE2)
			check_shared_ids(tile, placement);
	}
	for (int i = 0; i < layout->width * layout->height; i++)
		if (!placed[i])
			fail(where, "PE (%d,%d) is given no code", i % layout->width,
			     i / layout->width);
}

static const struct record *command_line_arguments(const struct job *job)
{
	struct field *fields = allocate(job->parameters.count * sizeof *fields);

	for (size_t i = 0; i < job->parameters.count; i++)
		fields[i] = (struct field){ job->parameters.items[i].name,
					    known(COMPTIME_INT, job->parameters.items[i].value) };
	return make_struct(fields, job->parameters.count).record;
}

const struct layout *compile_layout(struct job *job)
{
	struct layout *layout = allocate(sizeof *layout);
	struct unit *top = new_unit(job, layout);
	const struct node *file = parse_source(job, job->layout_file, NULL);

	layout->architecture = job->architecture;
	top->is_layout = true;
	instantiate(top, file, command_line_arguments(job), NULL);
	if (!layout->tiles)
		fail(&file->where, "the layout never calls @set_rectangle");
	place_programs(top, &file->where);
	return layout;
}
