/* Joins stages into groups, by the buffers that they really use.

       v[i][j] = u[i-1][j] + u[i+1][j]       axes i and j
       w[i][j] = v[i][j] + w[i][j-1]         joins, but j is lost: the stage is not parallel there
       u[i][j] = w[j][i]                     begins a new group: W's footprint is unbounded along i
 */
#include "group.h"

#include <stdlib.h>
#include <string.h>

/* An axis no longer than this is taken for an index of variables or time levels. */
enum { SHORT_AXIS = 8 };

/* What the group's stages so far do to one buffer. */
struct history {
	bool read, written;
	/* The axes along which some stage's footprint is unbounded; and some writer's. */
	uint8_t unbounded, unbounded_writes;
};

struct candidate {
	struct group group;
	int64_t heaviest_work, heaviest_axis;
};

/* Accumulators that need the points in order allow cuts only along the outermost axis. */
static int64_t parallel_axes_of(const struct stage *stage)
{
	int64_t axes = stage->whole ? 0 : stage->nest->parallel_axes;

	return stage->nest->ordered ? axes & -axes : axes;
}

/* As a bit: the outermost parallel axis that is not short, or else the longest. */
static int64_t main_axis_of(const struct stage *stage)
{
	int64_t axis = 0, longest = 0;

	for (int d = 0; d < rank_of(stage) && longest <= SHORT_AXIS; d++)
		if (has_axis(parallel_axes_of(stage), d) &&
		    stage->box.high[d] - stage->box.low[d] > longest) {
			axis = INT64_C(1) << d;
			longest = stage->box.high[d] - stage->box.low[d];
		}
	return axis;
}

static bool runs_alone(const struct stage *stage)
{
	return stage->nest->ordered || !parallel_axes_of(stage);
}

static bool may_follow(const struct stage *first, const struct stage *stage)
{
	return rank_of(stage) == rank_of(first) && !runs_alone(first) && !runs_alone(stage) &&
	       (stage->step == first->step || stage->nest->phase->tile_steps != 1);
}

/* The axes along which STAGE may depend on a far point of an earlier one. */
static int64_t far_axes(const struct stage *stage, const struct history *histories)
{
	int64_t axes = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];

		if (stage->uses[i].buffer < 0)
			continue;

		struct history history = histories[stage->uses[i].buffer];

		if (field->flags & STENCIL_WRITTEN && (history.read || history.written))
			axes |= ~field->footprint.bounded_axes | history.unbounded;
		else if (history.written)
			axes |= ~field->footprint.bounded_axes | history.unbounded_writes;
	}
	return axes;
}

static void note_uses(const struct stage *stage, struct history *histories)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];
		uint8_t unbounded = (uint8_t)~field->footprint.bounded_axes;

		if (stage->uses[i].buffer < 0)
			continue;

		struct history *history = &histories[stage->uses[i].buffer];

		history->unbounded |= unbounded;
		history->read |= field->flags & STENCIL_READ;
		if (field->flags & STENCIL_WRITTEN) {
			history->written = true;
			history->unbounded_writes |= unbounded;
		}
	}
}

static int64_t radius_of(const struct stencil_field *field, int d)
{
	struct stencil_offsets reads = field->footprint.reads[d],
			       writes = field->footprint.writes[d];

	if (!has_axis(field->footprint.bounded_axes, d))
		return 0;
	return max(field->flags & STENCIL_READ ? max(-reads.low, reads.high) : 0,
		   field->flags & STENCIL_WRITTEN ? max(-writes.low, writes.high) : 0);
}

/* Until the group is finished, its INTERIOR is only what no access leaps to or from. */
static void add_stage(struct candidate *candidate, const struct stage *stage)
{
	struct group *group = &candidate->group;
	int64_t work = work_of(stage);

	group->batch.end = stage + 1;
	group->axes &= parallel_axes_of(stage);
	group->periodic_axes |= stage->nest->seam_axes;
	if (work > candidate->heaviest_work) {
		candidate->heaviest_work = work;
		candidate->heaviest_axis = main_axis_of(stage);
	}
	for (int d = 0; d < group->rank; d++) {
		group->hull.low[d] = min(group->hull.low[d], stage->box.low[d]);
		group->hull.high[d] = max(group->hull.high[d], stage->box.high[d]);
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			if (stage->uses[i].buffer >= 0)
				group->radius[d] = max(group->radius[d],
						       radius_of(&stage->nest->fields[i], d));
		if (!has_axis(stage->nest->seam_axes, d))
			continue;
		group->interior.low[d] = max(group->interior.low[d], stage->unwrapped.low[d]);
		group->interior.high[d] = min(group->interior.high[d], stage->unwrapped.high[d]);
	}
}

/* A periodic axis with too little interior is not cut. */
static struct group finished(struct group group, const struct tuning *tuning)
{
	struct stencil_box unwrapped = group.interior;

	group.interior = group.hull;
	group.periodic_axes &= group.batch.end - group.batch.first > 1 ? group.axes : 0;
	for (int d = 0; d < group.rank; d++) {
		if (!has_axis(group.periodic_axes, d))
			continue;

		int64_t low = max(unwrapped.low[d] + group.radius[d], group.hull.low[d]),
			high = min(unwrapped.high[d] - group.radius[d], group.hull.high[d]),
			least = d + 1 == group.rank ? tuning->periodic_row : tuning->periodic_cells;

		if (high - low < least ||
		    (high - low) * 100 <=
			    (group.hull.high[d] - group.hull.low[d]) * tuning->interior_percent) {
			group.axes &= ~(INT64_C(1) << d);
			continue;
		}
		group.interior.low[d] = low;
		group.interior.high[d] = high;
	}
	group.periodic_axes &= group.axes;
	return group;
}

struct group next_group(struct batch rest, int64_t needed, const struct tuning *tuning)
{
	struct history histories[count_buffers(rest)];
	struct candidate best = { .group = { .batch = rest,
					     .rank = rank_of(rest.first),
					     .axes = ~0,
					     .hull = rest.first->box } };

	memset(histories, 0, sizeof histories);
	for (int d = 0; d < RANK; d++) {
		best.group.interior.low[d] = -STENCIL_FAR;
		best.group.interior.high[d] = STENCIL_FAR;
	}
	add_stage(&best, rest.first);
	for (const struct stage *stage = rest.first + 1;
	     stage < rest.end && may_follow(rest.first, stage); stage++) {
		struct candidate longer = best;

		note_uses(stage - 1, histories);
		add_stage(&longer, stage);
		longer.group.axes &= ~far_axes(stage, histories);
		if ((needed ? needed : longer.heaviest_axis) & ~finished(longer.group, tuning).axes)
			break;
		best = longer;
	}
	return finished(best.group, tuning);
}

struct group first_repeating_group(struct batch rest, const struct tuning *tuning)
{
	struct group group = next_group(rest, 0, tuning);

	while (group.batch.end < rest.end && group.batch.end->step == rest.first->step)
		group = next_group((struct batch){ group.batch.end, rest.end }, 0, tuning);
	return group;
}
