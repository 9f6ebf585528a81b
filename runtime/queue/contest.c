#include "contest.h"

enum {
	/* A shorter lap would time the noise. */
	LEAST_LAP = 500000,
	/* In a lap this short the queue has run early, so the kernels have had few time tiles. */
	SHORT_LAP = 4000000,
	/* A shorter lap may have gone to a cold start, or to another process. */
	SURE_LAP = 40000000,
	/* The pace of ordinary scalar loops: a quarter of a nanosecond for an operation. */
	USUAL_PACE = (1 << 20) / 4,
	/* The least that it takes to start and end a team. */
	TEAM_NANOSECONDS = 500,
	/* What a lap of the loser costs is regained this many times before its next. */
	REPAYMENTS = 50,
	/* The steps before loops are first timed against vector kernels that show no sign of
	 * trouble.
	 */
	TRUSTED_STEPS = 100,
	/* The steps before a close win of the loops is checked: the kernels may have run cold. */
	REMATCH_STEPS = 2,
	/* The loops win by the first margin at once, if the kernels' lap was sure; or by the second
	   in two laps running.  */
	CLEAR_PERCENT = 85,
	CLOSE_PERCENT = 97,
	LONGEST_STREAK = 20,
	/* With a page fault in so many nanoseconds, a lap may owe much of its time to them. */
	FAULT_INTERVAL = 50000,
	MOST_VOID_LAPS = 2,
	/* So many nests in a lap, of so few nanoseconds each, are the rows of a sweep. */
	MANY_NESTS = 2000,
	ROW_NANOSECONDS = 10000,
	/* The first lap may have ended within a step. It is run again once this many times its
	   nests have passed. */
	UNSEEN_NESTS = 64,
};

static bool are_alike(const struct entrant *a, const struct entrant *b)
{
	return a->nest == b->nest && max(a->work, b->work) / 2 <= min(a->work, b->work);
}

static bool comes_round(const struct lap *lap, const struct entrant *entrant)
{
	return are_alike(entrant, &lap->first) || are_alike(entrant, &lap->later);
}

static bool is_scalar(const struct lap *lap)
{
	return lap->vector_work < lap->work / 2;
}

/* A scalar kernel may take twice as long as its loop on one thread, so it needs more than two. */
static bool has_no_edge(const struct lap *lap, const struct entrant *entrant)
{
	return is_scalar(lap) && entrant->threads[KERNELS] <= 2 * entrant->threads[LOOPS];
}

/* Kernels with neither time tiles nor more threads may be no better than GCC's own vector loops.
   Where steps are short, it costs little to find out.  */
static bool has_only_vectors(const struct lap *lap, const struct entrant *entrant)
{
	return lap->done_nanoseconds < SHORT_LAP && !lap->teams &&
	       entrant->threads[KERNELS] <= entrant->threads[LOOPS];
}

/* Each then pays for its checks, and none gets threads or tiles. */
static bool is_in_pieces(const struct lap *lap)
{
	return lap->nests >= MANY_NESTS && lap->nanoseconds < lap->nests * ROW_NANOSECONDS;
}

bool wants_early_time(const struct contest *contest, const struct entrant *entrant)
{
	const struct lap *lap = &contest->lap;
	int64_t queued = lap->work - lap->done_work, pace = contest->pace[KERNELS];

	if (!is_lap_of(contest, KERNELS) || !comes_round(lap, entrant))
		return false;
	/* Losing kernels get a step at first, and later enough for time tiles. */
	if (contest->loops_led)
		return queued >= capped_product(lap->step_work, 1 + contest->streak / 2) &&
		       capped_product(queued, pace) >> 20 >= LEAST_LAP;
	return !pace && has_no_edge(lap, entrant) &&
	       capped_product(queued, USUAL_PACE) >> 20 >= SHORT_LAP;
}

/* In percent of a lap of the winner: what the next lap of the loser is expected to lose. */
static int64_t expected_loss(const struct contest *contest, const struct entrant *entrant)
{
	int64_t kernels = contest->pace[KERNELS], loops = contest->pace[LOOPS];

	if (loops)
		return max(100 * max(kernels, loops) / min(kernels, loops) - 100, 10);
	if (is_in_pieces(&contest->lap) || has_no_edge(&contest->lap, entrant) ||
	    has_only_vectors(&contest->lap, entrant) ||
	    contest->lap.check_nanoseconds > contest->lap.nanoseconds / 2)
		return 0;
	loops = USUAL_PACE / entrant->threads[LOOPS] +
		capped_product(contest->lap.teams, TEAM_NANOSECONDS << 20) / contest->lap.work;
	if (kernels > 2 * loops)
		return 0;
	return max(100 * loops / kernels - 100, 100 * TRUSTED_STEPS / REPAYMENTS);
}

/* What a lap of the loser costs, in the winner's operations. LOSS is in percent of its WORK. */
static int64_t lost_work(const struct contest *contest, int64_t work, int64_t loss)
{
	int64_t checks = contest->winner == LOOPS ? contest->check_nanoseconds : 0;

	return max(capped_product(work, loss) / 100,
		   capped_product(checks, 1 << 20) / contest->pace[contest->winner]);
}

static void end_lap(struct contest *contest, const struct entrant *entrant)
{
	const struct lap *lap = &contest->lap;
	int64_t *pace = contest->pace;

	contest->is_between_laps = true;
	contest->check_nanoseconds = max(contest->check_nanoseconds, lap->check_nanoseconds);
	if (lap->page_faults > lap->done_nanoseconds / FAULT_INTERVAL &&
	    contest->void_laps++ < MOST_VOID_LAPS)
		return;
	pace[contest->next] =
		max(capped_product(lap->done_nanoseconds, 1 << 20) / lap->done_work, 1);
	if (contest->next == KERNELS)
		contest->is_sure = lap->done_nanoseconds >= SURE_LAP;
	if (!pace[LOOPS] && !is_scalar(lap) && !has_only_vectors(lap, entrant) &&
	    !expected_loss(contest, entrant) &&
	    (contest->doubted += lap->done_nanoseconds) < SURE_LAP)
		return;

	bool loops_lead = pace[LOOPS] && 100 * pace[LOOPS] < CLOSE_PERCENT * pace[KERNELS];
	bool is_clear = contest->is_sure && 100 * pace[LOOPS] < CLEAR_PERCENT * pace[KERNELS];
	enum contestant winner = loops_lead && (contest->loops_led || is_clear) ? LOOPS : KERNELS;
	int64_t loss = expected_loss(contest, entrant);
	int64_t shortest = max(lap->step_work, ((int64_t)LEAST_LAP << 20) / pace[contest->next]);

	contest->streak =
		winner == contest->winner ? (int)min(contest->streak + 1, LONGEST_STREAK) : 0;
	contest->winner = winner;
	contest->loops_led = loops_lead;
	contest->next = !contest->next;
	if (contest->next == winner)
		contest->wait = 0;
	else if (winner == LOOPS && !contest->streak && loss < 100)
		contest->wait = capped_product(shortest, REMATCH_STEPS);
	else
		contest->wait = capped_product(lost_work(contest, shortest, loss),
					       REPAYMENTS << contest->streak / 2);
}

static void begin_lap_if_due(struct contest *contest)
{
	if (!contest->is_between_laps || contest->wait > 0)
		return;
	contest->is_between_laps = false;
	contest->lap = (struct lap){ 0 };
}

enum contestant choose_contestant(struct contest *contest, const struct entrant *entrant,
				  bool is_empty)
{
	struct lap *lap = &contest->lap;

	if (!contest->is_between_laps && comes_round(lap, entrant)) {
		if (!lap->step_work)
			lap->step_work = lap->work;
		if (lap->done_nanoseconds >= LEAST_LAP &&
		    lap->done_work >= max(max(lap->step_work, contest->largest), 1))
			end_lap(contest, entrant);
	}
	if (is_empty || contest->next == LOOPS)
		begin_lap_if_due(contest);
	return contest->is_between_laps ? contest->winner : contest->next;
}

void count_entrant(struct contest *contest, const struct entrant *entrant)
{
	struct lap *lap = &contest->lap;

	/* The times so far are of other work, such as the coarse end of a multigrid cycle. */
	if (contest->pace[KERNELS] && entrant->work / 2 > contest->largest)
		*contest = (struct contest){ .is_between_laps = true };
	contest->largest = max(contest->largest, entrant->work);
	if (contest->is_between_laps) {
		contest->wait -= min(entrant->work, contest->wait);
		if (!contest->pace[LOOPS] && contest->wait &&
		    ++contest->unseen == max(UNSEEN_NESTS * lap->nests, MANY_NESTS)) {
			contest->next = KERNELS;
			contest->wait = 0;
		}
		return;
	}
	/* The first may never come round, so later ones are watched too, as in Brent's cycle
	 * finding. */
	if (!lap->nests)
		lap->first = *entrant;
	if (!lap->step_work && !(lap->nests & (lap->nests - 1)))
		lap->later = *entrant;
	lap->nests++;
	lap->teams += entrant->starts_team;
	lap->work = min(lap->work + entrant->work, STENCIL_FAR);
	lap->vector_work =
		min(lap->vector_work + entrant->has_vectors * entrant->work, STENCIL_FAR);
}

int64_t pass_over(struct contest *contest, int64_t most)
{
	if (!contest->is_between_laps || !contest->lap.nests)
		return 0;

	int64_t usual = max(contest->lap.work / contest->lap.nests, 1),
		count = min(contest->wait / usual / 2, most);

	contest->wait -= count * usual;
	return count;
}

void settle_lap(struct contest *contest)
{
	contest->lap.done_work = contest->lap.work;
	contest->lap.done_nanoseconds = contest->lap.nanoseconds;
	if (contest->next == KERNELS && contest->winner == KERNELS)
		begin_lap_if_due(contest);
}
