#include "base/profile.h"
#include "coherence/replicas.h"
#include "frame.h"

#include <sys/resource.h>

enum {
	/* While resting, one submission in this many is looked at. A prime, to meet every nest. */
	SAMPLE = 251,
	/* If that many took under so many nanoseconds, none can have been large. So many samples in
	   a row may then be left out.  */
	BRIEF_REST = 1000000,
	MOST_NAPS = 7,
	/* While small nests are gaining, up to so many in a row are not weighed. */
	MOST_UNWEIGHED = 24,
	/* A nest this many times the least worthwhile size ends the rest at once. */
	LARGE = 32,
	/* And one this many times ends the probation. */
	PROMISING = 4,
	/* So many steps with no surplus begin the rest. */
	TELLING_STEPS = 8,
	/* In operations of the loops as written: to enter and leave a region, and to list a row. */
	ENTRY_WORK = 4500,
	ROW_WORK = 120,
	/* What those loops spend on starting a team. */
	TEAM_WORK = 30000,
	/* Fewer rows than this are always listed; more, once their listing is this part of the
	 * work.
	 */
	FEW_ROWS = 4096,
	ROW_SHARE = 50,
	/* Below this, a region that has lost to its loops is not worth entering to hear so. */
	NOTICEABLE_WORK = 100000,
	/* A smaller nest is not worth the system call that counts page faults. */
	FAULTING_WORK = 1000000,
};

const struct objection too_small = { "its loops are too small to gain", NULL },
		       on_trial = { "its loops are being timed", NULL };
static const struct objection slower = { "its loops were timed, and are faster as written", NULL };

/* Some nest of the program may give other bits as written. The clock must then not decide which
   nests go unseen, since the next might be that one.  */
static atomic_bool sees_every_nest;

static bool has_same_bits(const struct stencil_nest *nest)
{
	return !reorders_sums(nest) && nest->rounding == STENCIL_SAME_ROUNDING;
}

void note_rounding(const struct stencil_region *region)
{
	for (int64_t i = 0; i < region->nest_count; i++)
		if (!has_same_bits(&region->nests[i]))
			sees_every_nest = true;
}

static int64_t work_as_written(const struct submission *submission)
{
	const struct stencil_box *box = &submission->binding->box;
	int64_t work = capped_product(submission->nest->cost, 1 + submission->binding->extra_costs);

	for (int d = 0; d < submission->nest->phase->rank; d++)
		work = capped_product(work, points_along(submission->nest, box, d));
	return work;
}

/* From now on, the caller itself runs the nests that have less WORK. */
static void leave_to_caller(struct stencil_region *region, int64_t work)
{
	int64_t cost = 1;

	for (int64_t i = 0; i < region->nest_count; i++)
		cost = max(cost, region->nests[i].cost);
	set_least_points(region, divide_up(work, cost));
}

static bool is_too_small(struct stencil_frame *frame, int64_t work)
{
	struct window *window = &frame->profit.window;
	int64_t least = frame->queue->submission.nest->least_work;
	bool enters = least && !frame->ran && !frame->fell_back;

	window->entries += enters;
	window->surplus +=
		min(work, INT32_MAX) + (least ? -least : TEAM_WORK) - (enters ? ENTRY_WORK : 0);
	if (window->resting && work > LARGE * least + ENTRY_WORK) {
		*window = (struct window){ 0 };
	} else if (++window->seen == settings.tuning.profit_window) {
		if (window->surplus < 0)
			leave_to_caller(frame->region,
					least + ENTRY_WORK * window->entries / window->seen);
		/* A step may have a few large nests, and then thousands of tiny ones. */
		*window = (struct window){ .resting = window->surplus < 0,
					   .surplus = min(max(window->surplus, 0), INT32_MAX),
					   .has_gained = window->surplus >= 0 };
	}
	window->skips = window->resting ? SAMPLE - 1 : 0;
	window->naps = 0;
	window->since = window->resting && !sees_every_nest ? now() : 0;
	return window->resting;
}

bool rests_on(struct window *window)
{
	if (!window->since || window->naps == MOST_NAPS)
		return false;

	int64_t time = now();
	bool was_brief = time - window->since < BRIEF_REST;

	window->since = was_brief ? time : 0;
	window->naps += was_brief;
	window->skips += was_brief ? SAMPLE : 0;
	return was_brief;
}

/* The first nest that is taken costs a third of a millisecond, in system calls and fresh pages.
   So small nests of routines are only weighed, until one comes round with a surplus behind it. A
   region's own begin at once, so that a first try on a small grid shows generated code.  */
static void review_probation(struct stencil_frame *frame, int64_t work)
{
	struct profit *profit = &frame->profit;
	const struct submission *submission = &frame->queue->submission;
	const struct stencil_nest *nest = submission->nest;
	bool is_asked_for = frame->region->target || is_forced(nest->phase) || settings.verify;

	profit->has_begun = is_asked_for || !submission->region->is_routine ||
			    work >= PROMISING * nest->least_work || profit->window.has_gained ||
			    (nest == profit->first_weighed && profit->window.surplus > 0);
	if (!profit->first_weighed)
		profit->first_weighed = nest;
	frame->region->record->is_on_probation = !profit->has_begun;
}

void weigh_step(struct profit *profit)
{
	if (is_on_probation(profit) && ++profit->weighed_steps == TELLING_STEPS &&
	    profit->window.surplus < 0)
		profit->window = (struct window){ .resting = true };
}

/* As in ski rental: rows that cost more to list than to sweep wait until that is a small loss. */
static struct objection weigh_tables(struct stencil_frame *frame, int64_t work)
{
	const char *name = NULL;
	int64_t rows = rows_to_list(&frame->queue->claims, &frame->queue->submission, &name);
	int64_t *forgone = &frame->profit.forgone;

	if (rows < FEW_ROWS)
		return (struct objection){ 0 };
	if (capped_product(rows, ROW_WORK) <= work + *forgone / ROW_SHARE) {
		*forgone = 0;
		return (struct objection){ 0 };
	}
	*forgone = min(*forgone + work, STENCIL_FAR);
	return (struct objection){ "has rows too short to repay checking them", name };
}

static bool may_contest(const struct stencil_frame *frame, const struct stencil_nest *nest)
{
	return has_same_bits(nest) && !is_forced(nest->phase) && !frame->region->target &&
	       !has_replicas();
}

static struct objection weigh_by_clock(struct stencil_frame *frame, int64_t work)
{
	struct profit *profit = &frame->profit;
	struct contest *contest = &profit->contest;
	const struct stencil_nest *nest = frame->queue->submission.nest;
	int threads = frame->queue->cpu.crew.threads;

	profit->has_no_contest |= !may_contest(frame, nest);
	if (profit->has_no_contest)
		return (struct objection){ 0 };
	profit->entrant =
		(struct entrant){ nest,
				  work,
				  nest->has_vector_core || nest->has_wavefront,
				  { [KERNELS] =
					    nest->parallel_axes || nest->tape_bytes ? threads : 1,
				    [LOOPS] = nest->collective || !nest->least_work ? threads : 1 },
				  !nest->least_work };
	if (has_work(frame) && wants_early_time(contest, &profit->entrant)) {
		blame(&frame->queue->cpu, "timing the kernels", NULL);
		flush_queue(frame);
	}

	enum contestant runner = choose_contestant(contest, &profit->entrant, !has_work(frame));

	if (settings.report && contest->pace[LOOPS])
		frame->region->record->speedup_percent =
			max(100 * contest->pace[LOOPS] / contest->pace[KERNELS], 1);
	if (runner == KERNELS)
		return (struct objection){ 0 };
	/* What is still queued belongs to no lap. */
	if (has_work(frame))
		flush_queue(frame);
	count_entrant(contest, &profit->entrant);
	if (contest->winner == KERNELS)
		return on_trial;
	if (sees_every_nest)
		return slower;
	if (contest->streak > 1 && contest->largest < NOTICEABLE_WORK)
		leave_to_caller(frame->region, contest->largest + 1);
	/* To bind a nest may take as long as to run it, if its subscripts must be inspected. */
	profit->window.skips = pass_over(contest, SAMPLE - 1);
	return slower;
}

/* To weigh a small nest takes a twentieth of its time. */
static bool may_weigh_samples(const struct profit *profit, int64_t work)
{
	const struct contest *contest = &profit->contest;

	if (!profit->window.has_gained || work >= NOTICEABLE_WORK)
		return false;
	return profit->has_no_contest || (!sees_every_nest && contest->is_between_laps &&
					  contest->wait > MOST_UNWEIGHED * work);
}

/* With equal gaps, a step of the same length would show only one of its nests. */
static int64_t gap_after(int64_t sample)
{
	const uint32_t golden = 0x9e3779b9;

	return ((uint32_t)sample * golden >> 16) % MOST_UNWEIGHED;
}

struct objection weigh_submission(struct stencil_frame *frame)
{
	struct profit *profit = &frame->profit;

	if (!settings.tuning.profit_window || frame->region->ranks ||
	    (profit->unweighed && profit->unweighed--))
		return (struct objection){ 0 };

	int64_t work = work_as_written(&frame->queue->submission);

	if (!profit->has_begun)
		review_probation(frame, work);
	if (is_too_small(frame, work))
		return too_small;
	if (!profit->has_begun)
		return on_trial;

	struct objection objection = weigh_tables(frame, work);

	if (!objection.reason)
		objection = weigh_by_clock(frame, work);
	if (!objection.reason && may_weigh_samples(profit, work))
		profit->unweighed = gap_after(profit->window.seen);
	return objection;
}

static int64_t page_faults(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt;
}

void note_taken(struct profit *profit)
{
	if (!profit->entrant.nest || profit->has_no_contest)
		return;
	if (!profit->earlier_faults && is_lap_of(&profit->contest, KERNELS) &&
	    profit->entrant.work > FAULTING_WORK)
		profit->earlier_faults = page_faults();
	count_entrant(&profit->contest, &profit->entrant);
}

static bool times_kernels(const struct profit *profit)
{
	return profit->has_begun && !profit->has_no_contest && !profit->window.resting &&
	       is_lap_of(&profit->contest, KERNELS);
}

void start_clock(struct profit *profit)
{
	profit->depth++;
	if (!profit->since && times_kernels(profit))
		profit->since = now();
}

void stop_clock(struct profit *profit, bool is_settled)
{
	int64_t time = profit->since ? now() : 0;

	if (time && times_kernels(profit)) {
		profit->contest.lap.nanoseconds += time - profit->since;
		profit->contest.lap.check_nanoseconds += is_settled ? 0 : time - profit->since;
	}
	profit->since = --profit->depth ? time : 0;
	if (is_settled && profit->earlier_faults) {
		profit->contest.lap.page_faults += page_faults() - profit->earlier_faults;
		profit->earlier_faults = 0;
	}
	if (is_settled && profit->contest.next == KERNELS)
		settle_lap(&profit->contest);
}

void begin_as_written(struct stencil_frame *frame, const struct stencil_nest *nest)
{
	struct profit *profit = &frame->profit;

	profit->written = settings.profiles ? tally_of(frame->region->record, nest) : NULL;
	if (profit->written || (!profit->has_no_contest && is_lap_of(&profit->contest, LOOPS)))
		profit->written_since = now();
}

void end_as_written(struct stencil_frame *frame)
{
	struct profit *profit = &frame->profit;
	struct contest *contest = &profit->contest;
	int64_t since = atomic_exchange(&profit->written_since, 0),
		elapsed = since ? now() - since : 0;

	if (profit->written)
		profit->written->written_nanoseconds += elapsed;
	/* Otherwise it was declined for another reason, and has not been counted. */
	if (is_lap_of(contest, LOOPS) && contest->lap.work > contest->lap.done_work) {
		contest->lap.nanoseconds += elapsed;
		settle_lap(contest);
	}
}
