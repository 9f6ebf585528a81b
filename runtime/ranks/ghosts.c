/* The geometry of ghosts: which ones a nest reads, and which rank has each. */
#include "halo.h"

#define NONE (INT64_MIN / 2)

int direction_count(const struct stencil_group *group)
{
	int count = 1;

	for (int d = 0; d < group->axes; d++)
		count *= SIDES;
	return count;
}

static enum side side_of(int direction, int d)
{
	while (d--)
		direction /= SIDES;
	return (enum side)(direction % SIDES);
}

bool has_neighbour(const struct stencil_group *group, int d, enum side side)
{
	return side != LEVEL &&
	       (group->periodic[d] || group->at[d] != (side == BELOW ? 0 : group->ranks[d] - 1));
}

/* The indices below the block. A pointer may stand some rows into its array. */
static int64_t layers_of(const struct halo *halo, const struct stencil_view *view, int d)
{
	return max(halo->owned.low[d] + (d || view->stride[0] <= 0 ? 0
								   : max(view->base - view->root,
									 0) / view->stride[0]),
		   0);
}

static void add_reach(const struct halo *halo, struct ghosts *ghosts, const struct stencil_box *box,
		      int64_t rank, int direction)
{
	const struct stencil_group *group = halo->exchange.group;
	int64_t depth[RANK];
	bool is_remote = false;

	for (int d = 0; d < group->axes; d++) {
		enum side side = side_of(direction, d);

		depth[d] = side == BELOW   ? halo->owned.low[d] - box->low[d]
			   : side == ABOVE ? box->high[d] - halo->owned.high[d]
					   : min(box->high[d], halo->owned.high[d]) -
						     max(box->low[d], halo->owned.low[d]);
		if (depth[d] <= 0)
			return;
		is_remote |= has_neighbour(group, d, side);
	}
	ghosts->is_read[direction] |= is_remote;
	for (int d = 0; d < rank && is_remote; d++) {
		int64_t *extent = ghosts->extent[d];

		if (d >= group->axes) {
			extent[BELOW] = max(extent[BELOW], -box->low[d]);
			extent[ABOVE] = max(extent[ABOVE], box->high[d]);
		} else if (side_of(direction, d) != LEVEL) {
			extent[side_of(direction, d)] =
				max(extent[side_of(direction, d)], depth[d]);
		}
	}
}

static _Noreturn void too_thin(const struct halo *halo, const char *name, int d, int64_t depth,
			       int64_t layers)
{
	quit("%s:%lld: the ghosts of '%s' are too thin: along axis %d a loop reads %lld beyond the cells that the "
	     "region writes, but the indices below those leave room for %lld",
	     halo->region->file, (long long)halo->region->line, name, d, (long long)depth,
	     (long long)layers);
}

/* A region that also writes its ghosts seems to have none, and would get no exchange at all. */
static void check_room(const struct halo *halo, const struct task *survey,
		       const struct stencil_reach *load)
{
	const struct stencil_field *fields = survey->stage->nest->fields;
	const struct stencil_group *group = halo->exchange.group;
	struct stencil_box written = { 0 };

	each_reach (reach, survey)
		if (reach->flags & STENCIL_STORES && fields[reach->field].flags & STENCIL_HALO)
			written = hull_of(&written, &reach->box, group->axes);
	for (int d = 0; d < group->axes && !is_empty(&written, group->axes); d++) {
		int64_t beyond =
			max(written.low[d] - load->box.low[d], load->box.high[d] - written.high[d]);

		if (beyond > 0 && has_neighbour(group, d, BELOW) &&
		    !layers_of(halo, &survey->views[load->field], d) &&
		    load->box.high[d] <= halo->owned.high[d] && written.low[d] > 0)
			too_thin(halo, fields[load->field].name, d, beyond, 0);
	}
}

struct ghosts ghosts_read(const struct halo *halo, const struct task *survey, int64_t number)
{
	const struct stencil_field *field = &survey->stage->nest->fields[number];
	const struct stencil_group *group = halo->exchange.group;
	struct ghosts ghosts = { .element_bytes = field->element_bytes };

	if (field->rank < group->axes)
		quit("%s:%lld: the communicator has %d dimensions, but the loop at line %lld uses '%s' with only %lld",
		     halo->region->file, (long long)halo->region->line, group->axes,
		     (long long)survey->stage->nest->line, field->name, (long long)field->rank);
	for (int d = group->axes; d < field->rank; d++)
		ghosts.extent[d][BELOW] = ghosts.extent[d][ABOVE] = NONE;
	each_reach (reach, survey) {
		if (reach->field != number || reach->flags & STENCIL_STORES ||
		    is_empty(&reach->box, field->rank))
			continue;
		check_room(halo, survey, reach);
		for (int direction = 0; direction < direction_count(group); direction++)
			add_reach(halo, &ghosts, &reach->box, field->rank, direction);
	}
	return ghosts;
}

bool includes(const struct stencil_group *group, const struct ghosts *outer,
	      const struct ghosts *inner, int direction)
{
	bool holds = outer->is_read[direction] && outer->element_bytes >= inner->element_bytes;

	for (int d = 0; d < RANK; d++)
		for (enum side side = BELOW; side <= ABOVE; side++)
			if (d >= group->axes || side_of(direction, d) == side)
				holds &= outer->extent[d][side] >= inner->extent[d][side];
	return holds;
}

/* Cells on their way for DIRECTION, which cross to another rank along the axes in CROSSINGS. Along
   the others they lie beyond the domain's edge, where the neighbour's ghosts hold the boundary's
   values.  */
struct route {
	const struct ghosts *ghosts;
	int direction;
	unsigned crossings;
	enum way way;
};

static enum side toward_of(const struct route *route, int d)
{
	enum side side = side_of(route->direction, d);

	return route->crossings >> d & 1 && route->way == SENDS ? !side : side;
}

static bool takes_part(const struct stencil_group *group, const struct route *route)
{
	for (int d = 0; d < group->axes; d++) {
		bool crosses = route->crossings >> d & 1;

		if (side_of(route->direction, d) == LEVEL
			    ? crosses
			    : crosses != has_neighbour(group, d, toward_of(route, d)))
			return false;
	}
	return true;
}

static void follow_axis(const struct halo *halo, const struct route *route, int d,
			struct move *move)
{
	const struct stencil_group *group = halo->exchange.group;
	enum side side = side_of(route->direction, d), toward = toward_of(route, d);
	bool crosses = route->crossings >> d & 1;

	move->peer = move->peer * group->ranks[d] + (group->at[d] + group->ranks[d] +
						     (!crosses		? 0
						      : toward == BELOW ? -1
									: 1)) %
							    group->ranks[d];
	if (side == LEVEL)
		return;

	int64_t depth = route->ghosts->extent[d][side];
	int64_t edge = toward == BELOW ? halo->owned.low[d] : halo->owned.high[d];

	depth = crosses ? depth : min(depth, layers_of(halo, &move->buffer.view, d));
	move->box.low[d] = side == BELOW ? edge - depth : edge;
	move->box.high[d] = move->box.low[d] + depth;
}

static void check_move(const struct halo *halo, const struct route *route, const struct move *move)
{
	for (int d = 0; d < halo->exchange.group->axes; d++) {
		int64_t depth = move->box.high[d] - move->box.low[d],
			block = max(halo->owned.high[d] - halo->owned.low[d], 0);

		if (!(route->crossings >> d & 1))
			continue;
		if (route->way == RECEIVES && depth > layers_of(halo, &move->buffer.view, d))
			too_thin(halo, move->buffer.name, d, depth,
				 layers_of(halo, &move->buffer.view, d));
		if (route->way == SENDS && depth > block)
			quit("%s:%lld: rank %d's block is too thin: along axis %d it owns %lld, but its neighbour reads %lld of '%s'",
			     halo->region->file, (long long)halo->region->line,
			     halo->exchange.group->rank, d, (long long)block, (long long)depth,
			     move->buffer.name);
	}
}

/* Member by member, since clearing and copying a whole move shows on small blocks. */
static struct move *new_move(struct halo *halo, const struct buffer *buffer, enum way way)
{
	if (halo->move_count == halo->move_capacity) {
		halo->move_capacity = 2 * halo->move_count + 8;
		halo->moves = reallocate(halo->moves, halo->move_capacity, sizeof *halo->moves);
		halo->awaited =
			reallocate(halo->awaited, halo->move_capacity, sizeof(struct move *));
	}

	struct move *move = &halo->moves[halo->move_count++].move;

	move->way = way;
	move->peer = 0;
	move->buffer = *buffer;
	move->home = NULL;
	move->box = halo->owned;
	return move;
}

static void add_route(struct halo *halo, const struct buffer *buffer, const struct route *route)
{
	int axes = halo->exchange.group->axes;

	if (!takes_part(halo->exchange.group, route))
		return;

	struct move *move = new_move(halo, buffer, route->way);

	for (int d = 0; d < axes; d++)
		follow_axis(halo, route, d, move);
	for (int d = axes; d < buffer->rank; d++) {
		move->box.low[d] = -route->ghosts->extent[d][BELOW];
		move->box.high[d] = route->ghosts->extent[d][ABOVE];
	}
	check_move(halo, route, move);
	for (int d = 0; d < axes; d++)
		if (route->crossings >> d & 1)
			halo->depth = max(halo->depth, move->box.high[d] - move->box.low[d]);
}

void add_ghost_moves(struct halo *halo, const struct buffer *buffer, const struct ghosts *ghosts,
		     int direction)
{
	for (unsigned crossings = 1; crossings < 1U << halo->exchange.group->axes; crossings++) {
		add_route(halo, buffer, &(struct route){ ghosts, direction, crossings, RECEIVES });
		add_route(halo, buffer, &(struct route){ ghosts, direction, crossings, SENDS });
	}
}
