/* A loop that has been cut into strips, and its DSD operations. */
#include "csl.h"

#include <stdlib.h>

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)
#define LINE(...) add_line(printer, TEXT(__VA_ARGS__))

const char *const side_names[STENCIL_CSL_SIDES] = { "west", "east", "north", "south" };

static const char *const builtins[] = {
	[DSD_MOVE] = "@fmovs",	       [DSD_NEGATE] = "@fnegs",	  [DSD_ABS] = "@fabss",
	[DSD_ADD] = "@fadds",	       [DSD_SUBTRACT] = "@fsubs", [DSD_MULTIPLY] = "@fmuls",
	[DSD_MULTIPLY_ADD] = "@fmacs",
};

const char *buffer_start(struct csl_printer *printer, const struct strip_buffer *buffer)
{
	return !buffer->number	     ? "buffer_start"
	       : buffer->number == 1 ? "buffer_start + strip"
				     : TEXT("buffer_start + %d * strip", buffer->number);
}

static const char *buffer_text(struct csl_printer *printer, const struct strip_buffer *buffer)
{
	const struct expr *key =
		leaf(printer->nest->plan->pool, OP_OBJECT, index_type, buffer->number, "buffer");
	const char *name = table_get(&printer->name_of, key);

	return name ? name
		    : declare(printer, key, TEXT("buffer%d", buffer->number), NULL,
			      TEXT("@increment_dsd_offset(%s, %s, f32)", printer->strip,
				   buffer_start(printer, buffer)));
}

static const char *view_text(struct csl_printer *printer, const struct action *view)
{
	const char *name = table_get(&printer->name_of, view);

	if (name)
		return name;

	/* Only a PE's own column is likely to have several views. */
	const char *column =
		is_remote(view) ? column_text(printer, view) : declare_column(printer, view);
	const char *text = TEXT("@increment_dsd_offset(%s, @as(i16, %s + %s), f32)", printer->strip,
				column, value_text(printer, view->at[AXIS_Z]));

	return declare(printer, view,
		       TEXT("%s%s", stem_of_grid(printer, view->grid),
			    is_remote(view) ? compass_text(printer, view) : ""),
		       NULL,
		       view->stride == 1 ? text
					 : TEXT("@set_dsd_stride(%s, %d)", text, view->stride));
}

static const char *operand_text(struct csl_printer *printer, const struct dsd_operand *operand)
{
	return operand->buffer ? buffer_text(printer, operand->buffer)
	       : operand->view ? view_text(printer, operand->view)
			       : value_text(printer, operand->scalar);
}

static bool is_received(const struct dsd_operand *operand)
{
	return operand->view && is_remote(operand->view);
}

static bool is_given(const struct dsd_operand *operand)
{
	return operand->buffer || operand->view || operand->scalar;
}

/* With FROM_FABRIC, received operands come from their inlets, of which WSE-3 allows one. */
static void print_operation(struct csl_printer *printer, const struct action *step,
			    bool from_fabric)
{
	const char *target = operand_text(printer, &step->target), *sources = "";
	int inlets =
		from_fabric ? is_received(&step->sources[0]) + is_received(&step->sources[1]) : 0;

	for (int i = 0; i < MAX_OPERANDS && is_given(&step->sources[i]); i++) {
		const struct dsd_operand *source = &step->sources[i];
		const char *text =
			from_fabric && is_received(source)
				? TEXT("halo.%s.inlet", side_names[side_of(source->view)])
				: operand_text(printer, source);

		if (inlets > 1 && !i) {
			LINE("@fmovs(%s, %s);", target, text);
			text = target;
		}
		sources = TEXT("%s, %s", sources, text);
	}
	LINE("%s(%s%s);", builtins[step->op], target, sources);
}

static const char *times_step(struct csl_printer *printer, const struct loop *loop,
			      const char *count)
{
	return llabs(loop->step) == 1 ? count : TEXT("%s * %lld", count, llabs(loop->step));
}

static void print_cell_loop(struct csl_printer *printer, const struct action *cells)
{
	const struct loop *loop = cells->loop;
	const char *cell = take_name(printer->arena, &printer->names, "cell");
	int scope;

	hoist_columns(printer, cells);
	if (loop->step > 0) {
		LINE("var %s: i16 = 0;", cell);
		scope = open_block(printer,
				   TEXT("while (%s < %s) : (%s += 1)", cell, printer->count, cell));
	} else {
		LINE("var %s: i16 = %s - 1;", cell, printer->count);
		scope = open_block(printer, TEXT("while (%s >= 0) : (%s -= 1)", cell, cell));
	}
	printer->cell = cell;
	printer->counter[loop->depth] =
		declare(printer, cells, loop->counter->name, "Index",
			TEXT("%s + %s", printer->strip_first,
			     times_step(printer, loop, TEXT("@as(Index, %s)", cell))));
	print_actions(printer, cells->body);
	close_block(printer, scope);
}

static void print_step(struct csl_printer *printer, const struct action *step, bool from_fabric)
{
	if (step->form == FORM_CELLS) {
		print_cell_loop(printer, step);
	} else if (is_constant(step->when, 1)) {
		print_operation(printer, step, from_fabric);
	} else {
		int scope = open_block(printer, TEXT("if (%s)", value_text(printer, step->when)));

		print_operation(printer, step, from_fabric);
		close_block(printer, scope);
	}
}

static void print_steps(struct csl_printer *printer, const struct action *strips, bool ahead,
			bool from_fabric)
{
	each (step, strips->body)
		if ((*step)->form > FORM_VIEW && (*step)->runs_ahead == ahead)
			print_step(printer, *step, from_fabric);
}

bool runs_ahead(struct arena *arena, action_list body)
{
	each_action (action, arena, body)
		if ((*action)->runs_ahead)
			return true;
	return false;
}

static void print_strip(struct csl_printer *printer, const struct action *strips)
{
	int scope;

	each (action, strips->body)
		if ((*action)->result)
			print_load(printer, *action);
	if (printer->part == PART_OWN) {
		print_steps(printer, strips, true, false);
		return;
	}
	if (runs_ahead(printer->arena, strips->body)) {
		scope = open_block(printer, "if (!halo.is_single)");
		print_steps(printer, strips, true, false);
		close_block(printer, scope);
	}
	if (printer->part != PART_CHUNK || !printer->pass->streams) {
		print_steps(printer, strips, false, false);
		return;
	}
	scope = open_block(printer, "if (halo.can_stream)");
	print_steps(printer, strips, false, true);
	add_line(printer, "halo.mark_consumed();");
	close_block(printer, scope);
	scope = open_block(printer, "if (!halo.can_stream)");
	print_steps(printer, strips, false, false);
	close_block(printer, scope);
}

/* Where the strip that begins at NEXT must end, at the latest. */
static const char *limit_text(struct csl_printer *printer, const struct action *strips,
			      const char *next, const char *end)
{
	if (strips->axis == AXIS_Z)
		return end;

	const char *first = value_text(printer, strips->sources[0].scalar);
	const char *text = TEXT("strip_end(%s, %s, %s, %s)", next, first,
				value_text(printer, strips->sources[1].scalar), end);

	/* Along X, cells lie side by side only in a block of one row. */
	return strips->axis == AXIS_Y ? text
				      : TEXT("(if (block_height == 1) %s else %s + 1)", text, next);
}

void print_strips(struct csl_printer *printer, const struct action *strips, const char *next,
		  const char *end)
{
	const struct loop *loop = strips->loop;
	long long step = llabs(loop->step);
	bool ascends = loop->step > 0;
	int scope = open_block(printer, TEXT("while (%s %c %s)", next, ascends ? '<' : '>', end));
	const char *left = ascends ? TEXT("%s - %s", limit_text(printer, strips, next, end), next)
				   : TEXT("%s - %s", next, end);

	if (step > 1)
		left = TEXT("(%s + %lld) / %lld", left, step - 1, step);
	printer->count = declare(printer, &strips->stride, "count", "i16",
				 TEXT("@as(i16, least(%s, @as(Index, strip)))", left));
	printer->strip = declare(printer, &strips->axis, "cells", NULL,
				 TEXT("@set_dsd_length(first_cell, @as(u16, %s))", printer->count));
	printer->strip_first =
		declare(printer, strips->strip_first, loop->counter->name, "Index",
			ascends ? next
				: TEXT("%s - %s", next,
				       times_step(printer, loop,
						  TEXT("@as(Index, %s - 1)", printer->count))));
	LINE("%s %c= %s;", next, ascends ? '+' : '-',
	     times_step(printer, loop, TEXT("@as(Index, %s)", printer->count)));
	print_strip(printer, strips);
	close_block(printer, scope);
}
