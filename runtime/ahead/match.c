/* Whether the queue holds a step of a relaxation, and the one that the last two foretell. */
#include "ahead.h"

#include <string.h>

static bool is_same_sweep(const struct stage *a, const struct stage *b)
{
	return a->nest == b->nest && is_same_box(&a->box, &b->box, 2);
}

/* The accumulators' first values do not matter to a kernel. */
static bool repeats(const struct stage *sweep, const struct stage *earlier)
{
	int64_t skipped = sweep->nest->state_words;

	return is_same_sweep(sweep, earlier) &&
	       !memcmp(sweep->args + skipped, earlier->args + skipped,
		       (size_t)(sweep->nest->kernel_words - skipped) * sizeof *sweep->args);
}

static bool has_plain_rows(const struct buffer *array)
{
	return array->tables ? array->view.stride[0] == sizeof(char *) : array->view.stride[0] > 0;
}

/* Whether the last stage can relax its field READ into its field FILLED. */
static bool describe(const struct request *request, int read, int filled,
		     struct relaxation *relaxation)
{
	const struct stage *sweep = request->batch.end - 1;
	const struct stencil_nest *nest = sweep->nest;
	struct buffer *arrays = relaxation->arrays;

	if (read < 0 || filled < 0 || !only_fills(nest, filled) ||
	    !(nest->fields[read].flags & (STENCIL_READS_CROSS | STENCIL_READS_SQUARE)))
		return false;
	relaxation->fields[0] = read;
	relaxation->fields[1] = filled;
	relaxation->reach = nest->fields[read].reach;
	for (int i = 0; i < 2; i++)
		arrays[i] = buffer_for(&nest->fields[relaxation->fields[i]],
				       &request->views[relaxation->fields[i]]);
	for (int d = 0; d < 2; d++)
		if (arrays[0].view.stride[d] != arrays[1].view.stride[d] ||
		    sweep->box.high[d] - sweep->box.low[d] <= 2 * relaxation->reach)
			return false;
	return relaxation->reach > 0 && relaxation->reach <= MOST_STEPS / 3 &&
	       arrays[0].tables == arrays[1].tables && has_plain_rows(&arrays[0]) &&
	       arrays[0].element_bytes == arrays[1].element_bytes &&
	       (arrays[0].tables || rows_fit(&arrays[0]));
}

static bool describe_swap(const struct speculation *speculation, const struct request *request,
			  struct relaxation *relaxation)
{
	const struct stage *sweep = request->batch.end - 1, *last = &speculation->ahead->seen[1];
	int filled = field_with(sweep->nest, STENCIL_FILLED);

	if (filled < 0 || speculation->is_exchanged)
		return false;

	int read = field_at(sweep, *base_in(last, filled));

	return describe(request, read, filled, relaxation) &&
	       field_at(last, *base_in(sweep, filled)) == read;
}

static bool describe_copy(const struct speculation *speculation, const struct request *request,
			  struct relaxation *relaxation)
{
	const struct stage *sweep = request->batch.end - 1, *last = &speculation->ahead->seen[1];
	struct copy_back copy;

	if (!read_copy(request->context, request->batch.first, &copy) ||
	    !is_same_box(&sweep->box, &copy.stage.box, 2) ||
	    (speculation->is_exchanged && !is_owed(speculation, &copy)))
		return false;

	stencil_word from = (stencil_word)copy.from.view.base, to = (stencil_word)copy.to.view.base;

	return describe(request, field_at(sweep, to), field_at(sweep, from), relaxation) &&
	       field_at(last, to) == relaxation->fields[0] &&
	       field_at(last, from) == relaxation->fields[1] &&
	       copy.to.tables == relaxation->arrays[0].tables &&
	       copy.to.view.stride[0] == relaxation->arrays[0].view.stride[0] &&
	       copy.to.view.stride[1] == relaxation->arrays[0].view.stride[1];
}

/* The odd steps will run with the last one's arguments, and so touch what it did. That memory must
   still be there, and on record, so that the host cannot change it unnoticed.  */
static bool may_repeat_last(const struct ahead *ahead, const struct request *request,
			    const struct relaxation *relaxation)
{
	const struct stage *sweep = request->batch.end - 1;

	for (int i = 0; i < sweep->nest->field_count; i++)
		if (i == relaxation->fields[0] || i == relaxation->fields[1]
			    ? ahead->strides[i] != request->views[i].stride[0]
			    : *base_in(sweep, i) != *base_in(&ahead->seen[1], i))
			return false;
	return ahead->epoch == request->epoch || repeats(sweep, &ahead->seen[1]);
}

bool follows_guess(const struct speculation *speculation, const struct request *request,
		   struct relaxation *relaxation)
{
	const struct stage *sweep = request->batch.end - 1, *seen = speculation->ahead->seen;

	relaxation->copies = request->batch.first < sweep;
	return repeats(sweep, &seen[0]) && is_same_sweep(sweep, &seen[1]) &&
	       (relaxation->copies ? describe_copy(speculation, request, relaxation)
				   : describe_swap(speculation, request, relaxation)) &&
	       may_repeat_last(speculation->ahead, request, relaxation);
}
