/* Runs batches on this process's cores. */
#ifndef STENCIL_CPU_H
#define STENCIL_CPU_H

#include "base/profile.h"
#include "base/settings.h"
#include "base/signals.h"
#include "chart.h"
#include "crew.h"
#include "kernels.h"
#include "schedule/schedule.h"

enum { CACHED_SCHEDULES = 32 };

/* One calling thread's. All zeros is an empty one. */
struct cpu {
	struct crew crew;
	/* Held from when the grids leave the program's order, until the caller releases them. */
	struct signal_hold signals;
	/* Of the region that is charged. */
	struct stencil_record *record;
	/* For the profile: why the queue would run now. */
	struct cause cause;
	/* Some batch of this region has. */
	bool has_used_threads;
	/* SCRATCH_BYTES for each member of the crew. */
	char *scratch;
	int64_t scratch_bytes, scratch_capacity;
	/* For the schedule that is running: its progress and its tiles' accumulators. */
	char *ledger;
	int64_t ledger_capacity;
	/* Its threads' tapes. */
	char *tapes;
	int64_t tapes_capacity;
	/* The latest first; and the signature being looked for. */
	struct cached_schedule *schedules[CACHED_SCHEDULES];
	int64_t *signature, signature_capacity;
	struct trials trials;
};

/* cpu.c */
void open_cpu(struct cpu *cpu, const struct stencil_region *region);
void free_cpu(struct cpu *cpu);
bool reserve_scratch(struct cpu *cpu, int64_t bytes);
struct planner planner_for(const struct cpu *cpu);
/* Each stage's accumulators end in its arguments. */
void run_batch(struct cpu *cpu, struct batch batch);
/* On the calling thread, with no plan. STAGE may have no points. */
void run_at_once(struct cpu *cpu, const struct stage *stage);
/* For a stage whose like will not come again, so that its schedule is not kept. */
void run_once(struct cpu *cpu, const struct stage *stage);

static inline char *scratch_of(const struct cpu *cpu, int member)
{
	return cpu->scratch_bytes ? cpu->scratch + member * cpu->scratch_bytes : NULL;
}

static inline void blame(struct cpu *cpu, const char *text, const struct stencil_nest *nest)
{
	cpu->cause = (struct cause){ text, nest };
}

/* tallies.c */
void time_kernel(const struct cpu *cpu, const struct stage *stage, const struct stencil_tile *block,
		 stencil_word *state, void *scratch);
void count_endings(const struct cpu *cpu, struct batch rest);

static inline void call_kernel(const struct cpu *cpu, const struct stage *stage,
			       const struct stencil_tile *block, stencil_word *state, void *scratch)
{
	if (settings.profiles)
		time_kernel(cpu, stage, block, state, scratch);
	else
		run_best_kernel(stage, block, state, scratch);
}

/* execute.c: returns the threads that ran; or zero, with nothing done, if there is no memory. */
int execute_schedule(struct cpu *cpu, const struct schedule *schedule, const struct stage *stages);

/* schedules.c: BATCH's entry in the cache, planned if need be; or null if there is no memory. */
struct race *find_schedule(struct cpu *cpu, struct batch batch, const struct planner *planner);
void forget_schedules(struct cpu *cpu);

#endif
