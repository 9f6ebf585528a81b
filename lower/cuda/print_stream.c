/* A nest as a stage of the stream kernel: one layer of a thread's cells, from windows to windows.
 */
#include "cuda.h"

#include <stdlib.h>

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)

/* One member of the cells of one layer that a part reads from other threads. */
struct patch {
	const struct field *field;
	struct member member;
	int64_t layer, up, down, left, right;
	bool corners;
	const char *name;
};

struct stage {
	/* By field. */
	struct table window_names;
	LIST(struct patch) patches;
};

static const char *const axis_names[] = { "AXIS_Z", "AXIS_Y", "AXIS_X" };

static const char *plus_text(const struct printer *printer, const char *text, int64_t amount)
{
	return amount ? TEXT("%s %c %ld", text, amount < 0 ? '-' : '+', labs(amount)) : text;
}

static const char *layer_text(const struct printer *printer, const struct field *field,
			      int64_t layer)
{
	const struct stage *stage = printer->context;

	return TEXT("%s.template layer<%s>()", (const char *)table_get(&stage->window_names, field),
		    plus_text(printer, "-LAG", layer));
}

static struct patch *patch_for(struct printer *printer, const struct access *access, int64_t layer)
{
	struct stage *stage = printer->context;

	each (patch, stage->patches)
		if (patch->field == access->field && patch->layer == layer &&
		    patch->member.offset == access->member.offset &&
		    same_type(patch->member.type, access->member.type))
			return patch;
	return push(printer->arena, stage->patches,
		    (struct patch){ access->field, access->member, .layer = layer });
}

static const char *member_text(const struct printer *printer, struct member member)
{
	return TEXT("%s, %ld", stored_type(member.type), (long)member.offset);
}

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static void print_patches(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;
	struct stage *stage = printer->context;

	stage->patches.count = 0;
	each (item, sweep->accesses) {
		const struct access *access = *item;

		if (!(access->parts >> printer->part & 1) ||
		    !window_of(printer->mapping, access->field)->type)
			continue;

		struct shift shift = shift_of(sweep, access, printer->part);
		bool along_y = shift.low[STENCIL_Y] || shift.high[STENCIL_Y],
		     along_x = shift.low[STENCIL_X] || shift.high[STENCIL_X];

		for (int64_t layer = shift.low[STENCIL_Z];
		     layer <= shift.high[STENCIL_Z] && (along_y || along_x); layer++) {
			struct patch *patch = patch_for(printer, access, layer);

			patch->up = larger(patch->up, -shift.low[STENCIL_Y]);
			patch->down = larger(patch->down, shift.high[STENCIL_Y]);
			patch->left = larger(patch->left, -shift.low[STENCIL_X]);
			patch->right = larger(patch->right, shift.high[STENCIL_X]);
			patch->corners |= along_y && along_x;
		}
	}
	each (patch, stage->patches) {
		patch->name = fresh_name(printer->names,
					 TEXT("%s_around", name_of(printer, patch->field)));
		print_line(printer,
			   "const auto %s = at.template surround%s<%ld, %ld, %ld, %ld, %s%s>(%s);",
			   patch->name, has_records(patch->field) ? "_member" : "", (long)patch->up,
			   (long)patch->down, (long)patch->left, (long)patch->right,
			   patch->corners ? "true" : "false",
			   has_records(patch->field)
				   ? TEXT(", %s", member_text(printer, patch->member))
				   : "",
			   layer_text(printer, patch->field, patch->layer));
	}
}

static const char *cell_text(struct printer *printer, const struct access *access,
			     const int64_t *offset)
{
	if (offset[STENCIL_Y] || offset[STENCIL_X])
		return TEXT("%s(%s, %s)", patch_for(printer, access, offset[STENCIL_Z])->name,
			    plus_text(printer, "row", offset[STENCIL_Y]),
			    plus_text(printer, "column", offset[STENCIL_X]));

	const char *cell =
		TEXT("%s[row].at[column]", layer_text(printer, access->field, offset[STENCIL_Z]));

	if (!has_records(access->field))
		return cell;
	return TEXT("member_%s<%s>(%s)", access->stmt->kind == STMT_LOAD ? "of" : "in",
		    member_text(printer, access->member), cell);
}

/* A clamped subscript picks among the cells that it may mean, on the grid's axes from D on. */
static const char *choice_text(struct printer *printer, const struct access *access,
			       const struct shift *shift, int64_t *offset, int d)
{
	const struct sweep *sweep = printer->mapping->sweep;

	if (d == sweep->phase->rank)
		return cell_text(printer, access, offset);

	int axis = stencil_stream_axis(sweep->phase->rank, d);
	const char *text = NULL, *actual = NULL;

	if (shift->low[axis] < shift->high[axis]) {
		actual = fresh_name(printer->names, "offset");
		print_line(printer, "const i64 %s = %s;", actual,
			   text_of(printer,
				   poly_expr(offset_from_point(sweep, access, printer->part, d))));
	}
	for (offset[axis] = shift->low[axis]; offset[axis] <= shift->high[axis]; offset[axis]++) {
		const char *cell = choice_text(printer, access, shift, offset, d + 1);

		text = text ? TEXT("(%s == %ld ? %s : %s)", actual, (long)offset[axis], cell, text)
			    : cell;
	}
	return text;
}

/* At the grid's edge, such a stage computes all cells and restores those that are no points. With
   a branch around each, their arithmetic would not overlap.  */
static bool is_masked(const struct mapping *mapping)
{
	return mapping->dense && !mapping->has_strips;
}

static const char *element_text(struct printer *printer, const struct access *access)
{
	if (!window_of(printer->mapping, access->field)->type)
		return is_masked(printer->mapping)
			       ? TEXT("(is_point ? %s : 0)", grid_element(printer, access))
			       : NULL;

	struct shift shift = shift_of(printer->mapping->sweep, access, printer->part);
	int64_t offset[STENCIL_AXES] = { 0 };

	return choice_text(printer, access, &shift, offset, 0);
}

static void print_loop(struct printer *printer, const struct loop *loop)
{
	if (!printer->mapping->dense)
		open_scope(printer, "if (%s.has(%s))", iterations_text(printer, loop),
			   printer->counter[loop->depth]);
	print_body(printer, loop);
	if (!printer->mapping->dense)
		close_scope(printer, "");
}

static void print_counters(struct printer *printer)
{
	static const char *const coordinates[] = { "at.z - LAG", "at.y + row", "at.x + column" };
	const struct sweep *sweep = printer->mapping->sweep;

	for (int d = 0; d < sweep->phase->rank && d < STENCIL_AXES; d++) {
		const struct axis *axis = &sweep->axis[d];

		if (!axis->loop)
			continue;
		printer->counter[axis->loop->depth] = name_of(printer, axis->loop->counter);
		print_line(printer, "[[maybe_unused]] const i64 %s = %s%s;",
			   printer->counter[axis->loop->depth],
			   coordinates[stencil_stream_axis(sweep->phase->rank, d)],
			   is_constant(axis->offset, 0)
				   ? ""
				   : TEXT(" - %s", operand_text(printer, axis->offset)));
	}
}

static void print_masked_cell(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;
	LIST(const char *) restores = { 0 };

	print_line(
		printer,
		"const bool is_point = !AT_EDGE || (at.holds(part, row, column) & part.has(AXIS_Z, at.z - LAG));");
	each (field, sweep->fields) {
		if (!(*field)->written)
			continue;

		const char *cell = TEXT("%s[row].at[column]", layer_text(printer, *field, 0)),
			   *old = fresh_name(printer->names,
					     TEXT("old_%s", name_of(printer, *field)));

		print_line(printer, "const auto %s = %s;", old, cell);
		push(printer->arena, restores, TEXT("%s = is_point ? %s : %s;", cell, cell, old));
	}
	print_body(printer, &sweep->nest->top);
	each (restore, restores)
		print_line(printer, "%s", *restore);
}

static void print_guarded_cell(struct printer *printer, const char *unless)
{
	open_scope(printer,
		   printer->mapping->has_strips
			   ? "if ((%sat.holds(part, row, column)) && at.owns(LAG, row, column))"
			   : "if (%sat.holds(part, row, column))",
		   unless);
	print_body(printer, &printer->mapping->sweep->nest->top);
	close_scope(printer, "");
}

static void print_part(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;
	const char *area = "area_of(tile)", *unless = printer->mapping->dense ? "!AT_EDGE || " : "";

	for (int d = 0; d < sweep->phase->rank && d < STENCIL_AXES; d++)
		if (!sweep->axis[d].loop)
			area = TEXT(
				"%s.at(%s, %s)", area,
				axis_names[stencil_stream_axis(sweep->phase->rank, d)],
				text_of(printer,
					poly_expr(sweep->parts.at[printer->part].coordinate[d])));
	open_scope(printer, "if (const area part = %s; %s%sat.meets(part, LAG))", area, unless,
		   is_masked(printer->mapping) ? "IS_BLIND || " : "");
	print_patches(printer);
	print_line(printer, "#pragma unroll");
	open_scope(printer, "for (int row = 0; row < PLACE::ROWS; row++)");
	print_line(printer, "#pragma unroll");
	open_scope(printer, "for (int column = 0; column < PLACE::COLUMNS; column++)");
	print_counters(printer);
	if (is_masked(printer->mapping))
		print_masked_cell(printer);
	else
		print_guarded_cell(printer, unless);
	for (int i = 0; i < 3; i++)
		close_scope(printer, "");
}

void print_stage(struct printer *printer)
{
	const struct sweep *sweep = printer->mapping->sweep;
	struct stage stage = { 0 };
	const char *types = "", *parameters = "";

	each (field, sweep->fields) {
		if (!window_of(printer->mapping, *field)->type)
			continue;

		const char *name =
			fresh_name(printer->names, TEXT("%s_window", name_of(printer, *field)));
		int number = (int)(field - sweep->fields.at);

		table_put(printer->arena, &stage.window_names, *field, (void *)name);
		types = TEXT("%s, class WINDOW_%d", types, number);
		parameters = TEXT("%s, WINDOW_%d &%s", parameters, number, name);
	}
	printer->context = &stage;
	printer->print_loop = print_loop;
	printer->element_text = element_text;
	print_line(printer, "template <int LAG, bool AT_EDGE, bool IS_BLIND, class PLACE%s>",
		   types);
	open_scope(printer, "INLINE void stream(PLACE &at%s) const", parameters);
	for (printer->part = 0; printer->part < sweep->parts.count; printer->part++)
		print_part(printer);
	close_scope(printer, "");
	printer->context = NULL;
}
