/* Fills the profile of STENCIL_REPORT=2 as kernels run. */
#include "base/settings.h"
#include "cpu.h"
#include "schedule/group.h"

static int64_t lanes_of(const struct stage *stage, stencil_kernel *kernel)
{
	const struct stencil_nest *nest = stage->nest;
	int bytes = stage->region->wide_baseline ? 32 : 16;

	for (int isa = STENCIL_AVX2; isa < STENCIL_ISAS; isa++)
		if (kernel == nest->kernel[isa])
			bytes = stencil_vector_bytes(isa);
	return nest->lane_bytes && nest->has_vector_core ? bytes / nest->lane_bytes : 1;
}

void time_kernel(const struct cpu *cpu, const struct stage *stage, const struct stencil_tile *block,
		 stencil_word *state, void *scratch)
{
	struct tally *tally = tally_of(cpu->record, source_of(stage));
	int64_t at_start = ++cpu->record->running, started = now();
	stencil_kernel *kernel = run_best_kernel(stage, block, state, scratch);
	int64_t elapsed = now() - started, at_end = cpu->record->running--;

	tally->nanoseconds += 2 * elapsed / (at_start + at_end);
	raise_to(&tally->lanes, lanes_of(stage, kernel));
	tally->is_fused = (uintptr_t)source_of(stage) - (uintptr_t)stage->region->nests >=
			  (size_t)stage->region->nest_count * sizeof *stage->nest;
}

void count_endings(const struct cpu *cpu, struct batch rest)
{
	struct planner planner = planner_for(cpu);

	while (rest.first < rest.end) {
		const struct stage *end = choose_group(rest, &planner).batch.end;
		struct cause cause = cpu->cause;

		if (end < rest.end)
			cause = (struct cause){ "not sharing tiles with the nest", source_of(end) };
		for (; rest.first < end; rest.first++)
			count_ending(tally_of(cpu->record, source_of(rest.first)), cause);
	}
}
