/* Decides whether a sweep can be a stage of a stream: each point writes its own cell, and reads
   what any stage writes only from cells nearby. The arrays of an absorbing strip may lie anywhere,
   and stay in memory.  */
#include "cuda.h"

#include <stdlib.h>

/* Larger cells would not fit a thread's registers. */
enum { MAX_CELL_BYTES = 80 };
/* The farthest neighbour, the cells among which a clamped load picks, and the largest body. */
enum { MAX_REACH = 8, MAX_CHOICES = 27, MAX_ACCESSES = 160 };

const struct stencil_cuda_window *window_of(const struct mapping *mapping,
					    const struct field *field)
{
	const struct stencil_cuda_window *window = mapping->windows;

	for (struct field *const *item = mapping->sweep->fields.at; *item != field; item++)
		window++;
	return window;
}

struct shift shift_of(const struct sweep *sweep, const struct access *access, int part)
{
	struct shift shift = { 0 };

	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct poly *offset = offset_from_point(sweep, access, part, d);
		struct offsets range = { 0 };
		int axis = stencil_stream_axis(sweep->phase->rank, d);

		/* A choice among cells pays only for a field that the stream must hold. */
		if (offset && (poly_is_constant(offset) ||
			       (access->stmt->kind == STMT_LOAD && access->field->is_updated)))
			range = measure_offsets(sweep, offset, access->stmt);
		shift.low[axis] = range.bounded ? range.low : -MAX_REACH - 1;
		shift.high[axis] = range.bounded ? range.high : MAX_REACH + 1;
	}
	return shift;
}

static bool add_to_window(struct stencil_cuda_window *window, const struct access *access,
			  struct shift shift)
{
	int64_t choices = 1, limit = access->stmt->kind == STMT_STORE ? 0 : MAX_REACH;

	for (int axis = 0; axis < STENCIL_AXES; axis++) {
		if (shift.low[axis] < -limit || shift.high[axis] > limit)
			return false;
		choices *= shift.high[axis] - shift.low[axis] + 1;
		window->low[axis] =
			shift.low[axis] < window->low[axis] ? shift.low[axis] : window->low[axis];
		window->high[axis] = shift.high[axis] > window->high[axis] ? shift.high[axis]
									   : window->high[axis];
	}
	window->reads |= access->stmt->kind == STMT_LOAD;
	return choices <= MAX_CHOICES;
}

bool has_records(const struct field *field)
{
	return !is_plain(field) || field->members.at->type.bytes != pitch_of(field);
}

static bool open_window(const struct mapping *mapping, const struct field *field,
			struct stencil_cuda_window *window)
{
	const struct sweep *sweep = mapping->sweep;

	if (field->rank != sweep->phase->rank || pitch_of(field) > MAX_CELL_BYTES)
		return false;
	each (item, sweep->accesses) {
		const struct access *access = *item;

		for (int part = 0; part < sweep->parts.count && access->field == field; part++)
			if (access->parts >> part & 1 &&
			    !add_to_window(window, access, shift_of(sweep, access, part)))
				return false;
	}
	window->type = has_records(field) ? arena_printf(mapping->plan->arena, "record<%ld>",
							 (long)pitch_of(field))
					  : stored_type(field->members.at->type);
	return true;
}

static const char *check_shape(struct mapping *mapping)
{
	const struct sweep *sweep = mapping->sweep;
	const struct phase *phase = sweep->phase;
	stmt_list statements = statements_in(mapping->plan->arena, &sweep->nest->top);
	int loops = 0;

	if (mapping->plan->region->options->no_kcache)
		return "a pass is disabled";
	if (!phase->is_on_grid)
		return "it shares no tiles with other sweeps";
	if (phase->rank > STENCIL_AXES || sweep->accesses.count > MAX_ACCESSES)
		return "it has too many axes or accesses";
	each (stmt, statements)
		if ((*stmt)->carried)
			return "it carries a scalar from point to point";
	if (mapping->has_private || sweep->inspections.count)
		return "it has a private array or computed subscripts";
	for (int d = 0; d < phase->rank; d++)
		loops += sweep->axis[d].loop && !sweep->axis[d].mirrored &&
			 facts_of(sweep, sweep->axis[d].loop)->parallel;
	if (phase->free_axes + 1 != 1U << phase->rank || loops != sweep->nest->depth ||
	    sweep->band_depth != loops)
		return "some axis cannot be cut into tiles";
	return NULL;
}

const char *map_to_stream(struct mapping *mapping)
{
	const struct sweep *sweep = mapping->sweep;
	struct arena *arena = mapping->plan->arena;
	struct stencil_cuda_window *windows =
		make_many(arena, struct stencil_cuda_window, sweep->fields.count);
	const char *obstacle = check_shape(mapping);
	bool writes = false;

	for (int i = 0; i < sweep->fields.count && !obstacle; i++) {
		const struct field *field = sweep->fields.at[i];

		if (open_window(mapping, field, &windows[i])) {
			writes |= field->written;
			continue;
		}
		windows[i] = (struct stencil_cuda_window){ 0 };
		if (is_strip(sweep, field))
			mapping->has_strips = true;
		else if (field->written || field->is_updated)
			obstacle = arena_printf(
				arena,
				"it does not use '%s' as a grid of numbers around each point",
				field->name);
	}
	if (obstacle || !writes)
		return obstacle ? obstacle : "it stores nothing at its own point";
	mapping->windows = windows;
	mapping->dense = runs_every_point(sweep);
	return NULL;
}
