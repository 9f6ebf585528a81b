/* Routes and queues. A route is followed when it is first used, so an unused one may lead nowhere.
 */
#include "machine.h"

enum { WAVELETS_PER_HOP = 2, DEEPEST_QUEUE = 8, SHALLOWEST_QUEUE = 2 };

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

static void connect(struct pe *sender, struct pe *receiver, int color, uint32_t hops)
{
	struct channel *channel = &receiver->channels[color];
	uint32_t depth = SHALLOWEST_QUEUE, size = 1;

	for (int queue = 0; queue < QUEUES; queue++)
		if (receiver->program->input_colors[queue] == color)
			depth = input_depths[sender->machine->layout->architecture][queue];
	*channel = (struct channel){ .room = depth + WAVELETS_PER_HOP * hops,
				     .sender = sender,
				     .receiver = receiver };
	while (size < channel->room + DEEPEST_QUEUE)
		size *= 2;
	channel->mask = size - 1;
	channel->ring = allocate(size * sizeof *channel->ring);
	APPEND(sender->outlets[color].channels, channel);
}

static void follow_route(struct pe *sender, const struct where *where, int color, struct pe *here,
			 uint32_t hops)
{
	const struct layout *layout = sender->machine->layout;
	unsigned to = here->routes[color].to;

	if (to & 1U << RAMP)
		connect(sender, here, color, hops);
	for (int direction = 0; direction < RAMP; direction++) {
		int x = here->x + compass[direction].dx, y = here->y + compass[direction].dy;
		enum direction from = compass[direction].opposite;

		if (!(to & 1U << direction))
			continue;
		if (x < 0 || x >= layout->width || y < 0 || y >= layout->height)
			fail_on(sender, where, "color %d leaves the rectangle %s of PE (%d,%d)",
				color, compass[direction].name, here->x, here->y);

		struct pe *next = &sender->machine->pes[y * layout->width + x];

		if (!next->routes[color].to || next->routes[color].from != from)
			fail_on(sender, where, "PE (%d,%d) does not receive color %d from the %s",
				x, y, color, compass[from].name);
		follow_route(sender, where, color, next, hops + 1);
	}
}

static bool lingers_in_output_queue(const struct outlet *outlet)
{
	for (size_t i = 0; i < outlet->channels.count; i++)
		if (outlet->channels.items[i]->count > outlet->channels.items[i]->room)
			return true;
	return false;
}

void open_output(struct pe *pe, const struct where *where, struct operand *operand)
{
	if (pe->machine->layout->architecture == WSE3)
		operand->color = pe->program->output_colors[operand->queue];

	int color = operand->color, previous = pe->last_output_colors[operand->queue];

	if (color == NONE)
		fail_on(pe, where, "output_queue %d is not initialized", operand->queue);
	if (!pe->routes[color].to || pe->routes[color].from != RAMP)
		fail_on(pe, where, "color %d has no route from the RAMP", color);
	if (previous != NONE && previous != color &&
	    lingers_in_output_queue(&pe->outlets[previous]))
		fail_on(pe, where, "output_queue %d still holds wavelets of color %d",
			operand->queue, previous);
	pe->last_output_colors[operand->queue] = color;
	if (!pe->outlets[color].channels.count)
		follow_route(pe, where, color, pe, 0);
}

void open_input(struct pe *pe, const struct where *where, struct operand *operand)
{
	int color = pe->program->input_colors[operand->queue];

	if (color == NONE)
		fail_on(pe, where, "input_queue %d is not initialized", operand->queue);
	if (!(pe->routes[color].to & 1U << RAMP))
		fail_on(pe, where, "color %d has no route to the RAMP", color);

	int task = pe->machine->layout->architecture == WSE3 ? operand->queue : color;

	if (pe->data_tasks & ~pe->blocked_tasks & 1U << task)
		fail_on(pe, where, "race: the data task '%s' also takes the wavelets of color %d",
			pe->program->tasks[task].routine->name, color);
	operand->color = color;
}

uint32_t room_to_send(const struct pe *pe, const struct operand *operand)
{
	const struct outlet *outlet = &pe->outlets[operand->color];
	uint32_t depth = output_depths[pe->machine->layout->architecture][operand->queue];
	uint32_t least = UINT32_MAX;

	for (size_t i = 0; i < outlet->channels.count; i++) {
		const struct channel *channel = outlet->channels.items[i];
		uint32_t capacity = channel->room + depth;
		uint32_t room = capacity > channel->count ? capacity - channel->count : 0;

		least = room < least ? room : least;
	}
	return least;
}

void send(struct pe *pe, int color, const uint32_t *wavelets, uint32_t count)
{
	const struct outlet *outlet = &pe->outlets[color];

	for (size_t i = 0; i < outlet->channels.count; i++) {
		struct channel *channel = outlet->channels.items[i];
		uint32_t tail = channel->head + channel->count, mask = channel->mask;

		for (uint32_t j = 0; j < count; j++)
			channel->ring[(tail + j) & mask] = wavelets[j];
		channel->count += count;
		wake(channel->receiver);
	}
	pe->machine->wavelets += count;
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
