/* The rectangle, its routes, and the names that the host sees. */
#include "compiler.h"

static struct value set_rectangle(struct compiler *c, const struct node *call)
{
	const struct job *job = c->unit->job;
	struct layout *layout = c->unit->layout;

	if (layout->tiles)
		fail(&call->where, "the rectangle is set twice");
	layout->width = (int)evaluate_known(c, argument(call, 0), U16).integer;
	layout->height = (int)evaluate_known(c, argument(call, 1), U16).integer;
	if (!layout->width || !layout->height)
		fail(&call->where, "the rectangle is empty");

	/* memcpy takes three columns to the east and a row to the south. */
	long width = 3L + job->offsets[0] + layout->width,
	     height = 1L + job->offsets[1] + layout->height;

	if (job->fabric[0] < width || job->fabric[1] < height)
		fail(&call->where, "this rectangle needs --fabric-dims of at least %ld,%ld", width,
		     height);
	layout->tiles = allocate(sizeof *layout->tiles * layout->width * layout->height);
	return nothing();
}

static const struct layout *require_rectangle(const struct compiler *c, const struct node *call)
{
	if (!c->unit->layout->tiles)
		fail(&call->where, "%s comes before @set_rectangle", call->text);
	return c->unit->layout;
}

static struct value get_rectangle(struct compiler *c, const struct node *call)
{
	const struct layout *layout = require_rectangle(c, call);
	struct field fields[] = { { "width", known(U16, layout->width) },
				  { "height", known(U16, layout->height) } };

	return make_struct(fields, COUNT(fields));
}

static struct tile *named_tile(struct compiler *c, const struct node *call, int *x, int *y)
{
	const struct layout *layout = require_rectangle(c, call);

	*x = (int)evaluate_known(c, argument(call, 0), I32).integer;
	*y = (int)evaluate_known(c, argument(call, 1), I32).integer;
	if (*x < 0 || *x >= layout->width || *y < 0 || *y >= layout->height)
		fail(&call->where, "PE (%d,%d) is outside the rectangle", *x, *y);
	return &layout->tiles[*y * layout->width + *x];
}

static struct value set_tile_code(struct compiler *c, const struct node *call)
{
	struct placement placement = { .where = &call->where };

	named_tile(c, call, &placement.x, &placement.y);
	placement.file = parse_source(
		c->unit->job, evaluate_known(c, argument(call, 2), STRING).text, &call->where);
	placement.arguments = call->list.count > 3 ? evaluate_known(c, argument(call, 3), STRUCT)
						   : make_struct(NULL, 0);
	APPEND(c->unit->placements, placement);
	return nothing();
}

static struct value set_color_config(struct compiler *c, const struct node *call)
{
	int x, y;
	struct tile *tile = named_tile(c, call, &x, &y);
	int color = usable_color(call, evaluate(c, argument(call, 2)));

	if (tile->routers[color].positions->to)
		fail(&call->where, "color %d already has a route on PE (%d,%d)", color, x, y);
	tile->routers[color] = read_router(c, call, evaluate_struct(c, argument(call, 3)));
	return nothing();
}

static struct value set_local_color_config(struct compiler *c, const struct node *call)
{
	int color = usable_color(call, evaluate(c, argument(call, 0)));
	struct router *router = &c->unit->program->routers[color];

	if (router->positions->to)
		fail(&call->where, "color %d already has a route", color);
	*router = read_router(c, call, evaluate_struct(c, argument(call, 1)));
	return nothing();
}

static struct value export_name(struct compiler *c, const struct node *call)
{
	struct layout *layout = c->unit->layout;
	struct symbol symbol = { .name = evaluate_known(c, argument(call, 0), STRING).text,
				 .type = evaluate_type(c, argument(call, 1)),
				 .where = &call->where };
	bool is_function = symbol.type->kind == FUNCTION;

	if (!is_function && !is_pointer(symbol.type))
		fail(&call->where, "only pointers and functions can be exported");
	check_argument_count(call, call->text, 3 - is_function, 3 - is_function);
	symbol.is_mutable = !is_function && evaluate_known(c, argument(call, 2), BOOL).integer;
	if (find_symbol(layout->names.items, layout->names.count, symbol.name))
		fail(&call->where, "\"%s\" is exported twice", symbol.name);
	APPEND(layout->names, symbol);
	return nothing();
}

static struct value export_symbol(struct compiler *c, const struct node *call)
{
	struct program *program = c->unit->program;
	const struct layout *layout = c->unit->layout;
	const struct node *global = argument(call, 0);
	const struct binding *binding = global->kind == N_NAME ? find_name(c, global) : NULL;

	if (!binding || !binding->declaration)
		fail(&global->where, "@export_symbol needs the name of a global");

	const char *name = call->list.count > 1 ? evaluate_known(c, argument(call, 1), STRING).text
						: global->text;
	const struct symbol *declared = find_symbol(layout->names.items, layout->names.count, name);

	if (!declared)
		fail(&call->where, "the layout has no @export_name for \"%s\"", name);
	if (declared->type != binding->value.type)
		fail(&call->where, "the layout exports \"%s\" as %s, not %s", name,
		     declared->type->name, binding->value.type->name);
	if (find_symbol(program->symbols.items, program->symbols.count, name))
		fail(&call->where, "\"%s\" is exported twice", name);

	struct symbol symbol = *declared;

	if (symbol.type->kind == FUNCTION) {
		symbol.routine = binding->value.function->routine;
		APPEND(c->unit->entries, binding->value.function);
	} else if (binding->is_variable) {
		symbol.cell = program->objects.items[binding->object].first_cell;
	} else {
		symbol.cell = cell_of(c, call, binding->value);
	}
	APPEND(program->symbols, symbol);
	return nothing();
}

const struct builtin layout_builtins[] = {
	{ "@export_name", export_name, 2, 3, IN_LAYOUT },
	{ "@export_symbol", export_symbol, 1, 2, IN_COMPTIME_BLOCK },
	{ "@get_rectangle", get_rectangle, 0, 0, ANYWHERE },
	{ "@set_color_config", set_color_config, 4, 4, IN_LAYOUT },
	{ "@set_local_color_config", set_local_color_config, 2, 2, IN_COMPTIME_BLOCK },
	{ "@set_rectangle", set_rectangle, 2, 2, IN_LAYOUT },
	{ "@set_tile_code", set_tile_code, 3, 4, IN_LAYOUT },
	{ 0 },
};
