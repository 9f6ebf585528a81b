/* Takes nests from the host, or declines them. Every check comes before a nest is queued, so one
   that is declined can run as written as soon as the queue has.  */
#include "coherence/resident.h"
#include "frame.h"
#include "ranks/ranks.h"
#include "verify.h"

#include <fenv.h>
#include <string.h>

static const struct objection no_queue = { "there is no memory for the queue", NULL };
/* It never lasts. */
static const struct objection later_store = { "it reads a result that is still to be stored",
					      NULL };
/* The loops as written are to run, but the queue need not. That is no fallback. */
static const struct objection for_host = { "it is left to the host", NULL };

int64_t decline(struct stencil_frame *frame, struct objection objection)
{
	if (has_work(frame) || frame->halo)
		flush_queue(frame);
	recall_all();
	frame->queue->context.forgone = 0;
	if (!frame->fell_back)
		count_fallback(frame->region->record, objection.reason, objection.subject);
	frame->fell_back = true;
	if (frame->guest)
		count_fallback(frame->guest->record, objection.reason, objection.subject);
	frame->guest = NULL;
	admit_signals(frame);
	return STENCIL_DECLINED;
}

/* On x86, fegetexcept asks only the x87 unit. */
static bool has_traps(void)
{
#ifdef __SSE__
	enum { ALL_MASKS = 0x1f80 };

	if ((__builtin_ia32_stmxcsr() & ALL_MASKS) != ALL_MASKS)
		return true;
#endif
	return fegetexcept() > 0;
}

/* A trap must stop the program at its own point, and not in a lane that vector code would drop. */
static const char *why_disabled(struct stencil_frame *frame)
{
	if (frame->checked_epoch != frame->queue->claims.epoch) {
		frame->checked_epoch = frame->queue->claims.epoch;
		frame->disabled = frame->region->record->disabled ? frame->region->record->disabled
				  : has_traps() ? "floating-point traps are enabled"
						: NULL;
	}
	return frame->disabled;
}

/* The first helper that is not, in this program, what NEST's kernels take it for; or null. */
static const char *find_stale_import(const struct stencil_nest *nest)
{
	for (int64_t i = 0; i < nest->import_count; i++) {
		const struct stencil_import *import = &nest->imports[i];

		for (int64_t k = 0; k < import->count; k++)
			if (!import->record || (k < import->variable_count && !import->record[k]) ||
			    import->record[k] != import->addresses[k])
				return import->name;
	}
	return NULL;
}

static struct objection check_binding(struct stencil_frame *frame)
{
	const struct submission *submission = &frame->queue->submission;

	if (why_disabled(frame))
		return (struct objection){ frame->disabled, NULL };

	struct objection objection = weigh_submission(frame);

	if (objection.reason)
		return objection;
	if (submission->binding->verdict == STENCIL_UNSAFE && submission->nest->avoided_call)
		return (struct objection){ "may be called in a sweep",
					   submission->nest->avoided_call };
	if (submission->binding->verdict == STENCIL_UNSAFE && submission->nest->has_checks)
		return (struct objection){ "an error check may fail, or a subscript may wrap",
					   NULL };
	if (submission->binding->verdict == STENCIL_UNSAFE)
		return (struct objection){ "a bound or subscript may wrap or collide", NULL };
	if (submission->nest->allocates && has_own_allocator())
		return (struct objection){ "a sweep calls the program's own allocator", NULL };
	if (!reserve_scratch(&frame->queue->cpu, submission->binding->scratch_bytes))
		return (struct objection){ "there is no memory for scratch arrays", NULL };
	return (struct objection){ 0 };
}

/* A step begins when its first nest comes round again, or one of the region's own comes no later in
   the source than the one before. The queue is best run between steps.  */
static bool take_turn(struct stencil_frame *frame, const struct stencil_nest *nest)
{
	struct queue *queue = frame->queue;
	bool is_own = queue->submission.region == frame->region,
	     wraps = !queue->step_first || nest == queue->step_first ||
		     (is_own && queue->latest && nest <= queue->latest);

	if (queue->submissions &&
	    (!has_room(queue, wraps ? max(queue->step_length, frame->region->nest_count) : 1,
		       nest) ||
	     (wraps && queue->work >= frame->pace.limit &&
	      (queue->futures.print_count || catches_signals(&queue->cpu.signals)) &&
	      is_far_ahead(frame)) ||
	     (wraps && !run_obstacles(frame)))) {
		blame(&queue->cpu, "a full queue", NULL);
		flush_queue(frame);
		admit_signals(frame);
	}
	if (wraps) {
		queue->step += queue->submissions > 0;
		queue->step_first = nest;
		queue->step_length = 0;
		queue->latest = NULL;
	}
	queue->step_length++;
	if (is_own)
		queue->latest = nest;
	return queue->stage_count || grow_queue(queue, queue->stage_limit, nest);
}

static int64_t work_at_hand(const struct queue *queue)
{
	return work_of(&(struct stage){ .nest = queue->submission.nest,
					.box = queue->submission.binding->box });
}

static bool regrids(const struct stencil_frame *frame)
{
	return !frame->region->target && !frame->region->ranks;
}

static struct grid *grid_of(const struct stencil_frame *frame)
{
	return regrids(frame) ? &frame->queue->regridder.grid : NULL;
}

/* A clash may be with the queued nests, or only with what earlier ones left on record. A thin nest
   that sees a queued grid in another shape, as one that packs a row may, is left to the host.  */
static struct objection claim_anew(struct stencil_frame *frame)
{
	struct queue *queue = frame->queue;

	for (int attempt = has_work(frame) ? 0 : 1;; attempt++) {
		struct objection objection =
			claim_memory(&queue->claims, &queue->submission, next_uses(queue));

		if (!objection.reason && stores_to_operands(queue))
			objection = later_store;
		if (objection.reason == clash && !settings.verify &&
		    !queue->submission.nest->collective && suits_host(frame, work_at_hand(queue)) &&
		    await_fields(frame))
			return for_host;
		if (objection.reason)
			flush_queue(frame);
		if (!objection.reason || attempt == 2 || (attempt && objection.reason == own_clash))
			return objection;
		if (attempt)
			forget_claims_of(&queue->claims, &queue->submission);
	}
}

/* Sets *REPEAT if it was null. */
static struct objection claim(struct stencil_frame *frame, struct repeat **repeat)
{
	struct queue *queue = frame->queue;
	struct submission *submission = &queue->submission;

	if (*repeat) {
		use_holdings(&queue->claims, submission, (*repeat)->holdings, next_uses(queue));
		return stores_to_operands(queue) ? claim_anew(frame) : (struct objection){ 0 };
	}
	if (regrids(frame))
		regrid(&queue->regridder, &queue->claims, submission);
	else if (frame->region->target == STENCIL_ON_CUDA && !frame->region->ranks)
		pair_twins(&queue->regridder, &queue->claims, submission);

	struct objection objection = claim_anew(frame);

	if (!objection.reason)
		*repeat = note_repeat(&queue->repeats, grid_of(frame), &queue->claims, submission,
				      next_uses(queue));
	return objection;
}

/* Cells that lie close together are waited for at once, and others one by one. */
static bool leaves_list_to_host(struct stencil_frame *frame)
{
	const struct submission *submission = &frame->queue->submission;
	int64_t cells = volume_of(&submission->binding->box, submission->nest->phase->rank);

	if (!settings.verify && has_thin_fields(frame) &&
	    suits_host(frame, work_at_hand(frame->queue)) && await_fields(frame))
		return true;
	return suits_host(frame, capped_product(cells, settings.tuning.listed_cost));
}

static bool may_run_at_once(const struct stencil_frame *frame, const struct stencil_nest *nest)
{
	return regrids(frame) && !nest->fusion[0] && !nest->is_later_member[0] &&
	       !is_forced(nest->phase) && !settings.verify && !has_replicas() && !has_holds();
}

/* With nothing queued, a tiny nest beside the sweeps costs less as written than its checks would.
   But after it, row tables would have to be walked again.  */
static bool is_below_checks(const struct stencil_frame *frame)
{
	const struct queue *queue = frame->queue;
	const struct stencil_nest *nest = queue->submission.nest;

	return !has_work(frame) && nest->least_work && !nest->collective &&
	       !queue->claims.tables.low && may_run_at_once(frame, nest) &&
	       work_at_hand(queue) < min(settings.tuning.checked_work, queue->heaviest / THIN);
}

static void count_taken(struct stencil_frame *frame, int64_t work)
{
	const struct submission *submission = &frame->queue->submission;

	if (settings.report) {
		frame->region->record->runs += !frame->ran;
		frame->region->record->regridded += submission->chart != NULL;
		submission->region->record->runs += frame->guest == submission->region;
	}
	frame->tolls.total.work = min(frame->tolls.total.work + work, STENCIL_FAR);
	frame->ran = true;
	frame->guest = NULL;
	frame->cones.idle_turns = frame->plain_calls.loop_count = 0;
	note_taken(&frame->profit);
}

/* Whether the work on the first COUNT operands has nothing to do with the nest at hand. */
static bool is_independent(struct stencil_frame *frame, const struct repeat *repeat, int64_t count)
{
	struct queue *queue = frame->queue;
	const struct stencil_nest *nest = repeat->stage.nest;

	if (queue->futures.store_count || queue->keeps_exceptions || nest->keeps_exceptions)
		return false;
	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct claim *claim = repeat->holdings[i].claim;

		if (claim && !may_overtake(&queue->claims, claim, count,
					   nest->fields[i].flags & STENCIL_WRITTEN))
			return false;
	}
	return true;
}

/* Whether it is too small for threads or tiles. A result may yet be dropped unread, if it waits. */
static bool is_light(const struct queue *queue, const struct repeat *repeat)
{
	/* On one thread it would take its cells out of the others' caches. */
	int64_t share = queue->cpu.has_used_threads ? 8 : 1;

	return repeat->work < settings.tuning.queued_work / share ||
	       (queue->light.count && repeat->work <= queue->light.work &&
		!repeat->stage.nest->defers_results);
}

/* A light nest gains nothing by waiting. The queued work uses the first so many OPERANDS. */
static bool runs_at_once(struct stencil_frame *frame, const struct repeat *repeat, int64_t operands)
{
	return is_light(frame->queue, repeat) && may_run_at_once(frame, repeat->stage.nest) &&
	       (!has_work(frame) || is_independent(frame, repeat, operands));
}

static int64_t run_repeat(struct stencil_frame *frame, struct repeat *repeat, stencil_word *args)
{
	count_taken(frame, repeat->work);
	hide_deferred_work(frame);
	frame->queue->light.count -= frame->queue->light.count > 0;
	frame->queue->heaviest = max(frame->queue->heaviest, repeat->work);
	repeat->stage.args = args;
	run_at_once(&frame->queue->cpu, &repeat->stage);
	finish_results(frame, &repeat->stage, args);
	admit_signals(frame);
	return STENCIL_TAKEN;
}

static int64_t queue_nest(struct stencil_frame *frame, const struct repeat *repeat,
			  stencil_word *args)
{
	struct queue *queue = frame->queue;
	int64_t work = repeat ? repeat->work : work_at_hand(queue);
	struct stage *stage = enqueue(queue, repeat, work);

	count_taken(frame, work);
	if (settings.verify) {
		redirect_to_shadows(&queue->verifier, &queue->context, stage,
				    queue->submission.binding->views);
		frame->awaited = stage;
		return STENCIL_DECLINED;
	}
	deliver_results(frame, stage, args);
	/* The team's other threads cannot hold the first one's signals. */
	if (is_shared_frame(frame))
		hide_deferred_work(frame);
	admit_signals(frame);
	return STENCIL_TAKEN;
}

static int64_t take_nest(struct stencil_frame *frame, const struct stencil_region *region,
			 const struct stencil_nest *nest, stencil_word *args)
{
	struct queue *queue = frame->queue;
	struct submission *submission = &queue->submission;
	struct repeat *repeat = NULL;
	const char *stale = find_stale_import(nest);

	if (stale)
		return decline(frame,
			       (struct objection){ "is not built as its caller expects", stale });
	if (frame->region->ranks == STENCIL_ONE_RANK && skips_nests(&frame->profit, 1))
		return decline(frame, too_small);
	if (!prepare_submission(queue, nest)) {
		if (frame->halo)
			quit("there is no memory left");
		return decline(frame, no_queue);
	}
	submission->region = region;
	submission->args = args;
	nest->bind(frame, args, submission->binding);
	if (frame->halo)
		refresh_ghosts(frame->halo, nest, args, submission->binding);

	struct objection objection = check_binding(frame);

	if (!objection.reason &&
	    (nest->has_fences ? leaves_list_to_host(frame) : is_below_checks(frame)))
		objection = for_host;
	if (!objection.reason)
		repeat = find_repeat(&queue->repeats, grid_of(frame), &queue->claims, submission);

	int64_t operands = queue->context.operand_count;

	if (repeat && runs_at_once(frame, repeat, operands))
		return run_repeat(frame, repeat, args);
	if (!objection.reason)
		objection = take_turn(frame, nest) ? claim(frame, &repeat) : no_queue;
	if (objection.reason == for_host.reason || objection.reason == on_trial.reason)
		return STENCIL_DECLINED;
	if (objection.reason)
		return decline(frame, objection);
	operands = has_work(frame) ? operands : 0;
	if (!repeat || !runs_at_once(frame, repeat, operands))
		return queue_nest(frame, repeat, args);
	release_operands(&queue->claims, operands);
	return run_repeat(frame, repeat, args);
}

int64_t submit_nest(struct stencil_frame *frame, const struct stencil_region *region,
		    const struct stencil_nest *nest, stencil_word *args)
{
	blame(&frame->queue->cpu, "the checks of the nest", nest);
	start_clock(&frame->profit);
	close_leaf(&frame->tolls);
	frame->tolls.total.toll += SUBMISSION_TOLL;
	frame->tolls.total.nests++;

	int64_t outcome = take_nest(frame, region, nest, args);

	stop_clock(&frame->profit, outcome == STENCIL_TAKEN && !has_work(frame));
	if (outcome == STENCIL_DECLINED) {
		frame->queue->claims.table_epoch++;
		begin_as_written(frame, nest);
	}
	return outcome;
}

void check_as_written(struct stencil_frame *frame, const stencil_word *args)
{
	if (!frame->awaited)
		return;

	struct stage stage = *frame->awaited;

	frame->awaited = NULL;
	verify_probes(frame, &stage);
	compute_results(frame, &stage);
	compare_results(&frame->queue->verifier, frame->region, &stage, args);
	admit_signals(frame);
}
