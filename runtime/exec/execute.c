/* Runs a schedule, and decides nothing. Each thread takes its own tiles in order, each once its
   predecessors are done. One that has waited a little takes any other thread's next tile that is
   ready, so a thread that is late, descheduled or absent holds up no work but the tile that it has
   begun. The earliest tile not yet taken is always some thread's next, so there is no deadlock.  */
#include "cpu.h"
#include "event.h"

#include <errno.h>
#include <string.h>

/* Polls before a thread looks at the others' tiles. */
enum { PATIENCE = 100 };
enum { ALL_TAKEN = -1, NONE_READY = -2 };

/* A thread's next tile, or ALL_TAKEN. */
struct cursor {
	_Alignas(CACHE_LINE) atomic_int tile;
	/* The places on its tape. */
	int64_t taped;
};

struct run {
	const struct cpu *cpu;
	const struct schedule *schedule;
	const struct stage *stages;
	struct cursor *cursors;
	stencil_word *states;
	/* By tile. */
	atomic_bool *done;
	struct event progress;
};

struct visit {
	const struct run *run;
	stencil_word *states;
	void *scratch;
	struct stencil_tape *tape;
};

static void run_kernel(void *context, int64_t number, const struct stencil_tile *block)
{
	const struct visit *visit = context;
	const struct stage *stage = &visit->run->stages[number];

	call_kernel(visit->run->cpu, stage, block,
		    visit->states + visit->run->schedule->placements[number].state, visit->scratch);
}

static void write_tape(void *context, int64_t number, const struct stencil_tile *block)
{
	const struct visit *visit = context;
	const struct stage *stage = &visit->run->stages[number];
	struct stencil_tile taped = *block;
	stencil_word unused[stage->nest->state_words];

	taped.tape = visit->tape;
	call_kernel(visit->run->cpu, stage, &taped, memcpy(unused, stage->args, sizeof unused),
		    visit->scratch);
}

static void run_with_tape(struct visit visit, const struct tile *tile)
{
	const struct run *run = visit.run;
	const struct band *band = &run->schedule->bands[tile->band];
	int64_t *taped = &run->cursors[tile->owner].taped;
	char *tapes = run->cpu->tapes + -(uintptr_t)run->cpu->tapes % CACHE_LINE;
	struct stencil_tape tape = { tapes + tile->owner * run->schedule->tape_bytes,
				     tape_capacity(band, run->stages), tile->plays ? *taped : 0 };

	visit.tape = &tape;
	if (tile->plays) {
		play_tape(&run->stages[band->first], &tape, visit.states);
		return;
	}
	walk_tile(run->schedule, run->stages, tile, write_tape, &visit);
	*taped = tape.length;
	if (!tile->slab)
		return;

	/* The sweep may have pushed the tape out of the cache. While the slab before is still to be
	   played, it comes back at no cost to that chain.  */
	const atomic_bool *is_turn = &run->done[tile - run->schedule->tiles - 1];
	int64_t bytes = tape.capacity * run->stages[band->first].nest->tape_bytes;

	for (int64_t at = 0; at < bytes && !*is_turn; at += CACHE_LINE)
		__builtin_prefetch(tape.memory + at, 0, 2);
}

static void run_tile(const struct run *run, const struct tile *tile, int member)
{
	struct visit visit = { run, run->states + tile->state, scratch_of(run->cpu, member), NULL };

	if (run->schedule->bands[tile->band].tiling.has_tapes) {
		run_with_tape(visit, tile);
		return;
	}
	walk_tile(run->schedule, run->stages, tile, run_kernel, &visit);
	if (run->schedule->bands[tile->band].tiling.streams)
		atomic_thread_fence(memory_order_seq_cst);
}

/* OWNER's next tile, if it may run now. */
static int ready_tile(const struct run *run, int owner)
{
	int number = run->cursors[owner].tile;

	if (number == ALL_TAKEN)
		return ALL_TAKEN;

	const struct tile *tile = &run->schedule->tiles[number];

	for (int32_t i = 0; i < tile->predecessor_count; i++)
		if (!run->done[run->schedule->predecessors[tile->first_predecessor + i]])
			return NONE_READY;
	return number;
}

/* Whether the owner of the ready tile NUMBER leaves it to another thread. Its tape is in its own
   cache, so it gets a moment to come.  */
static bool is_left(const struct run *run, int number)
{
	const struct tile *tile = &run->schedule->tiles[number];

	for (int i = 0; tile->plays && i < PATIENCE; i++) {
		if (run->cursors[tile->owner].tile != number)
			return false;
		relax();
	}
	return true;
}

/* A tile of one of the OWNERS from MEMBER on. ALL_TAKEN holds only for those. */
static int take_tile(const struct run *run, int member, int owners)
{
	int outcome = ALL_TAKEN;

	for (int i = 0; i < owners; i++) {
		int owner = (member + i) % run->schedule->threads, number = ready_tile(run, owner);

		if (number == NONE_READY)
			outcome = NONE_READY;
		if (number < 0)
			continue;
		/* What made that one ready may have made our own so. */
		if ((owner == member || (is_left(run, number) && ready_tile(run, member) < 0)) &&
		    atomic_compare_exchange_strong(&run->cursors[owner].tile, &number,
						   run->schedule->tiles[number].next))
			return number;
		i = -1;
	}
	return outcome;
}

static int await_tile(struct run *run, int member)
{
	struct waiter waiter = begin_wait(&run->progress, may_spin(run->schedule->threads));
	int error = errno, number;

	waiter.followers = run->schedule->tape_bytes ? run->schedule->threads - 1 : 0;
	while ((number = take_tile(run, member, 1)) < 0 &&
	       ((number == NONE_READY && waiter.polls < PATIENCE) ||
		(number = take_tile(run, member, run->schedule->threads)) == NONE_READY))
		wait_more(&waiter);
	end_wait(&waiter);
	errno = error;
	return number;
}

static void run_tiles(void *job, int member)
{
	struct run *run = job;

	for (int number; (number = await_tile(run, member)) != ALL_TAKEN;) {
		run_tile(run, &run->schedule->tiles[number], member);
		run->done[number] = true;
		announce(&run->progress);
	}
}

/* The first tile of a stage's band starts from its first values, and the others from the neutral
   ones. They are merged in order, so the result does not depend on who ran what.  */
static void visit_states(const struct run *run, const struct band *band, bool merges)
{
	for (int64_t i = band->first; i < band->end; i++) {
		const struct stage *stage = &run->stages[i];
		int64_t words = stage->nest->state_words;
		int64_t end = band->tiling.slab ? band->first_tile + 1 : band->end_tile;

		for (int64_t number = band->first_tile; number < end && words; number++) {
			stencil_word *state = run->states + run->schedule->tiles[number].state +
					      run->schedule->placements[i].state;
			bool is_first = number == band->first_tile;

			if (!merges)
				memcpy(state, stage->args + (is_first ? 0 : words),
				       (size_t)words * sizeof *state);
			else if (is_first)
				memcpy(stage->args, state, (size_t)words * sizeof *state);
			else
				stage->nest->merge(stage->args, state);
		}
	}
}

static bool lay_out(struct run *run, struct cpu *cpu)
{
	const struct schedule *schedule = run->schedule;

	if (!reserve(&cpu->ledger, &cpu->ledger_capacity,
		     (schedule->threads + 1) * (int64_t)sizeof *run->cursors +
			     schedule->state_words * (int64_t)sizeof *run->states +
			     schedule->tile_count * (int64_t)sizeof *run->done,
		     1) ||
	    (schedule->tape_bytes &&
	     !reserve(&cpu->tapes, &cpu->tapes_capacity,
		      schedule->threads * schedule->tape_bytes + CACHE_LINE, 1)))
		return false;
	run->cursors = (struct cursor *)(cpu->ledger + -(uintptr_t)cpu->ledger % CACHE_LINE);
	run->states = (stencil_word *)(run->cursors + schedule->threads);
	run->done = (atomic_bool *)(run->states + schedule->state_words);
	for (int i = 0; i < schedule->threads; i++)
		atomic_init(&run->cursors[i].tile, schedule->first_tiles[i]);
	for (int64_t i = 0; i < schedule->tile_count; i++)
		atomic_init(&run->done[i], false);
	return true;
}

int execute_schedule(struct cpu *cpu, const struct schedule *schedule, const struct stage *stages)
{
	struct run run = { .cpu = cpu, .schedule = schedule, .stages = stages };

	if (!lay_out(&run, cpu))
		return 0;
	for (int64_t i = 0; i < schedule->band_count && schedule->state_words; i++)
		visit_states(&run, &schedule->bands[i], false);

	int threads = run_with_crew(&cpu->crew, schedule->threads, run_tiles, &run);

	for (int64_t i = 0; i < schedule->band_count && schedule->state_words; i++)
		visit_states(&run, &schedule->bands[i], true);
	return threads;
}
