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
/* A seam that begins further out than this has no access that leaps. */
#define NO_SEAM (INT64_C(1) << 52)

/* What the group's stages so far do to one buffer. */
struct history {
	/* Its first use, if any. */
	const struct stage *stage;
	const struct stencil_field *field;
	bool written;
	/* The axes along which some stage's footprint does not compare with that; and some
	 * writer's. */
	uint8_t strange, strange_writes;
};

struct candidate {
	struct group group;
	int64_t heaviest_work, heaviest_axis;
	/* Of all its buffers. */
	int64_t cell_bytes;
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

static bool may_share_tiles(const struct stage *first, const struct stage *stage)
{
	return rank_of(stage) == rank_of(first) &&
	       (stage->step == first->step || stage->nest->phase->tile_steps != 1);
}

static bool may_follow(const struct stage *first, const struct stage *stage)
{
	return may_share_tiles(first, stage) && !runs_alone(first) && !runs_alone(stage);
}

/* The axes along which FIELD's offsets do not compare with those of the buffer's first use. */
static uint8_t strange_axes(const struct stage *stage, const struct stencil_field *field,
			    const struct history *history)
{
	uint8_t axes = 0;

	assert(history->stage);
	for (int d = 0; d < rank_of(stage); d++) {
		const struct stencil_track *own = &field->footprint.tracks[d],
					   *first = &history->field->footprint.tracks[d];
		bool compares = has_axis(field->footprint.bounded_axes, d) ||
				stage->box.low[d] == history->stage->box.low[d];

		int last_count = has_axis(field->footprint.last_axes, d) +
				 has_axis(history->field->footprint.last_axes, d);

		if (last_count)
			axes |= (last_count < 2 ||
				 stage->box.high[d] != history->stage->box.high[d])
				<< d;
		else if (!compares || !is_bounded(stage, field, d) ||
			 (field != history->field && memcmp(own, first, sizeof *own) != 0))
			axes |= 1 << d;
	}
	return axes;
}

/* The axes along which STAGE may depend on a far point of an earlier one. */
static int64_t far_axes(const struct stage *stage, const struct history *histories)
{
	int64_t axes = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];

		if (stage->uses[i].buffer < 0)
			continue;

		const struct history *history = &histories[stage->uses[i].buffer];

		if (field->flags & STENCIL_WRITTEN && history->stage)
			axes |= strange_axes(stage, field, history) | history->strange;
		else if (history->written)
			axes |= strange_axes(stage, field, history) | history->strange_writes;
	}
	return axes;
}

/* Returns the bytes for each cell of the buffers that are new. */
static int64_t note_uses(const struct stage *stage, struct history *histories)
{
	int64_t cell_bytes = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];

		if (stage->uses[i].buffer < 0)
			continue;

		struct history *history = &histories[stage->uses[i].buffer];

		if (!history->stage) {
			*history = (struct history){ .stage = stage, .field = field };
			cell_bytes += stage->uses[i].cell_bytes;
		}
		history->strange |= strange_axes(stage, field, history);
		if (field->flags & STENCIL_WRITTEN) {
			history->written = true;
			history->strange_writes = history->strange;
		}
	}
	return cell_bytes;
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
		if (!has_axis(stage->nest->seam_axes, d) || stage->unwrapped.low[d] < -NO_SEAM)
			continue;
		group->periodic_axes |= INT64_C(1) << d;
		group->interior.low[d] = max(group->interior.low[d], stage->unwrapped.low[d]);
		group->interior.high[d] = min(group->interior.high[d], stage->unwrapped.high[d]);
	}
}

/* A periodic axis with too little interior is not cut. */
static struct group finished(const struct candidate *candidate, const struct tuning *tuning)
{
	struct group group = candidate->group;
	int64_t row = max(tuning->periodic_row_bytes / max(candidate->cell_bytes, 1),
			  tuning->periodic_cells);
	struct stencil_box unwrapped = group.interior;

	group.interior = group.hull;
	group.periodic_axes &= group.batch.end - group.batch.first > 1 ? group.axes : 0;
	for (int d = 0; d < group.rank; d++) {
		if (!has_axis(group.periodic_axes, d))
			continue;

		int64_t low = max(unwrapped.low[d] + group.radius[d], group.hull.low[d]),
			high = min(unwrapped.high[d] - group.radius[d], group.hull.high[d]),
			least = d + 1 == group.rank ? row : tuning->periodic_cells;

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

/* A short leading axis before long ones is no space. Cutting it would only add skew. */
static struct group without_variables(struct group group)
{
	int d = 0;

	while (d < group.rank && group.hull.high[d] - group.hull.low[d] <= SHORT_AXIS)
		d++;
	if (d == group.rank || !has_axis(group.axes, d) ||
	    group.hull.high[d] - group.hull.low[d] <= (int64_t)SHORT_AXIS * SHORT_AXIS)
		return group;
	group.first_axis = d;
	group.axes &= -(INT64_C(1) << d);
	group.periodic_axes &= group.axes;
	while (d--) {
		group.interior.low[d] = group.hull.low[d];
		group.interior.high[d] = group.hull.high[d];
	}
	return group;
}

/* Returns the group of REST's first stage alone. */
static struct candidate begin_group(struct batch rest)
{
	struct candidate first = { .group = { .batch = rest,
					      .rank = rank_of(rest.first),
					      .axes = ~0,
					      .hull = rest.first->box } };

	for (int d = 0; d < RANK; d++) {
		first.group.interior.low[d] = -STENCIL_FAR;
		first.group.interior.high[d] = STENCIL_FAR;
	}
	add_stage(&first, rest.first);
	return first;
}

static bool runs_in_slabs(const struct stage *stage)
{
	return !stage->whole && (has_axis(stage->nest->parallel_axes, 0) ||
				 (stage->nest->runs_in_slabs && !stage->chart));
}

struct group next_pipeline(struct batch rest)
{
	struct history histories[count_buffers(rest)];
	struct candidate all = begin_group(rest);

	memset(histories, 0, sizeof histories);
	for (const struct stage *stage = rest.first + 1; stage < rest.end; stage++) {
		note_uses(stage - 1, histories);
		if (!runs_in_slabs(rest.first) || !runs_in_slabs(stage) ||
		    !may_share_tiles(rest.first, stage) || has_axis(far_axes(stage, histories), 0))
			break;
		add_stage(&all, stage);
	}
	all.group.axes = runs_in_slabs(rest.first);
	all.group.is_pipeline = true;
	all.group.periodic_axes &= 1;
	all.group.interior = all.group.hull;
	return all.group;
}

struct group next_group(struct batch rest, int64_t needed, const struct tuning *tuning)
{
	struct history histories[count_buffers(rest)];
	struct candidate best = begin_group(rest);

	memset(histories, 0, sizeof histories);
	for (const struct stage *stage = rest.first + 1;
	     stage < rest.end && may_follow(rest.first, stage); stage++) {
		struct candidate longer = best;

		longer.cell_bytes += note_uses(stage - 1, histories);
		add_stage(&longer, stage);
		longer.group.axes &= ~far_axes(stage, histories);
		if ((needed ? needed : longer.heaviest_axis) & ~finished(&longer, tuning).axes)
			break;
		best = longer;
	}
	return needed ? finished(&best, tuning) : without_variables(finished(&best, tuning));
}
