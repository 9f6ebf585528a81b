/* What `report` says first of each region, once the whole file is known:

       verdict: 3 loops accepted, 1 left as written. The heaviest, at line 20, gets threads ...
       main obstacle: the call of 'save' waits for the sweeps at every step; if it touches ...
       nest accepted: 'i' parallel, 'j' parallel; 8 lanes; no time tiles

   A region's loops include those of the routines that it calls in this file.  */
#include "summary.h"

#include <stdlib.h>
#include <string.h>

/* A loop with this part of the heaviest's weight is heavy too. */
enum { HEAVY_SHARE = 4, MAX_VISITS = 10000 };

struct judge {
	struct report *report;
	struct region_summary *region;
	int visits;
	/* The first call at each step that leaves the file. */
	struct obstacle leaves_file;
};

/* What the calls on the way to a routine add to its loops. */
struct path_to_routine {
	const struct path_to_routine *outer;
	struct region_summary *code;
	double frequency;
	bool is_repeated;
	struct obstacle to_time_tiles;
};

const char no_obstacle[] =
	"nothing in this file blocks it; run with STENCIL_REPORT=2 to see where the time goes";

static struct obstacle first_of(struct obstacle a, struct obstacle b)
{
	return a.cause ? a : b;
}

static bool is_same_place(const struct report *report, source_loc a, source_loc b)
{
	struct position x = report->position_of(a), y = report->position_of(b);

	return x.line == y.line && x.column == y.column && !strcmp(x.file, y.file);
}

/* Copies of a helper, and calls of a routine, repeat its loops. */
static void add_loop(struct judge *judge, struct loop_summary loop)
{
	struct verdict *verdict = &judge->region->verdict;

	each (known, verdict->loops)
		if (known->is_accepted == loop.is_accepted &&
		    (known->where == loop.where ||
		     (!loop.is_accepted &&
		      is_same_place(judge->report, known->where, loop.where)))) {
			double weight = known->weight + loop.weight;

			*known = loop.weight > known->weight ? loop : *known;
			known->weight = weight;
			return;
		}
	push(judge->report->arena, verdict->loops, loop);
}

static bool is_on_path(const struct path_to_routine *path, const struct region_summary *code)
{
	return path && (path->code == code || is_on_path(path->outer, code));
}

static void gather(struct judge *judge, const struct path_to_routine *path)
{
	path->code->is_called |= path->outer != NULL;
	path->code->judged_with = judge->region;
	each (own, path->code->loops) {
		struct loop_summary loop = *own;

		loop.weight *= path->frequency;
		loop.is_repeated |= path->is_repeated;
		loop.to_time_tiles = first_of(loop.to_time_tiles, path->to_time_tiles);
		add_loop(judge, loop);
	}
	each (call, path->code->calls) {
		bool is_here = false;

		each (callee, judge->report->regions) {
			if (strcmp(callee->name, call->callee) != 0)
				continue;
			is_here = true;
			if (!is_on_path(path, callee) && judge->visits++ < MAX_VISITS)
				gather(judge,
				       &(struct path_to_routine){
					       path, callee, path->frequency * call->frequency,
					       path->is_repeated || call->is_repeated,
					       first_of(path->to_time_tiles,
							call->to_time_tiles) });
		}
		if (!is_here && (path->is_repeated || call->is_repeated))
			judge->leaves_file = first_of(judge->leaves_file, call->unless_routine);
	}
}

bool has_time_tiles(const struct loop_summary *loop)
{
	return loop->is_accepted && loop->is_repeated && !loop->to_time_tiles.cause;
}

static bool gains(const struct loop_summary *loop)
{
	return loop->is_accepted && (!loop->to_threads.cause || loop->lanes || loop->is_fused ||
				     loop->has_wavefront || has_time_tiles(loop));
}

static const struct loop_summary *heaviest_of(const struct verdict *verdict, bool only_accepted)
{
	const struct loop_summary *heaviest = NULL;

	each (loop, verdict->loops)
		if ((loop->is_accepted || !only_accepted) &&
		    (!heaviest || loop->weight > heaviest->weight))
			heaviest = loop;
	return heaviest;
}

static struct obstacle introduced(const struct judge *judge, const char *lack,
				  const struct loop_summary *loop, struct obstacle obstacle)
{
	if (obstacle.cause)
		obstacle.cause = arena_printf(judge->report->arena, "the loop at line %d %s: %s",
					      judge->report->position_of(loop->where).line, lack,
					      obstacle.cause);
	return obstacle;
}

/* In order of the gain that is at stake. */
enum lack { LACKS_KERNEL, LACKS_THREADS, LACKS_ARITHMETIC, LACKS_TIME_TILES, LACKS_VECTORS, LACKS };

static struct obstacle obstacle_of(const struct judge *judge, const struct loop_summary *loop,
				   enum lack lack)
{
	if (loop->is_accepted == (lack == LACKS_KERNEL))
		return (struct obstacle){ 0 };
	if (lack == LACKS_KERNEL)
		return (struct obstacle){ loop->where,
					  arena_printf(judge->report->arena,
						       "a heavy loop is left as written: %s",
						       loop->to_threads.cause),
					  loop->to_threads.fix };
	if (lack == LACKS_THREADS)
		return introduced(judge, "gets no threads", loop, loop->to_threads);
	if (lack == LACKS_ARITHMETIC)
		return introduced(judge, "is bound by arithmetic", loop, loop->to_arithmetic);
	if (lack == LACKS_VECTORS)
		return introduced(judge, "gets no vectors", loop, loop->to_vectors);
	if (loop->is_repeated || judge->region->is_called)
		return introduced(judge, "gets no time tiles", loop,
				  first_of(loop->to_time_tiles, judge->leaves_file));
	return introduced(
		judge, "gets no time tiles", loop,
		(struct obstacle){
			judge->region->where, "the region holds no loop that repeats it",
			arena_printf(judge->report->arena,
				     "if a time loop calls '%s', put a pragma on that too",
				     judge->region->name) });
}

static struct obstacle main_obstacle(const struct judge *judge)
{
	const struct verdict *verdict = &judge->region->verdict;
	const struct loop_summary *heaviest = heaviest_of(verdict, false);
	struct obstacle found = { 0 };

	for (enum lack lack = 0; heaviest && lack < LACKS && !found.cause; lack++) {
		double most = heaviest->weight / HEAVY_SHARE;
		struct obstacle worst = { 0 };

		each (loop, verdict->loops) {
			struct obstacle own = obstacle_of(judge, loop, lack);

			if (own.cause &&
			    (worst.cause ? loop->weight > most : loop->weight >= most)) {
				worst = own;
				most = loop->weight;
			}
		}
		found = first_of(found, worst);
	}
	return first_of(found, judge->leaves_file);
}

static const char *plural(int count)
{
	return count == 1 ? "" : "s";
}

static const char *summary_text(const struct judge *judge)
{
	struct arena *arena = judge->report->arena;
	const struct verdict *verdict = &judge->region->verdict;
	const struct loop_summary *main = heaviest_of(verdict, true);
	int accepted = 0;

	each (loop, verdict->loops)
		accepted += loop->is_accepted;
	if (!judge->region->is_accepted)
		return "the whole region is left as written";
	if (!main)
		return "it has no accepted loop in this file, so it gains only through routines of others";
	return arena_printf(
		arena, "%d loop%s accepted, %s left as written. %s%s %s, %s, and %s", accepted,
		plural(accepted),
		verdict->loops.count > accepted
			? arena_printf(arena, "%d", verdict->loops.count - accepted)
			: "none",
		accepted == 1 ? "That" : "The heaviest, at line ",
		accepted == 1
			? ""
			: arena_printf(arena, "%d,", judge->report->position_of(main->where).line),
		main->to_threads.cause ? "gets one thread" : "gets all threads",
		main->lanes ? arena_printf(arena, "vectors of up to %d lanes", main->lanes)
			    : "no vectors",
		!has_time_tiles(main) ? "no time tiles"
		: judge->leaves_file.cause
			? "time tiles only if the calls of each step are routines"
			: "time tiles");
}

static const char *line_of_loop(struct arena *arena, const struct loop_summary *loop)
{
	return arena_printf(arena, "nest accepted: %s; %s%s%s", loop->loops,
			    loop->lanes ? arena_printf(arena, "%d lanes", loop->lanes) : "scalar",
			    has_time_tiles(loop) ? "; time tiles" : "",
			    loop->fused_with
				    ? arena_printf(arena, "; merged with line %d", loop->fused_with)
				    : "");
}

static int by_place(const void *first, const void *second)
{
	const struct located_remark *a = first, *b = second;
	int files = strcmp(a->at.file, b->at.file);

	return files			      ? files
	       : a->at.line != b->at.line     ? a->at.line - b->at.line
	       : a->at.column != b->at.column ? a->at.column - b->at.column
					      : strcmp(a->remark.text, b->remark.text);
}

static void add_line(struct report *report, struct verdict *verdict, struct remark line,
		     bool is_loop)
{
	struct located_remark added = { report->position_of(line.where), line, is_loop };

	each (known, verdict->lines)
		if (line.reason ? known->remark.reason == line.reason &&
					  is_same_place(report, known->remark.where, line.where)
				: !by_place(known, &added))
			return;
	push(report->arena, verdict->lines, added);
}

static void list_lines(const struct judge *judge)
{
	struct report *report = judge->report;
	struct verdict *verdict = &judge->region->verdict;

	each (loop, verdict->loops)
		if (loop->is_accepted)
			add_line(report, verdict,
				 (struct remark){ REMARK_DECISION, loop->where,
						  line_of_loop(report->arena, loop),
						  .is_brief = true },
				 true);
	each (code, report->regions)
		each (note, code->remarks)
			if (code->judged_with == judge->region &&
			    (note->remark.is_brief || note->remark.severity != REMARK_DECISION))
				add_line(report, verdict, note->remark, false);
	if (verdict->lines.count)
		qsort(verdict->lines.at, (size_t)verdict->lines.count, sizeof *verdict->lines.at,
		      by_place);
}

/* The refusals that are warnings, and the notes that are shown unasked, have said it already. */
static bool is_silent_loss(const struct judge *judge)
{
	const struct region_summary *region = judge->region;
	const struct loop_summary *heaviest = heaviest_of(&region->verdict, false);

	each (code, judge->report->regions)
		each (note, code->remarks)
			if (code->judged_with == region &&
			    (note->remark.is_urgent || note->remark.severity != REMARK_DECISION))
				return false;
	each (loop, region->verdict.loops)
		if (gains(loop) && loop->weight >= heaviest->weight / HEAVY_SHARE / HEAVY_SHARE)
			return false;
	return heaviest && !region->ranks && !region->calls.count && region->verdict.obstacle.cause;
}

static void judge_region(struct report *report, struct region_summary *region)
{
	struct judge judge = { report, region, 0, { 0 } };

	gather(&judge, &(struct path_to_routine){ .code = region, .frequency = 1 });
	list_lines(&judge);
	if (region->is_routine)
		return;
	region->verdict.summary = summary_text(&judge);
	region->verdict.obstacle = main_obstacle(&judge);
	region->verdict.is_silent_loss = is_silent_loss(&judge);
}

/* Not the second entry of a function with regions, nor one that only has fences. */
static bool has_own_lines(const struct region_summary *routine)
{
	return routine->loops.count || routine->is_asked_for;
}

void judge_regions(struct report *report)
{
	/* A region's advice depends on whether another calls its function. */
	each (region, report->regions)
		each (caller, report->regions)
			each (call, caller->calls)
				region->is_called |=
					!region->is_routine && !strcmp(call->callee, region->name);
	each (region, report->regions)
		if (!region->is_routine)
			judge_region(report, region);
	each (region, report->regions)
		if (region->is_routine && !region->is_called && has_own_lines(region))
			judge_region(report, region);
}

const char *obstacle_text(struct arena *arena, struct obstacle obstacle)
{
	return obstacle.fix ? arena_printf(arena, "%s; %s", obstacle.cause, obstacle.fix)
			    : obstacle.cause;
}

void *tell_verdict(const struct report *report, int number, bool is_asked_for, struct log *log)
{
	const struct region_summary *region = &report->regions.at[number];
	const struct verdict *verdict = &region->verdict;

	if (!is_asked_for && verdict->is_silent_loss)
		remark(log, REMARK_DECISION, verdict->obstacle.where,
		       "this region gains next to nothing: %s",
		       obstacle_text(log->arena, verdict->obstacle))
			->is_urgent = true;
	if (verdict->summary)
		remark_briefly(log, region->where, "verdict: %s", verdict->summary);
	if (verdict->obstacle.cause)
		remark_briefly(log, verdict->obstacle.where, "main obstacle: %s",
			       obstacle_text(log->arena, verdict->obstacle));
	else if (verdict->summary && region->is_accepted)
		remark_briefly(log, region->where, "%s", no_obstacle);
	each (line, verdict->lines)
		if (line->remark.severity == REMARK_DECISION)
			push(log->arena, log->remarks, line->remark);
	return region->handle;
}
