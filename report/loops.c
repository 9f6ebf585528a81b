/* A region's loops and joined calls as plain data, each with a guess at its share of the time.

   A loop is taken to have 100 iterations unless its count is a constant, and a statement under a
   condition to run half the time. The weights only choose what the verdict speaks of.  */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "notes.h"
#include "summary.h"

#include <string.h>

/* Weights are in accesses to memory. */
enum { USUAL_TRIPS = 100, CALL_WEIGHT = 10, LIBM_WEIGHT = 60 };

static double frequency_of(const struct plan *plan, int at)
{
	double frequency = runs_at_each_turn(plan, at) ? 1 : 0.5;

	for (const struct span *loop = loop_holding(plan, at); loop;
	     loop = loop_holding(plan, loop->begin))
		frequency *= USUAL_TRIPS;
	return frequency;
}

static double trips_around(const struct stmt *stmt)
{
	double trips = 1;

	for (const struct loop *loop = stmt->parent; loop->depth; loop = loop->stmt->parent) {
		const struct poly *length = poly_add(poly_of(loop->end), poly_of(loop->first), -1);
		double known = (double)constant_term(length) / (double)loop->step;

		trips *= poly_is_constant(length) && known < USUAL_TRIPS ? known : USUAL_TRIPS;
	}
	return trips;
}

/* The functions of libm that no instruction stands for. */
static bool is_slow_call(const struct expr *e)
{
	static const char *const stems[] = { "pow",  "exp",  "log",  "sin", "cos",  "tan",
					     "asin", "acos", "atan", "erf", "cbrt", "hypot" };

	for (size_t i = 0; e->op == OP_CALL && i < COUNT(stems); i++)
		if (!strncmp(e->name, stems[i], strlen(stems[i])))
			return true;
	return false;
}

/* Sets LOOP's weight, and its obstacle to arithmetic if calls of libm are most of that. */
static void weigh_nest(struct arena *arena, const struct plan *plan, const struct sweep *sweep,
		       struct loop_summary *loop)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table seen = { 0 };
	struct obstacle slow = { 0 };
	double calls = 0;

	each (stmt, statements) {
		expr_list nodes = { 0 };
		double trips = trips_around(*stmt);

		loop->weight += (*stmt)->address ? trips : 0;
		collect((*stmt)->value, &seen, &nodes);
		each (node, nodes) {
			if (!varies_at(*node, (*stmt)->parent->depth) || !is_slow_call(*node))
				continue;
			calls += trips * LIBM_WEIGHT;
			slow = (struct obstacle){
				sweep->nest->where,
				arena_printf(
					arena,
					"each point calls '%s', which libm computes one value at a time",
					(*node)->name),
				"run it on more cores, or replace that call by a table or a polynomial"
			};
		}
	}
	if (calls > loop->weight)
		loop->to_arithmetic = slow;
	loop->weight = (loop->weight + calls) * frequency_of(plan, sweep->nest->begin);
}

static bool holds_nest(const struct region *region, const struct span *span)
{
	each (nest, region->nests)
		if (span->begin <= (*nest)->end - 1 && (*nest)->end <= span->end + 1)
			return true;
	return false;
}

static double weight_of_span(const struct plan *plan, const struct span *span)
{
	double weight = 0;

	for (int at = span->head + 1; at < span->end; at++) {
		const struct instr *instr = &plan->region->listing->instrs.at[at];
		const struct span *inner = plan->skeleton->flow->spans[at];

		if (inner) {
			weight += holds_nest(plan->region, inner) ? 0 : weight_of_span(plan, inner);
			at = inner->end - 1;
		} else if (instr->callee) {
			weight += CALL_WEIGHT;
		} else if (instr->address && !instr->subject && instr->address->op != OP_OBJECT) {
			weight++;
		}
	}
	return USUAL_TRIPS * weight;
}

/* Of the whole loop that is left as written: the outermost that holds no nest, or else the next. */
static double weight_of_refusal(const struct plan *plan, const struct refusal *refusal)
{
	const struct region *region = plan->region;
	int at = instr_of_refusal(region, refusal);
	const struct span *loop = NULL;

	for (int begin = region->begin; at >= 0 && begin < region->end; begin++) {
		const struct span *span = plan->skeleton->flow->spans[begin];

		if (!span || span->end <= at)
			continue;
		if (begin > at && loop && holds_nest(region, span))
			break;
		loop = span;
		if (!holds_nest(region, span))
			break;
	}
	return loop ? weight_of_span(plan, loop) * frequency_of(plan, loop->begin) : 0;
}

static struct loop_summary summarise_sweep(const struct report *report, const struct plan *plan,
					   const struct sweep *sweep)
{
	struct arena *arena = report->arena;
	const struct sweep *runner = sweep->fusion ? sweep->fusion->sweep : sweep;
	const struct sweep *first = sweep->fusion ? sweep->fusion->members[0] : sweep;
	struct loop_summary loop = {
		.where = sweep->nest->where,
		.is_accepted = true,
		.is_repeated = loop_holding(plan, sweep->nest->begin) && !sweep->nest->is_slice,
		.loops = arena_printf(arena, "%s", loops_text(plan->arena, sweep)),
		.lanes = runner->lanes,
		.fused_with = first == sweep ? 0 : line_of_sweep(first),
		.is_fused = sweep->fusion != NULL,
		.has_wavefront = sweep->band_depth > 1 &&
				 wavefront_skew(sweep, sweep->band[sweep->band_depth - 2]),
		.to_threads = obstacle_to_threads(arena, plan, sweep),
		.to_vectors =
			runner->lanes ? (struct obstacle){ 0 } : obstacle_to_vectors(arena, sweep),
		.to_time_tiles = obstacle_to_time_tiles(arena, plan, sweep),
	};

	weigh_nest(arena, plan, sweep, &loop);
	return loop;
}

static struct loop_summary summarise_refusal(struct arena *arena, const struct plan *plan,
					     const struct refusal *refusal)
{
	return (struct loop_summary){ .where = refusal->where,
				      .weight = weight_of_refusal(plan, refusal),
				      .to_threads = { refusal->where, refusal_text(arena, *refusal),
						      refusal_fix(arena, *refusal) } };
}

static struct call_summary summarise_call(struct arena *arena, const struct plan *plan, int at)
{
	const struct instr *call = &plan->region->listing->instrs.at[at];
	int end = first_end_of_tiles(plan, at, NULL);

	return (struct call_summary){
		.callee = arena_printf(arena, "%s", call->subject),
		.frequency = frequency_of(plan, at),
		.is_repeated = loop_holding(plan, at) != NULL,
		.to_time_tiles = end < 0 ? (struct obstacle){ 0 } : obstacle_at(arena, plan, end),
		.unless_routine = runs_at_each_turn(plan, at) ? obstacle_at(arena, plan, at)
							      : (struct obstacle){ 0 },
	};
}

void summarise_loops(const struct report *report, const struct plan *plan,
		     struct region_summary *summary)
{
	const struct region *region = plan->region;
	struct arena *arena = report->arena;

	each (sweep, plan->sweeps)
		if ((*sweep)->nest->outermost && !(*sweep)->nest->is_check)
			push(arena, summary->loops, summarise_sweep(report, plan, *sweep));
	each (refusal, region->refusals)
		push(arena, summary->loops, summarise_refusal(arena, plan, refusal));
	each (refusal, region->host_loops)
		if (refusal->reason != REFUSE_NO_SWEEP)
			push(arena, summary->loops, summarise_refusal(arena, plan, refusal));
	each (fence, region->fences)
		if (fence->joins && region->listing->instrs.at[fence->at].callee != CALLS_REGION)
			push(arena, summary->calls, summarise_call(arena, plan, fence->at));
}
