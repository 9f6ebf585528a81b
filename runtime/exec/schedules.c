/* The cache of schedules. A batch's signature holds all that the planner reads of it. Buffers are
   numbered as the queue met them, so arrays that swap places leave it the same.  */
#include "cpu.h"
#include "base/settings.h"
#include "race.h"

#include <stdlib.h>
#include <string.h>

struct cached_schedule {
	struct race race;
	int64_t words, signature[];
};

static int64_t *put_box(int64_t *at, const struct stencil_box *box, int64_t axes)
{
	for (int d = 0; axes >> d; d++)
		if (has_axis(axes, d)) {
			*at++ = box->low[d];
			*at++ = box->high[d];
		}
	return at;
}

/* Returns its words, or zero. */
static int64_t sign(struct cpu *cpu, struct batch batch, int threads)
{
	int64_t words = 1;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		words += 2 + 4 * RANK + stage->nest->field_count;
	if (!reserve(&cpu->signature, &cpu->signature_capacity, words, sizeof *cpu->signature))
		return 0;

	int64_t *at = cpu->signature;

	*at++ = threads;
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		*at++ = (int64_t)stage->nest;
		*at++ = 2 * (stage->step - batch.first->step) + stage->whole;
		at = put_box(at, &stage->box, (INT64_C(1) << rank_of(stage)) - 1);
		at = put_box(at, &stage->unwrapped, stage->nest->seam_axes);
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			memcpy(at++, &stage->uses[i], sizeof *at);
	}
	return at - cpu->signature;
}

static void free_entry(struct cached_schedule *entry)
{
	if (entry)
		free_race(&entry->race);
	free(entry);
}

static struct cached_schedule *new_entry(const struct cpu *cpu, int64_t words, struct batch batch,
					 const struct planner *planner)
{
	size_t bytes = (size_t)words * sizeof *cpu->signature;
	struct cached_schedule *entry = malloc(sizeof *entry + bytes);

	if (!entry || !open_race(&entry->race, batch, planner)) {
		free(entry);
		return NULL;
	}
	if (settings.prints_schedules) {
		fprintf(stderr, "stencil: %s:%lld: a new schedule\n", cpu->record->file,
			(long long)cpu->record->line);
		print_schedule(stderr, &entry->race.champion.schedule, batch.first);
	}
	entry->words = words;
	memcpy(entry->signature, cpu->signature, bytes);
	return entry;
}

static bool matches(const struct cached_schedule *entry, const struct cpu *cpu, int64_t words)
{
	return entry && entry->words == words &&
	       !memcmp(entry->signature, cpu->signature, (size_t)words * sizeof *cpu->signature);
}

struct race *find_schedule(struct cpu *cpu, struct batch batch, const struct planner *planner)
{
	int64_t words = sign(cpu, batch, planner->threads);
	size_t place = 0;

	if (!words)
		return NULL;
	while (place + 1 < CACHED_SCHEDULES && !matches(cpu->schedules[place], cpu, words))
		place++;

	struct cached_schedule *entry = cpu->schedules[place];

	if (!matches(entry, cpu, words)) {
		if (!(entry = new_entry(cpu, words, batch, planner)))
			return NULL;
		free_entry(cpu->schedules[place]);
	}
	memmove(cpu->schedules + 1, cpu->schedules, place * sizeof(struct cached_schedule *));
	cpu->schedules[0] = entry;
	return &entry->race;
}

void forget_schedules(struct cpu *cpu)
{
	for (int i = 0; i < CACHED_SCHEDULES; i++) {
		free_entry(cpu->schedules[i]);
		cpu->schedules[i] = NULL;
	}
}
