#include "frame.h"
#include "coherence/resident.h"
#include "ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

static void free_frame(struct stencil_frame *frame)
{
	if (!frame)
		return;
	omp_destroy_nest_lock(&frame->team.lock);
	free_halo(frame->halo);
	free(frame->tolls.accounts);
	free(frame);
}

void stencil_register(struct stencil_region *region)
{
	open_record(region);
	note_rounding(region);
}

void stencil_unregister(struct stencil_region *region)
{
	note_unload();
	if (!region->record)
		return;
	close_record(region);
	free_frame(atomic_exchange(&region->record->spare, NULL));
}

static void count_no_memory(const struct stencil_region *region)
{
	count_fallback(region->record, "there is no memory for the queue", NULL);
}

struct stencil_frame *take_frame(struct stencil_region *region)
{
	struct stencil_record *record = region->record;

	check_demanded_device();
	/* A `halo` region needs its exchanges all the same. */
	if (record->disabled && region->ranks != STENCIL_HALOS) {
		count_fallback(record, record->disabled, NULL);
		return NULL;
	}

	struct stencil_frame *frame = atomic_exchange(&record->spare, NULL);

	if (frame)
		return frame;
	if (!(frame = calloc(1, sizeof *frame))) {
		count_no_memory(region);
		return NULL;
	}
	omp_init_nest_lock(&frame->team.lock);
	frame->region = region;
	frame->pace = first_pace(region);
	return frame;
}

static void keep_frame(struct stencil_frame *frame)
{
	free_frame(atomic_exchange(&frame->region->record->spare, frame));
}

bool open_frame(struct stencil_frame *frame)
{
	if (!(frame->queue = borrow_queue(frame->region))) {
		count_no_memory(frame->region);
		keep_frame(frame);
		return false;
	}
	frame->ran = frame->fell_back = false;
	frame->guest = NULL;
	frame->missed = frame->trusted = NULL;
	frame->started = settings.report ? now() : 0;
	frame->checked_epoch = 0;
	frame->tolls.depth = 0;
	close_leaf(&frame->tolls);
	restart_cadence(&frame->cadence);
	frame->queue->step_first = frame->queue->latest = NULL;
	begin_epoch(frame);
	frame->queue->context.forgone = frame->forgone;
	return true;
}

void begin_epoch(struct stencil_frame *frame)
{
	frame->queue->claims.epoch++;
	frame->queue->claims.has_current_mappings = false;
	frame->queue->cpu.signals.is_current = false;
	frame->queue->context.forgone = 0;
	frame->pace.epoch_work = 0;
	frame->requests.count = 0;
	empty_heap(&frame->heap);
}

/* No fused nest, device's batch or comparison may span an exchange. */
static bool may_queue_exchanges(const struct stencil_region *region)
{
	for (int64_t i = 0; i < region->nest_count; i++)
		if (region->nests[i].fusion[0] || region->nests[i].fusion[1])
			return false;
	return !settings.verify && !region->target;
}

void attach_halo(struct stencil_frame *frame, const stencil_word *args)
{
	const struct stencil_region *region = frame->region;
	struct queue *queue = frame->queue;

	frame->halo =
		open_halo(frame->halo, region, args,
			  (struct halo_queue){ flush_queue, frame, &queue->stage_count,
					       may_queue_exchanges(region)
						       ? queue->stage_limit / region->nest_count - 2
						       : -1 });
	/* Only now is this rank's share of its node known. */
	open_cpu(&queue->cpu, region);
}

void admit_guest(struct stencil_frame *frame, const struct stencil_region *region)
{
	struct cpu *cpu = &frame->queue->cpu;

	frame->guest = region->is_routine ? NULL : region;
	share_pace(&frame->pace, region);
	if (cpu->crew.uses_libgomp || is_shared_frame(frame) || settings.forked ||
	    !(region->record->starts_teams || region->team == STENCIL_INNER_TEAM))
		return;
	/* The program has a team of its own after all, whose threads had better do the work. */
	stencil_flush(frame);
	frame->region->record->starts_teams = true;
	open_cpu(cpu, frame->region);
}

static void note_resident_claims(const struct claims *claims)
{
	for (int64_t i = 0; i < claims->count; i++)
		note_for_watch(&claims->at[i]->buffer);
}

void count_call(const struct stencil_frame *frame, const char *reason, const char *names)
{
	char *name = new_text("%.*s", (int)strcspn(names, " "), names);

	count_fallback(frame->region->record, reason, name);
	free(name);
}

void close_frame(struct stencil_frame *frame)
{
	struct stencil_record *record = frame->region->record;
	struct queue *queue = frame->queue;

	blame(&queue->cpu, "the end of the region", NULL);
	if (has_work(frame))
		flush_for_good(frame);
	frame->forgone = recall_unless_resident(&queue->context) ? queue->context.forgone : 0;
	if (settings.report) {
		record->fused += queue->fuser.has_fused;
		record->nanoseconds += now() - frame->started;
	}
	if (settings.report && frame->missed && !frame->ran && !frame->fell_back &&
	    !is_on_probation(&frame->profit))
		count_call(frame, "is not a routine", frame->missed);
	if (settings.verify && has_holds())
		note_resident_claims(&queue->claims);

	const char *trusted = frame->trusted;

	empty_heap(&frame->heap);
	keep_frame(frame);
	return_queue(queue);
	stencil_trust(trusted);
	release_signals(&queue->cpu.signals);
}
