/* Routes, switches and queues. A route is followed when it is used, so an unused one may lead
   nowhere. A wavelet leaves its output queue once every router on its way can take it. */
#include "machine.h"

enum { WAVELETS_PER_HOP = 2, SHALLOWEST_QUEUE = 2 };

static const uint32_t input_depths[][QUEUES] = {
	[WSE2] = { 6, 6, 4, 4, 2, 2, 2, 2 }, [WSE3] = { 8, 8, 4, 4, 4, 4, 4, 4 }
};
static const uint32_t output_depths[][QUEUES] = {
	[WSE2] = { 2, 2, 6, 6, 2, 2 }, [WSE3] = { 8, 8, 8, 8, 8, 8, 8, 8 }
};

static const struct {
	const char *name;
	int dx, dy;
	enum direction opposite;
} compass[RAMP] = {
	[WEST] = { "WEST", -1, 0, EAST },
	[EAST] = { "EAST", 1, 0, WEST },
	[SOUTH] = { "SOUTH", 0, 1, NORTH },
	[NORTH] = { "NORTH", 0, -1, SOUTH },
};

static struct route route_at(const struct pe *pe, int color)
{
	return pe->routers[color].positions[pe->routers[color].position];
}

static void connect(struct pe *sender, struct pe *receiver, int color, uint32_t hops)
{
	struct channel *channel = &receiver->channels[color];
	uint32_t depth = SHALLOWEST_QUEUE, size = 1;

	channel->sender = sender;
	APPEND(sender->outlets[color].channels, channel);
	if (channel->ring)
		return;
	for (int queue = 0; queue < QUEUES; queue++)
		if (receiver->program->input_colors[queue] == color)
			depth = input_depths[sender->machine->layout->architecture][queue];
	channel->room = depth + WAVELETS_PER_HOP * hops;
	channel->receiver = receiver;
	while (size < channel->room)
		size *= 2;
	channel->mask = size - 1;
	channel->ring = allocate(size * sizeof *channel->ring);
}

static struct pe *neighbour(const struct pe *pe, int direction)
{
	const struct layout *layout = pe->machine->layout;
	int x = pe->x + compass[direction].dx, y = pe->y + compass[direction].dy;

	if (x < 0 || x >= layout->width || y < 0 || y >= layout->height)
		return NULL;
	return &pe->machine->pes[y * layout->width + x];
}

/* Returns whether the way is open. */
static bool follow_route(struct pe *sender, int color, struct pe *here, uint32_t hops)
{
	const struct where *where = sender->outlets[color].where;
	unsigned to = route_at(here, color).to;

	if (to & 1U << RAMP)
		connect(sender, here, color, hops);
	for (int direction = 0; direction < RAMP; direction++) {
		struct pe *next = neighbour(here, direction);
		enum direction from = compass[direction].opposite;

		if (!(to & 1U << direction))
			continue;
		if (!next)
			fail_on(sender, where, "color %d leaves the rectangle %s of PE (%d,%d)",
				color, compass[direction].name, here->x, here->y);
		if (!ever_receives(&next->routers[color], from))
			fail_on(sender, where, "PE (%d,%d) does not receive color %d from the %s",
				next->x, next->y, color, compass[from].name);
		if (route_at(next, color).from != from) {
			next->kept_out[color] = sender;
			return false;
		}
		if (!follow_route(sender, color, next, hops + 1))
			return false;
	}
	return true;
}

/* How many wavelets the routers can take from the output queue. */
static uint32_t room_ahead(struct pe *pe, int color)
{
	struct outlet *outlet = &pe->outlets[color];
	uint32_t least = UINT32_MAX;

	if (outlet->moves <= pe->machine->switch_moves[color]) {
		outlet->moves = pe->machine->switch_moves[color] + 1;
		outlet->channels.count = 0;
		outlet->is_open =
			route_at(pe, color).from == RAMP && follow_route(pe, color, pe, 0);
	}
	for (size_t i = 0; i < outlet->channels.count; i++) {
		const struct channel *channel = outlet->channels.items[i];

		if (channel->room - channel->count < least)
			least = channel->room - channel->count;
	}
	return outlet->is_open ? least : 0;
}

static void deliver(const struct outlet *outlet, const uint32_t *wavelets, uint32_t count)
{
	for (size_t i = 0; i < outlet->channels.count && count; i++) {
		struct channel *channel = outlet->channels.items[i];
		uint32_t tail = channel->head + channel->count, mask = channel->mask;

		for (uint32_t j = 0; j < count; j++)
			channel->ring[(tail + j) & mask] = wavelets[j];
		channel->count += count;
		wake(channel->receiver);
	}
}

static void advance_switch(struct pe *pe, int color)
{
	struct router *router = &pe->routers[color];
	int next = router->position + 1;

	while (next < SWITCH_POSITIONS && !router->positions[next].to)
		next++;
	if (next < SWITCH_POSITIONS || router->is_ring)
		router->position = next % SWITCH_POSITIONS;
	pe->machine->switch_moves[color]++;
	wake(pe);
	if (pe->kept_out[color])
		wake(pe->kept_out[color]);
}

/* A control wavelet leaves each router by the route that it found there. POPPED commands are gone.
 */
static void pass_control(struct pe *sender, int color, struct pe *here, uint32_t word, int popped)
{
	const struct where *where = sender->outlets[color].where;
	const struct router *router = &here->routers[color];
	unsigned to = route_at(here, color).to;
	uint32_t command = popped < SWITCH_COMMANDS ? word >> command_bits[popped] & 3 : 0;

	if (command > ADVANCE_SWITCH)
		fail_on(sender, where, "the switch command %u is not modelled", command);
	if (to & 1U << RAMP && (popped >= SWITCH_COMMANDS || !(word >> filter_bits[popped] & 1)))
		fail_on(sender, where,
			"a control wavelet reaches PE (%d,%d), and control tasks are not modelled",
			here->x, here->y);
	popped += router->pops == POPS_ALWAYS || (router->pops == POPS_ON_ADVANCE && command);
	for (int direction = 0; direction < RAMP; direction++)
		if (to & 1U << direction)
			pass_control(sender, color, neighbour(here, direction), word, popped);
	if (command)
		advance_switch(here, color);
}

static bool drain(struct pe *pe, int color)
{
	struct outlet *outlet = &pe->outlets[color];
	uint32_t gone = 0;

	for (; gone < outlet->backlog_count && room_ahead(pe, color); gone++)
		if (outlet->backlog[gone].is_control)
			pass_control(pe, color, pe, outlet->backlog[gone].word, 0);
		else
			deliver(outlet, &outlet->backlog[gone].word, 1);
	outlet->backlog_count -= gone;
	memmove(outlet->backlog, outlet->backlog + gone,
		outlet->backlog_count * sizeof *outlet->backlog);
	if (!outlet->backlog_count)
		pe->backlogs &= ~(1U << color);
	return gone;
}

bool drain_output_queues(struct pe *pe)
{
	bool moved = false;

	for (uint32_t rest = pe->backlogs; rest; rest &= rest - 1)
		moved |= drain(pe, __builtin_ctz(rest));
	return moved;
}

void open_output(struct pe *pe, const struct where *where, struct operand *operand)
{
	if (pe->machine->layout->architecture == WSE3)
		operand->color = pe->program->output_colors[operand->queue];

	int color = operand->color, previous = pe->last_output_colors[operand->queue];

	if (color == NONE)
		fail_on(pe, where, "output_queue %d is not initialized", operand->queue);
	if (!ever_receives(&pe->routers[color], RAMP))
		fail_on(pe, where, "color %d has no route from the RAMP", color);
	if (previous != NONE && previous != color && pe->outlets[previous].backlog_count)
		fail_on(pe, where, "output_queue %d still holds wavelets of color %d",
			operand->queue, previous);
	pe->last_output_colors[operand->queue] = color;
	pe->outlets[color].where = where;
}

void open_input(struct pe *pe, const struct where *where, struct operand *operand)
{
	int color = pe->program->input_colors[operand->queue];

	if (color == NONE)
		fail_on(pe, where, "input_queue %d is not initialized", operand->queue);
	if (!ever_sends(&pe->routers[color], RAMP))
		fail_on(pe, where, "color %d has no route to the RAMP", color);

	int task = pe->machine->layout->architecture == WSE3 ? operand->queue : color;

	if (pe->data_tasks & ~pe->blocked_tasks & 1U << task)
		fail_on(pe, where, "race: the data task '%s' also takes the wavelets of color %d",
			pe->program->tasks[task].routine->name, color);
	operand->color = color;
}

static uint32_t room_past_queue(struct pe *pe, const struct operand *operand)
{
	return operand->is_control || pe->outlets[operand->color].backlog_count
		       ? 0
		       : room_ahead(pe, operand->color);
}

uint32_t room_to_send(struct pe *pe, const struct operand *operand)
{
	return output_depths[pe->machine->layout->architecture][operand->queue] -
	       pe->outlets[operand->color].backlog_count + room_past_queue(pe, operand);
}

void send(struct pe *pe, const struct operand *operand, const uint32_t *wavelets, uint32_t count)
{
	struct outlet *outlet = &pe->outlets[operand->color];
	uint32_t room = room_past_queue(pe, operand), passed = count < room ? count : room;

	deliver(outlet, wavelets, passed);
	for (uint32_t i = passed; i < count; i++) {
		outlet->backlog[outlet->backlog_count++] =
			(struct wavelet){ wavelets[i], operand->is_control };
		pe->backlogs |= 1U << operand->color;
	}
	pe->counts.wavelets += count;
}

void receive(struct channel *channel, uint32_t *wavelets, uint32_t count)
{
	uint32_t head = channel->head, mask = channel->mask;

	for (uint32_t i = 0; i < count; i++)
		wavelets[i] = channel->ring[(head + i) & mask];
	channel->head += count;
	channel->count -= count;
	wake(channel->sender);
}
