/* Saves the copy in "sweep from U into V, test the result, copy V back to U", where the test keeps
   time tiles away and memory traffic is all that counts.

   The queue then holds a copy and the sweep after it. The first such pair runs as a sweep from V
   into U, which leaves the two arrays *exchanged* within the box. The second needs no copy, as U
   has the new values already, and its sweep overwrites V. Any other use of the queue puts the
   arrays right first. Nothing outside the box is written, or read in V.  */
#include "copy_back.h"
#include "coherence/replicas.h"

#include <stdlib.h>
#include <string.h>

int field_with(const struct stencil_nest *nest, int64_t flag)
{
	for (int i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & flag)
			return i;
	return -1;
}

stencil_word *base_in(const struct stage *stage, int field)
{
	return &stage->args[stage->nest->fields[field].base_word];
}

int field_at(const struct stage *stage, stencil_word base)
{
	int found = -1, count = 0;

	for (int i = 0; i < stage->nest->field_count; i++)
		if (*base_in(stage, i) == base) {
			found = i;
			count++;
		}
	return count == 1 ? found : -1;
}

static struct buffer grid_of(const struct operand *operand)
{
	const struct buffer *buffer = operand->buffer;
	struct buffer grid = { .rank = buffer->rank,
			       .tables = buffer->tables,
			       .view = buffer->view };

	grid.view.base = operand->base;
	return grid;
}

bool read_copy(const struct context *context, const struct stage *stage, struct copy_back *copy)
{
	int from = field_with(stage->nest, STENCIL_COPIED),
	    to = field_with(stage->nest, STENCIL_FILLED);

	if (from < 0 || stage->nest->field_count != 2 || stage->whole ||
	    stage->uses[from].buffer < 0 || stage->uses[to].buffer < 0)
		return false;
	*copy = (struct copy_back){ stage->uses[from].buffer,
				    stage->uses[to].buffer,
				    grid_of(&context->operands[stage->uses[from].buffer]),
				    grid_of(&context->operands[stage->uses[to].buffer]),
				    *stage,
				    { stage->uses[0], stage->uses[1] } };
	return copy->from.tables == copy->to.tables &&
	       !memcmp(copy->from.view.stride, copy->to.view.stride,
		       (size_t)copy->to.rank * sizeof *copy->to.view.stride);
}

bool is_owed(const struct speculation *speculation, const struct copy_back *copy)
{
	const struct copy_back *owed = &speculation->exchanged;

	return owed->from_operand == copy->from_operand && owed->to_operand == copy->to_operand &&
	       is_same_box(&owed->stage.box, &copy->stage.box, copy->to.rank);
}

bool only_fills(const struct stencil_nest *nest, int field)
{
	for (int i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_WRITTEN && i != field)
			return false;
	return !nest->ordered && nest->fields[field].flags & STENCIL_FILLED;
}

/* How far SWEEP reads the copy's target, if it also overwrites all of its source; or else -1. The
   shell runs after the rest, so no point may use another one's stores.  */
static int64_t reach_of(const struct stage *sweep, const struct copy_back *copy)
{
	int from = field_at(sweep, (stencil_word)copy->from.view.base),
	    to = field_at(sweep, (stencil_word)copy->to.view.base);

	if (from < 0 || to < 0 || sweep->uses[from].buffer != copy->from_operand ||
	    sweep->uses[to].buffer != copy->to_operand || rank_of(sweep) != copy->to.rank ||
	    !only_fills(sweep->nest, from) ||
	    !is_same_box(&sweep->box, &copy->stage.box, copy->to.rank))
		return -1;
	return sweep->nest->fields[to].reach;
}

/* The boundary shell must cost little. */
static bool has_interior(const struct stencil_box *box, int64_t rank, int64_t reach)
{
	for (int d = 0; d < rank; d++)
		if (box->high[d] - box->low[d] <=
		    reach * (d + 1 == rank ? settings.tuning.radii_in_row
					   : settings.tuning.radii_in_column))
			return false;
	return true;
}

static void exchange_cells(const stencil_word *args, const struct stencil_tile *tile,
			   stencil_word *state, void *scratch)
{
	const struct copy_back *copy = (const struct copy_back *)args;
	const struct stencil_box *box = &tile->box;
	int last = (int)copy->to.rank - 1;
	int64_t bytes = (box->high[last] - box->low[last]) * copy->to.view.stride[last], at[RANK];
	char held[1024];

	(void)state, (void)scratch;
	memcpy(at, box->low, sizeof at);
	for (int d = 0; d >= 0;) {
		char *a = element_at(&copy->from, at), *b = element_at(&copy->to, at);

		for (int64_t done = 0; done < bytes; done += sizeof held) {
			size_t size = (size_t)min(bytes - done, sizeof held);

			memcpy(held, a + done, size);
			memcpy(a + done, b + done, size);
			memcpy(b + done, held, size);
		}
		for (d = last - 1; d >= 0 && ++at[d] == box->high[d]; d--)
			at[d] = box->low[d];
	}
}

static struct stage exchange_for(struct copy_back *copy)
{
	struct stage stage = copy->stage;

	stage.uses = copy->uses;
	stage.kernel = exchange_cells;
	stage.args = (stencil_word *)copy;
	return stage;
}

/* Runs STAGE on the points within WIDTH of the edges of its box. */
static void run_shell(struct cpu *cpu, struct stage stage, int64_t width)
{
	for (int d = 0; d < stage.nest->phase->rank && width; d++) {
		struct stage low = stage, high = stage;

		stage.box.low[d] = low.box.high[d] = stage.box.low[d] + width;
		stage.box.high[d] = high.box.low[d] = stage.box.high[d] - width;
		run_stage(cpu, &low);
		run_stage(cpu, &high);
	}
}

static void run_reversed(struct cpu *cpu, struct stage stage, const struct copy_back *copy)
{
	stencil_word *from = base_in(&stage, field_at(&stage, (stencil_word)copy->from.view.base)),
		     *to = base_in(&stage, field_at(&stage, (stencil_word)copy->to.view.base)),
		     base = *from;

	*from = *to;
	*to = base;
	run_stage(cpu, &stage);
	*to = *from;
	*from = base;
}

/* Points on the shell read the borders, which only the copy's target has. So they run the usual way
   round, with the cells that they read exchanged for the while.  */
static void sweep_reversed(struct cpu *cpu, struct copy_back *copy, const struct stage *sweep,
			   int64_t reach)
{
	struct stage interior = *sweep;

	for (int d = 0; d < copy->to.rank; d++) {
		interior.box.low[d] += reach;
		interior.box.high[d] -= reach;
	}
	run_reversed(cpu, interior, copy);
	run_shell(cpu, exchange_for(copy), 2 * reach);
	run_shell(cpu, *sweep, reach);
	run_shell(cpu, exchange_for(copy), 2 * reach);
}

bool run_without_copy(struct speculation *speculation, const struct request *request)
{
	struct cpu *cpu = request->context->cpu;
	struct batch batch = request->batch;
	struct copy_back copy;

	if (batch.end - batch.first != 2 || speculation->keeps_copies ||
	    !read_copy(request->context, batch.first, &copy))
		return false;

	const struct stage *sweep = batch.first + 1;
	int64_t reach = reach_of(sweep, &copy);

	if (reach < 0 || !has_interior(&sweep->box, copy.to.rank, reach) ||
	    (speculation->is_exchanged && !is_owed(speculation, &copy)))
		return false;
	hold_signals(&cpu->signals);
	recall_operands(request->context, NULL);
	speculation->exchanged = copy;
	if (speculation->is_exchanged)
		run_stage(cpu, sweep);
	else
		sweep_reversed(cpu, &speculation->exchanged, sweep, reach);
	speculation->is_exchanged = !speculation->is_exchanged;
	if (settings.report)
		cpu->record->copies_saved++;
	return true;
}

void undo_exchange(struct speculation *speculation, const struct context *context,
		   struct batch *batch)
{
	struct copy_back copy;

	if (batch->first < batch->end && read_copy(context, batch->first, &copy) &&
	    is_owed(speculation, &copy)) {
		recall_operands(context, NULL);
		run_reversed(context->cpu, *batch->first++, &copy);
	} else {
		struct stage exchange = exchange_for(&speculation->exchanged);

		run_stage(context->cpu, &exchange);
		/* That cost more than it saved, and the next step would probably do the same. */
		speculation->keeps_copies = true;
	}
	speculation->is_exchanged = false;
}
