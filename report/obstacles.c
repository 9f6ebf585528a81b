#include "obstacles.h"

#include "report.h"

struct obstacle obstacle_to_threads(struct arena *arena, const struct sweep *sweep)
{
	const struct loop *loop = sweep->nest->outermost;

	if (sweep->free_axes || !loop)
		return (struct obstacle){ 0 };

	const struct dependence *dependence = carried_by(sweep, loop);
	const struct carried *scalar = serial_scalar_of(loop);
	source_loc where = sweep->nest->where;

	if (dependence)
		return (struct obstacle){
			dependence->sink->stmt->where,
			arena_printf(arena, "each point depends on earlier ones through '%s'",
				     dependence->source->field->name),
			"if the method allows it, write to a second array, or update the points in two colours"
		};
	if (scalar && scalar->is_sum)
		return (struct obstacle){
			where, arena_printf(arena, "the sum '%s' keeps its order", scalar->name),
			"if its rounding may change, add the clause 'reassociate'"
		};
	if (scalar)
		return (struct obstacle){
			where, arena_printf(arena, "'%s' passes from point to point", scalar->name),
			arena_printf(arena, "compute '%s' in a loop of its own", scalar->name)
		};
	return (struct obstacle){ where, "no loop around all its stores is parallel", NULL };
}

const char *host_statement_text(const struct region *region, int at)
{
	const struct listing *listing = region->listing;
	const struct instr *instr = &listing->instrs.at[at];
	struct arena *arena = region->pool->arena;
	const char *what = instr->kind == INSTR_OPEN ? "the OpenMP construct"
			   : instr->kind == INSTR_LABEL || instr->kind == INSTR_JUMP
				   ? "the loop"
				   : "the statement";

	if (instr->callee && instr->subject)
		what = arena_printf(arena, "the call of '%s'", instr->subject);
	else if (instr->address && instr->name)
		what = arena_printf(arena,
				    instr->result ? "the load from '%s'" : "the store to '%s'",
				    instr->name);
	return arena_printf(arena, "%s at %s:%d", what, listing->file_of(instr->where),
			    listing->line_of(instr->where));
}
