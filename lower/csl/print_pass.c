/* The CSL functions of one pass. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)
#define LINE(...) add_line(printer, TEXT(__VA_ARGS__))

const char *const part_names[PASS_PARTS] = { "fetch", "own", "chunk", "done", "join" };

void add_line(struct csl_printer *printer, const char *text)
{
	text = TEXT("%*s%s\n", 2 * printer->indent, "", text);
	push(printer->arena, printer->lines, text);
}

int open_block(struct csl_printer *printer, const char *heading)
{
	LINE("%s {", heading);
	printer->indent++;
	return printer->scoped.count;
}

void close_block(struct csl_printer *printer, int outer_names)
{
	while (printer->scoped.count > outer_names)
		table_put(printer->arena, &printer->name_of,
			  printer->scoped.at[--printer->scoped.count], NULL);
	printer->indent--;
	add_line(printer, "}");
}

static const char *give_name(struct csl_printer *printer, const void *key, const char *wish)
{
	const char *name = take_name(printer->arena, &printer->names, wish);

	table_put(printer->arena, &printer->name_of, key, (void *)name);
	return name;
}

const char *declare(struct csl_printer *printer, const void *key, const char *wish,
		    const char *type, const char *text)
{
	const char *name = give_name(printer, key, wish);

	push(printer->arena, printer->scoped, key);
	LINE("const %s%s%s = %s;", name, type ? ": " : "", type ? type : "", text);
	return name;
}

const char *declare_first(struct csl_printer *printer, const void *key, const char *wish,
			  const char *type, const char *text)
{
	const char *name = give_name(printer, key, wish);

	text = TEXT("  const %s: %s = %s;\n", name, type, text);
	push(printer->arena, printer->preamble, text);
	return name;
}

const char *stem_of_grid(const struct csl_printer *printer, int64_t grid)
{
	const struct sweep *sweep = printer->nest->sweep;

	return grid < sweep->fields.count ? sweep->fields.at[grid]->name : "accumulator";
}

static const char *grid_name(struct csl_printer *printer, int64_t grid)
{
	/* No expression has such a leaf. */
	const struct expr *key =
		leaf(printer->nest->plan->pool, OP_OBJECT, index_type, grid, "grid");
	const char *name = table_get(&printer->name_of, key);

	return name ? name
		    : declare_first(printer, key, TEXT("%s_grid", stem_of_grid(printer, grid)),
				    "i16", TEXT("%d", (int)grid));
}

const char *compass_text(const struct csl_printer *printer, const struct action *action)
{
	const char *text = "";

	for (int axis = AXIS_Y; axis >= AXIS_X; axis--) {
		const struct offsets *reach = &action->reach[axis];

		if (reach->low != reach->high)
			return "_near";
		if (reach->low)
			text = TEXT("%s_%s%s", text, side_names[2 * axis + (reach->low > 0)],
				    llabs(reach->low) > 1 ? TEXT("%lld", llabs(reach->low)) : "");
	}
	return *text ? text : "_here";
}

/* Equal for the actions that touch one column. */
static const struct expr *column_key(const struct action *action)
{
	struct expr *args[MAX_OPERANDS] = { action->at[AXIS_X], action->at[AXIS_Y] };

	return call(index_type, is_remote(action) ? "column" : "own_column", action->grid, args);
}

const char *column_text(struct csl_printer *printer, const struct action *action)
{
	const char *known = table_get(&printer->name_of, column_key(action));

	if (known)
		return known;

	const char *grid = grid_name(printer, action->grid);
	const char *x = value_text(printer, action->at[AXIS_X]);
	const char *place = TEXT("%s, %s, %s", grid, x, value_text(printer, action->at[AXIS_Y]));
	const struct offsets *along_x = &action->reach[AXIS_X], *along_y = &action->reach[AXIS_Y];

	if (!is_remote(action))
		return TEXT("own_column(%s)", place);
	/* Any other load may be skipped, and its column missing. */
	if (action->form == FORM_VIEW && along_x->low == along_x->high &&
	    along_y->low == along_y->high && !(along_x->low && along_y->low))
		return TEXT("%s_column(%s, %lld)", side_names[side_of(action)], place,
			    llabs(along_x->low + along_y->low));
	return TEXT("column(%s)", place);
}

const char *declare_column(struct csl_printer *printer, const struct action *action)
{
	const char *text = column_text(printer, action);

	if (table_get(&printer->name_of, column_key(action)))
		return text;
	return declare(
		printer, column_key(action),
		TEXT("%s%s", stem_of_grid(printer, action->grid), compass_text(printer, action)),
		"Index", text);
}

static bool is_known_before(struct csl_printer *printer, struct expr *e, const struct loop *loop)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	collect(e, &seen, &nodes);
	each (node, nodes)
		if (((*node)->op == OP_COUNTER && (*node)->value == loop->depth) ||
		    ((*node)->op == OP_TEMP && (*node)->varies &&
		     !table_get(&printer->name_of, *node)))
			return false;
	return true;
}

void hoist_columns(struct csl_printer *printer, const struct action *loop)
{
	each (item, loop->body) {
		const struct action *action = *item;

		if (action->at[AXIS_X] &&
		    is_known_before(printer, action->at[AXIS_X], loop->loop) &&
		    is_known_before(printer, action->at[AXIS_Y], loop->loop))
			declare_column(printer, action);
	}
}

static void print_loop(struct csl_printer *printer, const struct action *action)
{
	const struct loop *loop = action->loop;
	bool has_strips = action->form == FORM_STRIPS;

	if (!has_strips)
		hoist_columns(printer, action);

	const char *first = value_text(printer, action->first),
		   *end = value_text(printer, action->end);
	const char *stem = loop->counter->name ? loop->counter->name : "";
	const char *name = take_name(printer->arena, &printer->names,
				     has_strips ? TEXT("%s_next", stem) : stem);

	if (strchr(end, ' '))
		end = declare(printer, action, TEXT("%s_end", stem), "Index", end);
	LINE("var %s: Index = %s;", name, first);
	if (has_strips) {
		print_strips(printer, action, name, end);
		return;
	}
	printer->counter[loop->depth] = name;

	int scope = open_block(printer, TEXT("while (%s %c %s) : (%s %c= %lld)", name,
					     loop->step > 0 ? '<' : '>', end, name,
					     loop->step > 0 ? '+' : '-', llabs(loop->step)));

	print_actions(printer, action->body);
	close_block(printer, scope);
}

/* The operands of load_cell and store_cell for a word of the state. */
static const char *total_text(struct csl_printer *printer, int word)
{
	const struct wafer_nest *nest = printer->nest;

	if (!nest->keeps_lines)
		return TEXT("0, %d", word);
	return TEXT("(%s - x_low) * %d, %d",
		    value_text(printer, poly_expr(printer->pass->home[AXIS_X])),
		    state_of(nest->sweep).count, word);
}

/* The operands of load_cell and store_cell; or NULL for a scalar that has a variable. */
static const char *place_text(struct csl_printer *printer, const struct action *action)
{
	if (action->target.buffer)
		return TEXT("@as(Index, %s), @as(Index, %s)",
			    buffer_start(printer, action->target.buffer), printer->cell);
	if (action->carried) {
		int word = state_word(printer->nest, action->carried);

		return word < 0 ? NULL : total_text(printer, word);
	}

	const char *column = column_text(printer, action);

	return TEXT("%s, %s", column, value_text(printer, action->at[AXIS_Z]));
}

static const char *variable_for(struct csl_printer *printer, const struct carried *carried)
{
	const char *name = table_get(&printer->name_of, carried);

	if (name)
		return name;
	name = give_name(printer, carried, carried->name);

	const char *text =
		TEXT("  var %s: %s = %s;\n", name, csl_type(carried->type),
		     value_text(printer, zero(printer->nest->plan->pool, carried->type)));

	push(printer->arena, printer->preamble, text);
	return name;
}

/* A load that is skipped leaves zero. */
void print_load(struct csl_printer *printer, const struct action *action)
{
	struct expr *result = action->result;
	const char *type = csl_type(result->type), *place = place_text(printer, action);
	const char *text = place ? from_cell(printer, result->type, TEXT("load_cell(%s)", place))
				 : variable_for(printer, action->carried);

	if (!is_constant(action->when, 1))
		text = TEXT("if (%s) %s else @as(%s, %s)", value_text(printer, action->when), text,
			    type, value_text(printer, zero(result->pool, result->type)));
	declare(printer, result,
		action->carried	 ? action->carried->name
		: action->access ? stem_of_grid(printer, action->grid)
				 : result->name,
		type, text);
}

static void print_effect(struct csl_printer *printer, const struct action *action)
{
	if (action->loop) {
		print_loop(printer, action);
		return;
	}

	const char *place = place_text(printer, action);

	if (place) {
		LINE("store_cell(%s, %s);", place, cell_text(printer, action->value));
	} else {
		const char *name = variable_for(printer, action->carried);

		LINE("%s = %s;", name, value_text(printer, action->value));
	}
}

void print_actions(struct csl_printer *printer, action_list body)
{
	each (item, body) {
		const struct action *action = *item;

		if (action->result) {
			print_load(printer, action);
		} else if (is_constant(action->when, 1)) {
			print_effect(printer, action);
		} else {
			int scope = open_block(printer,
					       TEXT("if (%s)", value_text(printer, action->when)));

			print_effect(printer, action);
			close_block(printer, scope);
		}
	}
}

static void print_guarded(struct csl_printer *printer, action_list body)
{
	struct expr *guard = printer->pass->guard;

	printer->uses = count_uses(printer->arena, body);
	if (is_constant(guard, 1)) {
		print_actions(printer, body);
		return;
	}

	int scope = open_block(printer, TEXT("if (%s)", value_text(printer, guard)));

	print_actions(printer, body);
	close_block(printer, scope);
}

static void print_arm(struct csl_printer *printer, const struct stencil_csl_arm *arm)
{
	long long sign = arm->side % 2 ? 1 : -1;
	const char *call = arm->side < STENCIL_CSL_NORTH
				   ? "halo.fetch_x("
				   : TEXT("halo.fetch_y(%d, ", (int)arm->lateral);

	if (!arm->distance)
		LINE("if (block_width > 1) { %s%lld); }", call, sign * arm->wide_distance);
	else if (arm->distance == arm->wide_distance)
		LINE("%s%lld);", call, sign * arm->distance);
	else
		LINE("%sif (block_width > 1) %lld else %lld);", call, sign * arm->wide_distance,
		     sign * arm->distance);
}

static void print_fetches(struct csl_printer *printer, const struct prefetch *prefetch)
{
	const struct wafer_nest *nest = printer->nest;

	LINE("halo.select(%s);", grid_name(printer, prefetch->grid));
	if (prefetch->chunked) {
		const char *first =
			value_text(printer, offset_by(nest->low[AXIS_Z], prefetch->low));

		LINE("halo.narrow(%s, %s);", first,
		     value_text(printer, offset_by(nest->high[AXIS_Z], prefetch->high)));
	}
	each (arm, printer->pass->arms)
		if (arm->field == prefetch->grid)
			print_arm(printer, arm);
}

static void print_neutrals(struct csl_printer *printer, carried_list state)
{
	add_line(printer, "var line: Index = 0;");

	int scope = open_block(printer, "while (line < record_index(LINES)) : (line += 1)");

	each (carried, state)
		LINE("store_cell(line * %d, %d, %s);", state.count, (int)(carried - state.at),
		     cell_text(printer, (*carried)->neutral));
	close_block(printer, scope);
}

static struct expr *print_total(struct csl_printer *printer, const struct carried *carried,
				const char *whose)
{
	struct expr *total = new_temp(printer->nest->plan->pool, carried->type, NULL, 1);

	declare(printer, total, TEXT("%s_%s", carried->name ? carried->name : "", whose),
		csl_type(carried->type),
		from_cell(printer, carried->type,
			  TEXT("load_cell(%s, %d)", whose, state_word(printer->nest, carried))));
	return total;
}

static void print_join(struct csl_printer *printer, carried_list state)
{
	struct expr **mine = make_many(printer->arena, struct expr *, state.count);
	struct expr **later = make_many(printer->arena, struct expr *, state.count);
	struct table is_flag = { 0 };

	for (int i = 0; i < state.count; i++) {
		mine[i] = print_total(printer, state.at[i], "mine");
		later[i] = print_total(printer, state.at[i], "later");
		if (state.at[i]->forgets)
			table_put(printer->arena, &is_flag, state.at[i]->forgets, state.at[i]);
	}
	for (int i = 0; i < state.count; i++) {
		const struct carried *carried = state.at[i];
		struct expr *forgets = carried->forgets
					       ? later[state_word(printer->nest, carried->forgets)]
					       : NULL;

		/* The joined part will be the later one in turn. */
		LINE("store_cell(mine, %d, %s);", i,
		     cell_text(printer, table_get(&is_flag, carried)
						? either(mine[i], later[i])
						: merged(carried, mine[i], later[i], forgets)));
	}
}

bool has_part(const struct wafer_nest *nest, const struct pass *pass, enum pass_part part)
{
	int states = state_of(nest->sweep).count;
	const int counts[PASS_PARTS] = { pass->arms.count, runs_ahead(nest->arena, pass->chunk),
					 pass->chunk.count, pass->done.count + states, states };

	return counts[part];
}

const char *function_name(const struct wafer_nest *nest, const struct pass *pass,
			  enum pass_part part)
{
	if (nest->passes.count == 1)
		return arena_printf(nest->arena, "%s_%s", nest->name, part_names[part]);
	return arena_printf(nest->arena, "%s_pass%d_%s", nest->name,
			    pass->number - nest->passes.at[0]->number + 1, part_names[part]);
}

static void print_part(struct csl_printer *printer, enum pass_part part)
{
	const struct pass *pass = printer->pass;
	carried_list state = state_of(printer->nest->sweep);

	if (part == PART_FETCH) {
		LINE("halo.clear(record_word(HALO_START), %s);", pass->streams ? "true" : "false");
		each (prefetch, pass->prefetches)
			print_fetches(printer, prefetch);
	}
	if (part == PART_DONE && state.count)
		print_neutrals(printer, state);
	if (part == PART_OWN || part == PART_CHUNK || part == PART_DONE)
		print_guarded(printer, part == PART_DONE ? pass->done : pass->chunk);
	if (part == PART_JOIN)
		print_join(printer, state);
}

void print_function(FILE *out, const struct wafer_nest *nest, const struct pass *pass,
		    enum pass_part part)
{
	struct csl_printer printer = {
		.nest = nest, .pass = pass, .part = part, .arena = nest->arena, .indent = 1
	};

	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++) {
		table_put(nest->arena, &printer.name_of, nest->low[axis],
			  (void *)nest->low[axis]->name);
		table_put(nest->arena, &printer.name_of, nest->high[axis],
			  (void *)nest->high[axis]->name);
	}
	print_part(&printer, part);
	fprintf(out, "fn %s(%s) void {\n", function_name(nest, pass, part),
		part == PART_JOIN ? "mine: Index, later: Index" : "");
	each (line, printer.preamble)
		fputs(*line, out);
	each (line, printer.lines)
		fputs(*line, out);
	fputs("}\n", out);
}
