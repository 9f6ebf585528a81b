/* A routine sees only the subscripts that it is given. So one array may come as a row, as a shifted
   window, or as every other cell. Each such view is put in the terms of the buffer on record.

       u + k * n, stride 8             row k of U
       u + n + 1, strides 8n and 8     U, one further along both axes
       u, strides 16n and 16           U, on a track of density 2  */
#include "regrid.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FACTOR = 4, MOST_OFFSET = 64 };

/* A view's subscript K is the buffer's subscript AXIS[K], times FACTOR, from its ORIGIN. */
struct embedding {
	const struct buffer *buffer;
	int axis[RANK];
	int64_t factor[RANK], origin[RANK];
	/* The further cells of the buffer that one element covers. */
	int64_t extra;
	struct stencil_box box;
};

bool needs_measuring(const struct stencil_nest *nest)
{
	for (int64_t i = 0; i < nest->field_count; i++)
		if (nest->fields[i].footprint.uniform_axes)
			return true;
	return false;
}

void measure_offsets(struct derived_nest *draft, const struct stencil_binding *binding)
{
	for (int64_t i = 0; i < draft->nest.field_count; i++) {
		struct stencil_footprint *footprint = &draft->fields[i].footprint;
		const struct stencil_box *box = &binding->views[i].box;

		for (int d = 0; d < draft->phase.rank && !is_empty(box, draft->fields[i].rank);
		     d++) {
			struct stencil_offsets offsets = { box->low[d] - binding->box.low[d],
							   box->high[d] - binding->box.high[d] };

			if (!has_axis(footprint->uniform_axes, d) || offsets.low < -MOST_OFFSET ||
			    offsets.high > MOST_OFFSET)
				continue;
			footprint->bounded_axes |= INT64_C(1) << d;
			footprint->tracks[d] = (struct stencil_track){ d, 1, 1 };
			footprint->reads[d] = footprint->writes[d] = offsets;
		}
	}
}

/* Each of the view's strides must be one of the buffer's, or at equal ranks a small multiple. */
static bool match_strides(struct embedding *embedding, const struct stencil_field *field,
			  const struct stencil_view *view)
{
	const struct buffer *buffer = embedding->buffer;
	int d = 0;

	for (int k = 0; k < field->rank; k++, d++) {
		while (field->rank < buffer->rank && d < buffer->rank &&
		       buffer->view.stride[d] != view->stride[k])
			d++;
		if (d == buffer->rank || view->stride[k] <= 0 ||
		    view->stride[k] % buffer->view.stride[d] ||
		    view->stride[k] / buffer->view.stride[d] > MOST_FACTOR)
			return false;
		embedding->axis[k] = d;
		embedding->factor[d] = view->stride[k] / buffer->view.stride[d];
		embedding->box.low[d] = view->box.low[k] * embedding->factor[d];
		embedding->box.high[d] = (view->box.high[k] - 1) * embedding->factor[d] + 1;
	}
	return true;
}

/* Divides the distance between the bases so that the view lies in the middle of its rows. */
static bool find_origin(struct embedding *embedding, const struct stencil_view *view)
{
	const struct stencil_view *known = &embedding->buffer->view;
	struct stencil_box *box = &embedding->box;
	int64_t bytes = view->base - known->base;
	int last = last_of_level(embedding->buffer, 0);

	for (int d = 0; d <= last; d++) {
		int64_t twice = 2 * bytes + known->stride[d];

		for (int k = d + 1; k <= last; k++)
			twice += (box->low[k] + box->high[k] - known->box.low[k] -
				  known->box.high[k]) *
				 known->stride[k];
		embedding->origin[d] = divide_down(twice, 2 * known->stride[d]);
		bytes -= embedding->origin[d] * known->stride[d];
		box->low[d] += embedding->origin[d];
		box->high[d] += embedding->origin[d];
	}
	return !bytes;
}

static bool embed(struct embedding *embedding, const struct buffer *buffer,
		  const struct stencil_field *field, const struct stencil_view *view)
{
	struct buffer joined = *buffer;
	int64_t last = buffer->rank - 1;

	*embedding = (struct embedding){ .buffer = buffer };
	for (int d = 0; d <= last; d++) {
		if (buffer->view.stride[d] <= 0)
			return false;
		embedding->box.high[d] = 1;
	}
	embedding->extra = (field->element_bytes - 1) / buffer->view.stride[last];
	if (!match_strides(embedding, field, view) || !find_origin(embedding, view) ||
	    (embedding->extra && field->element_bytes % buffer->view.stride[last]))
		return false;
	embedding->box.high[last] += embedding->extra;
	joined.view.box = hull_of(&buffer->view.box, &embedding->box, buffer->rank);
	return rows_fit(&joined);
}

static bool is_finer(const struct buffer *buffer, const struct stencil_field *field,
		     const struct stencil_view *view)
{
	bool is_so = buffer->rank > field->rank;

	for (int d = 0; d < field->rank; d++)
		is_so |= buffer->view.stride[d] < view->stride[d];
	return is_so;
}

/* An operand that shares memory with the view; or else a finer buffer that was one not long ago. */
static bool find_embedding(struct embedding *embedding, const struct claims *claims,
			   const struct stencil_field *field, const struct stencil_view *view)
{
	const struct context *context = claims->context;
	struct span span = { 0 };

	if (field->flags & (STENCIL_PRIVATE | STENCIL_OUTLIVES) || field->footprint.seam_axes ||
	    is_empty(&view->box, field->rank))
		return false;
	for (int64_t i = 0; i < context->operand_count; i++)
		if (context->operands[i].buffer->view.base == view->base &&
		    is_same_grid(context->operands[i].buffer, field, view))
			return false;
	for (int64_t i = 0; i < claims->count; i++) {
		const struct claim *claim = claims->at[i];
		const struct buffer *buffer = &claim->buffer;

		if (claim->epoch != claims->epoch || buffer->tables != field->tables ||
		    buffer->rank < field->rank || (buffer->tables && buffer->rank > field->rank) ||
		    (claim->operand < 0 && !is_finer(buffer, field, view)))
			continue;
		if (!span.low) {
			struct buffer own = buffer_for(field, view);

			if (!is_plausible(&own))
				return false;
			span = level_span(&own, view->base, 0);
		}
		if (buffer->data.count &&
		    share_bytes(span, level_span(buffer, buffer->view.base, 0)) &&
		    embed(embedding, buffer, field, view))
			return true;
	}
	return false;
}

bool needs_embedding(const struct claims *claims, const struct submission *submission)
{
	struct embedding embedding;

	for (int64_t i = 0; i < submission->nest->field_count; i++)
		if (find_embedding(&embedding, claims, &submission->nest->fields[i],
				   &submission->binding->views[i]))
			return true;
	return false;
}

static void move_axis(struct stencil_footprint *footprint, int d, const struct embedding *embedding)
{
	struct stencil_track *track = &footprint->tracks[d];
	int axis = embedding->axis[track->subscript];
	int64_t origin = embedding->origin[axis] * track->spacing,
		extra = (axis + 1 == embedding->buffer->rank ? embedding->extra : 0) *
			track->spacing,
		slack = track->density > 1 ? embedding->factor[axis] * (track->density - 1) : 0;

	track->subscript = axis;
	track->density *= embedding->factor[axis];

	int64_t low = divide_down(origin, track->density),
		high = divide_down(origin + extra + slack, track->density);

	footprint->reads[d].low += low;
	footprint->reads[d].high += high;
	footprint->writes[d].low += low;
	footprint->writes[d].high += high;
}

void embed_views(const struct claims *claims, struct derived_nest *draft,
		 struct stencil_binding *binding)
{
	struct embedding embedding;

	for (int64_t i = 0; i < draft->nest.field_count; i++) {
		struct stencil_field *field = &draft->fields[i];
		struct stencil_view *view = &binding->views[i];

		if (!find_embedding(&embedding, claims, field, view))
			continue;
		for (int d = 0; d < draft->phase.rank; d++)
			if (has_axis(field->footprint.bounded_axes, d))
				move_axis(&field->footprint, d, &embedding);
		field->rank = embedding.buffer->rank;
		view->base = embedding.buffer->view.base;
		view->box = embedding.box;
		memcpy(view->stride, embedding.buffer->view.stride, sizeof view->stride);
		if (embedding.extra)
			field->element_bytes = view->stride[field->rank - 1];
	}
}
