/* The configuration of one color on one PE: its route, and the positions of its switch. */
#include "compiler.h"

/* A bit for each direction. */
struct sides {
	unsigned from, to;
};

static unsigned directions(const struct node *at, const struct value *given)
{
	unsigned set = 0;

	if (!given)
		return 0;
	if (given->type->kind != STRUCT)
		return 1U << coerce(at, *given, basic(DIRECTION)).integer;
	for (size_t i = 0; i < given->record->count; i++)
		set |= 1U << coerce(at, given->record->fields[i].value, basic(DIRECTION)).integer;
	return set;
}

static struct sides read_sides(const struct node *at, struct value value)
{
	if (is_integer(value.type))
		return (struct sides){ value.integer >> RX_SHIFT,
				       value.integer & ((1 << RX_SHIFT) - 1) };

	const struct record *sides = coerce(at, value, basic(STRUCT)).record;

	allow_fields(at, sides, " rx tx ");
	return (struct sides){ directions(at, find_field(sides, "rx")),
			       directions(at, find_field(sides, "tx")) };
}

static struct route route_of(const struct node *at, struct sides sides)
{
	if (!sides.from || !sides.to)
		fail(&at->where, ".%s names no direction", sides.from ? "tx" : "rx");
	if (sides.from & (sides.from - 1))
		fail(&at->where, "a route that receives from several directions is not modelled");
	if (sides.from & sides.to & ~(1U << RAMP))
		fail(&at->where, "this route sends wavelets back where they came from");
	return (struct route){ __builtin_ctz(sides.from), sides.to };
}

static bool is_set(const struct node *at, const struct record *record, const char *name)
{
	const struct value *flag = find_field(record, name);

	return flag && coerce(at, *flag, basic(BOOL)).integer;
}

/* A position keeps the side that it does not name. */
static void read_positions(const struct compiler *c, const struct node *at,
			   const struct record *switches, struct router *router)
{
	struct sides sides = { 1U << router->positions->from, router->positions->to };

	for (int i = 1; i < SWITCH_POSITIONS; i++) {
		const struct value *given = find_field(switches, format("pos%d", i));
		struct sides change = given ? read_sides(at, *given) : (struct sides){ 0 };

		if (change.from && change.to && !is_wse3(c))
			fail(&at->where,
			     "on WSE-2 a switch position has an input or an output, not both");
		sides = (struct sides){ change.from ? change.from : sides.from,
					change.to ? change.to : sides.to };
		if (change.from || change.to)
			router->positions[i] = route_of(at, sides);
	}
}

struct router read_router(const struct compiler *c, const struct node *at,
			  const struct record *config)
{
	allow_fields(at, config, " routes switches ");

	struct router router = {
		.positions = { route_of(at, read_sides(at, *require_field(at, config, "routes"))) }
	};

	if (!find_field(config, "switches"))
		return router;

	const struct record *switches =
		coerce(at, *find_field(config, "switches"), basic(STRUCT)).record;
	const struct value *start = find_field(switches, "current_switch_pos"),
			   *pop = find_field(switches, "pop_mode");
	int64_t position = start ? coerce(at, *start, basic(U16)).integer : 0;

	allow_fields(at, switches, " pos1 pos2 pos3 ring_mode current_switch_pos pop_mode ");
	read_positions(c, at, switches, &router);
	if (position >= SWITCH_POSITIONS || !router.positions[position].to)
		fail(&at->where, "the switch has no position %d", (int)position);
	router.position = position;
	router.is_ring = is_set(at, switches, "ring_mode");
	if (pop) {
		const struct record *modes = coerce(at, *pop, basic(STRUCT)).record;

		allow_fields(at, modes, " always_pop pop_on_advance ");
		router.pops = is_set(at, modes, "always_pop")	    ? POPS_ALWAYS
			      : is_set(at, modes, "pop_on_advance") ? POPS_ON_ADVANCE
								    : POPS_NEVER;
	}
	return router;
}
