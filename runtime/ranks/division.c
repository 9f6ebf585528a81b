#include "division.h"

#include <stdlib.h>

bool may_be_repeated(const struct task *task)
{
	bool is_known = true;

	each_reach (reach, task)
		if (reach->flags & STENCIL_STORES && task->replicas[reach->field]) {
			struct boxes guessed =
				part_outside(&reach->box, &task->replicas[reach->field]->known);

			is_known &= !guessed.count;
			free_boxes(&guessed);
		}
	return is_known;
}

static bool stores_meet(const struct task *a, const struct task *b)
{
	each_reach (one, a)
		each_reach (other, b)
			if (one->flags & other->flags & STENCIL_STORES &&
			    one->field == other->field &&
			    boxes_meet(&one->box, &other->box,
				       a->stage->nest->fields[one->field].rank))
				return true;
	return false;
}

/* A leader must have every element that its helpers add to. */
static bool has_totals(const struct task *leader, const struct task *helper)
{
	each_reach (reach, helper)
		if (reach->flags & STENCIL_STORES &&
		    (!leader->stage ||
		     !encloses(&leader->reaches[reach - helper->reaches].box, &reach->box,
			       helper->stage->nest->fields[reach->field].rank)))
			return false;
	return true;
}

static bool is_sound(const struct division *division)
{
	for (int rank = 0; rank < division->size; rank++) {
		const struct portion *portion = &division->portions[rank];

		if (!portion->survey.stage || portion->is_twin)
			continue;
		if (portion->leader != rank) {
			if (!may_be_repeated(division->task) ||
			    !has_totals(&division->portions[portion->leader].survey,
					&portion->survey))
				return false;
			continue;
		}
		for (const struct portion *other = division->portions; other < portion; other++)
			if (other->survey.stage && !other->is_twin &&
			    other->leader == other - division->portions &&
			    stores_meet(&portion->survey, &other->survey))
				return false;
	}
	return true;
}

bool divide_stage(struct division *division, const struct task *task, const struct grid *grid)
{
	const struct stage *stage = task->stage;
	const struct stencil_phase *phase = stage->nest->phase;
	bool has_twins = may_be_repeated(task) && !phase->summed_axes;

	*division = (struct division){ task, allocate(grid->size, sizeof *division->portions),
				       (int)grid->size };
	for (int rank = 0; rank < division->size; rank++) {
		struct portion *portion = &division->portions[rank];
		struct stencil_box block = block_of(grid, rank);

		portion->tile = overlap_of(&block, &stage->box);
		portion->is_twin = projection_of(grid, rank, ~0) != rank;
		portion->leader =
			portion->is_twin ? rank : projection_of(grid, rank, ~phase->summed_axes);
		if (!is_empty(&portion->tile, phase->rank) && (has_twins || !portion->is_twin))
			portion->survey = survey_stage(stage, &portion->tile);
	}
	if (is_sound(division))
		return true;
	free_division(division);
	return false;
}

void free_division(struct division *division)
{
	for (int rank = 0; rank < division->size; rank++)
		free_task(&division->portions[rank].survey);
	free(division->portions);
}
