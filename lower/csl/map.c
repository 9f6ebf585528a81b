/* Divides a nest into passes, in each of which the owner of a column computes what is stored there.
 */
#include "csl.h"

#include <stdarg.h>

enum { MAX_PASSES = 32, LONGEST_OBSTACLE = 400 };

struct selection {
	const struct wafer_nest *nest;
	const struct pass *pass;
};

bool obstruct(struct wafer_nest *nest, source_loc where, const char *format, ...)
{
	char *text = arena_alloc(nest->arena, LONGEST_OBSTACLE);
	va_list values;

	va_start(values, format);
	vsnprintf(text, LONGEST_OBSTACLE, format, values);
	va_end(values);
	nest->obstacle = text;
	nest->where = where ? where : nest->sweep->nest->where;
	return false;
}

unsigned shared_axes(const struct pass *pass, const struct loop *loop)
{
	unsigned axes = 0;

	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		if (pass->counter[axis] && (!loop || loop->counter == pass->counter[axis]))
			axes |= 1U << axis;
	return axes;
}

int state_word(const struct wafer_nest *nest, const struct carried *carried)
{
	carried_list state = state_of(nest->sweep);

	each (item, state)
		if (*item == carried)
			return (int)(item - state.at);
	return -1;
}

static bool is_home_of(const struct wafer_nest *nest, const struct pass *pass,
		       const struct access *access)
{
	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		if (poly_expr(coordinate_of(nest, access, axis)) != poly_expr(pass->home[axis]))
			return false;
	return true;
}

static bool add_pass_at(struct wafer_nest *nest, const struct access *access)
{
	struct pass *pass = make(nest->arena, struct pass);

	each (other, nest->passes)
		if (is_home_of(nest, *other, access))
			return true;
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		pass->home[axis] = coordinate_of(nest, access, axis);
		each (term, pass->home[axis]->terms) {
			if (!term->varying)
				continue;
			if (pass->counter[axis] || term->varying->op != OP_COUNTER ||
			    term->degree || term->coefficient != 1)
				return obstruct(
					nest, access->stmt->where,
					"a subscript of '%s' that crosses the fabric is not a counter plus a constant",
					access->field->name);
			pass->counter[axis] =
				loop_at(access->stmt->parent, (int)term->varying->value)->counter;
		}
	}
	push(nest->arena, nest->passes, pass);
	return nest->passes.count <= MAX_PASSES ||
	       obstruct(nest, access->stmt->where, "it stores at more than %d places", MAX_PASSES);
}

static bool is_shared_store(const struct action *action)
{
	return action->kind == STMT_STORE && !action->access->field->private_array;
}

static bool find_passes(struct wafer_nest *nest, action_list body)
{
	const struct action *scalar = NULL;

	each_action (action, nest->arena, body)
		if (is_shared_store(*action)) {
			if (!add_pass_at(nest, (*action)->access))
				return false;
		} else if (!(*action)->loop && !(*action)->result) {
			scalar = *action;
		}
	if (scalar && nest->passes.count > 1)
		return obstruct(
			nest, scalar->where,
			"it carries values between points, and stores to columns of different PEs");
	return nest->passes.count || add_pass_at(nest, nest->anchor);
}

static bool belongs_to_pass(const struct action *action, const void *context)
{
	const struct selection *selection = context;

	return !is_shared_store(action) ||
	       is_home_of(selection->nest, selection->pass, action->access);
}

static bool is_inside(const struct stmt *stmt, const struct expr *counter)
{
	return !counter || (stmt->parent->depth >= counter->value &&
			    loop_at(stmt->parent, (int)counter->value)->counter == counter);
}

static bool measure_reach(struct wafer_nest *nest, const struct pass *pass, struct action *load)
{
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		const struct poly *coordinate = coordinate_of(nest, load->access, axis);

		if (!coordinate)
			continue;
		if (is_inside(load->access->stmt, pass->counter[axis]))
			load->reach[axis] = measure_offsets(
				nest->sweep, poly_add(coordinate, pass->home[axis], -1),
				load->access->stmt);
		if (!load->reach[axis].bounded)
			return obstruct(nest, load->where,
					"it reads '%s' at no fixed distance across the fabric",
					load->access->field->name);
	}
	return true;
}

struct expr *offset_of_home(const struct pass *pass, int axis)
{
	return poly_expr(pass->counter[axis]
				 ? poly_add(pass->home[axis], poly_of(pass->counter[axis]), -1)
				 : pass->home[axis]);
}

/* A point of a reduction counts even where it touches nothing at its home, so the grid must hold
   them all.  */
static bool bound_points(struct wafer_nest *nest, const struct pass *pass, int axis)
{
	struct expr *offset = offset_of_home(pass, axis), *first = NULL, *end = NULL;

	each_action (item, nest->arena, pass->done) {
		const struct action *loop = *item;

		if (!loop->loop || loop->loop->counter != pass->counter[axis])
			continue;
		if (loop->first->varies || loop->end->varies)
			return obstruct(nest, loop->where,
					"it has a reduction, and its loops are not a rectangle");
		first = first ? binary(OP_MIN, first, lowest_of(loop)) : lowest_of(loop);
		end = end ? binary(OP_MAX, end, highest_of(loop)) : highest_of(loop);
	}
	nest->first_point[axis] = first ? plus(first, offset) : offset;
	nest->end_point[axis] = end ? plus(end, offset) : offset_by(offset, 1);
	return true;
}

static void keep_to_block(struct wafer_nest *nest, struct pass *pass, int axis)
{
	struct pool *pool = nest->plan->pool;
	struct expr *offset = offset_of_home(pass, axis), *never = truth(pool, false);

	nest->fits = choose(within(offset, number(pool, -STENCIL_CSL_LARGEST),
				   number(pool, STENCIL_CSL_LARGEST)),
			    nest->fits, never);
	if (!pass->counter[axis])
		pass->guard = choose(
			binary(OP_AT_MOST, nest->low[axis], offset),
			choose(binary(OP_LESS, offset, nest->high[axis]), pass->guard, never),
			never);
	each_action (loop, nest->arena, pass->done)
		if ((*loop)->loop && (*loop)->loop->counter == pass->counter[axis])
			clip(*loop, minus(nest->low[axis], offset),
			     minus(nest->high[axis], offset));
}

static bool fill_pass(struct wafer_nest *nest, struct pass *pass, action_list body)
{
	pass->done = slice(nest->arena, body, belongs_to_pass, &(struct selection){ nest, pass });
	pass->guard = truth(nest->plan->pool, true);
	pass->first_z = pass->end_z = number(nest->plan->pool, 0);
	each_action (action, nest->arena, pass->done)
		if ((*action)->kind == STMT_LOAD && !measure_reach(nest, pass, *action))
			return false;
	if (!check_scalars(nest, pass))
		return false;
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		if (state_of(nest->sweep).count && !bound_points(nest, pass, axis))
			return false;
		keep_to_block(nest, pass, axis);
	}
	return true;
}

static void name_edges(struct wafer_nest *nest)
{
	static const char *const lows[] = { "x_low", "y_low", "chunk_low" };
	static const char *const highs[] = { "x_high", "y_high", "chunk_high" };
	struct pool *pool = nest->plan->pool;

	for (int d = 0; d < MAX_RANK; d++) {
		nest->tile_low[d] = new_temp(pool, index_type, "tile_low", 0);
		nest->tile_high[d] = new_temp(pool, index_type, "tile_high", 0);
	}
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++) {
		nest->low[axis] = new_temp(pool, index_type, lows[axis], 1);
		nest->high[axis] = new_temp(pool, index_type, highs[axis], 1);
	}
}

bool map_to_wafer(struct wafer_nest *nest, int orientation)
{
	nest->fits = nest->ordered = truth(nest->plan->pool, true);
	name_edges(nest);
	if (!seat_fields(nest, orientation))
		return false;

	action_list body = list_actions(nest);

	if (!check_values(nest, body) || !find_passes(nest, body))
		return false;
	each (pass, nest->passes)
		if (!fill_pass(nest, *pass, body))
			return false;
	if (!check_dependences(nest))
		return false;
	each (pass, nest->passes) {
		if (!plan_prefetches(nest, *pass))
			return false;
		sink_column_loops(nest->arena, *pass);
		split_pass(nest, *pass);
	}
	return true;
}

void finish_passes(struct wafer_nest *nest)
{
	each (pass, nest->passes)
		cut_pass_into_strips(nest, *pass);
	check_narrow_indices(nest);
	gather_scalars(nest);
}
