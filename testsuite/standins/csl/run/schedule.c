/* Who moves next. The even schedule gives the PEs turns in order. A random one also parks PEs and
   holds transfers back, mostly until nothing else can move, so that the others get as far ahead as
   the program lets them. */
#include "machine.h"

void start_schedule(struct machine *machine, uint64_t seed)
{
	machine->random_state = seed * 0x9e3779b97f4a7c15U;
	machine->runnable = allocate(machine->pe_count * sizeof *machine->runnable);
	for (size_t i = 0; i < machine->pe_count; i++)
		wake(&machine->pes[i]);
}

/* A xorshift generator, whose state stays zero if it starts so. */
uint32_t choose(struct machine *machine, uint32_t limit)
{
	uint64_t state = machine->random_state;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	machine->random_state = state;
	return (state >> 32) * limit >> 32;
}

bool one_time_in(struct machine *machine, uint32_t times)
{
	return machine->random_state && !choose(machine, times);
}

static struct pe **runnable_at(const struct machine *machine, size_t position)
{
	size_t index = machine->first_runnable + position;

	return &machine->runnable[index < machine->pe_count ? index : index - machine->pe_count];
}

void wake(struct pe *pe)
{
	if (pe->is_runnable || pe->is_asleep)
		return;
	pe->is_runnable = true;
	*runnable_at(pe->machine, pe->machine->runnable_count++) = pe;
}

static struct pe *take_runnable(struct machine *machine)
{
	struct pe **chosen = runnable_at(machine, choose(machine, machine->runnable_count));
	struct pe *pe = *chosen;

	*chosen = *runnable_at(machine, 0);
	machine->first_runnable = runnable_at(machine, 1) - machine->runnable;
	machine->runnable_count--;
	pe->is_runnable = false;
	return pe;
}

static void park(struct pe *pe)
{
	if (!pe->is_parked)
		APPEND(pe->machine->parked, pe);
	pe->is_parked = true;
}

/* Wakes one parked PE, and lets one of its held transfers go. */
static void unpark(struct machine *machine)
{
	struct pe **chosen = &machine->parked.items[choose(machine, machine->parked.count)];
	struct pe *pe = *chosen;
	size_t first = choose(machine, COUNT(pe->transfers));

	*chosen = machine->parked.items[--machine->parked.count];
	for (size_t i = 0; i < COUNT(pe->transfers); i++) {
		struct transfer *transfer = &pe->transfers[(first + i) % COUNT(pe->transfers)];

		if (transfer->is_held) {
			transfer->is_held = false;
			break;
		}
	}
	pe->is_parked = pe->is_asleep = false;
	wake(pe);
}

static bool advance_transfers(struct pe *pe)
{
	bool moved = false;

	for (uint32_t rest = pe->busy_transfers; rest; rest &= rest - 1) {
		int slot = __builtin_ctz(rest);

		if (pe->transfers[slot].is_held)
			park(pe);
		else
			moved |= advance_transfer(pe, slot);
	}
	return moved;
}

static bool run_processor(struct pe *pe)
{
	if (pe->transfers[SYNCHRONOUS].operation || (!pe->stack.count && !begin_task(pe)))
		return false;
	execute(pe);
	if (one_time_in(pe->machine, 8)) {
		pe->is_asleep = true;
		park(pe);
	}
	return true;
}

bool take_turn(struct machine *machine)
{
	if (machine->parked.count && (!machine->runnable_count || one_time_in(machine, 64)))
		unpark(machine);
	if (!machine->runnable_count)
		return false;

	struct pe *pe = take_runnable(machine);
	bool moved = drain_output_queues(pe);

	moved |= advance_transfers(pe);
	if ((moved && one_time_in(machine, 2)) || run_processor(pe) || moved)
		wake(pe);
	return true;
}
