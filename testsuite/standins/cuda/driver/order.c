/* An order starts anywhere and takes a stride that is coprime to the count. */
#include "driver.h"

/* SplitMix64. */
static uint64_t random_bits(void)
{
	static uint64_t draws;
	uint64_t bits = (standin_settings.seed << 32) + ++draws * 0x9e3779b97f4a7c15U;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
	return bits ^ bits >> 31;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

struct order shuffled_order(uint64_t count)
{
	struct order order = { count, random_bits() % count, 0 };

	while (common_divisor(count, order.stride) != 1)
		order.stride = random_bits() % count;
	order.at = random_bits() % count;
	return order;
}

uint64_t next_in_order(struct order *order)
{
	order->at += order->stride;
	if (order->at >= order->count)
		order->at -= order->count;
	return order->at;
}
