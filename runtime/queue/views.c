/* A routine sees only the subscripts that it is given. So one array may come as a row, as a shifted
   window, or as every other cell. Each such view is put in the terms of the buffer on record.

       u + k * n, stride 8             row k of U
       u + n + 1, strides 8n and 8     U, one further along both axes
       u, strides 16n and 16           U, on a track of density 2  */
#include "regrid.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FACTOR = 4, MOST_OFFSET = 64, MOST_THIN_OFFSET = 8, FAR_OFFSET = 256 };
/* A border has less than this part of its grid. */
enum { BORDER_SHARE = 8 };

/* A view's subscript K is the buffer's subscript AXIS[K], times FACTOR, from its ORIGIN. */
struct embedding {
	const struct buffer *buffer;
	int axis[RANK];
	int64_t factor[RANK], origin[RANK];
	/* The further cells of the buffer that one element covers. */
	int64_t extra;
	struct stencil_box box;
};

/* Whether the boxes bound FIELD's offsets along axis D, which its footprint does not. They do if
   all points have the same offsets; or if both boxes are thin, as a mirrored border's are.  */
static bool find_offsets(struct stencil_offsets *offsets, const struct stencil_field *field,
			 const struct stencil_box *elements, const struct stencil_box *points,
			 int rank, int d)
{
	bool is_uniform = has_axis(field->footprint.uniform_axes, d);
	int64_t slack = is_uniform ? 0 : points->high[d] - points->low[d] - 1,
		most = is_uniform ? MOST_OFFSET : MOST_THIN_OFFSET;

	if (has_axis(field->footprint.bounded_axes, d) || field->rank != rank ||
	    field->flags & (STENCIL_PRIVATE | STENCIL_OUTLIVES) || is_empty(elements, rank))
		return false;
	*offsets = (struct stencil_offsets){ elements->low[d] - points->low[d] - slack,
					     elements->high[d] - points->high[d] + slack };
	return offsets->low >= -most && offsets->high <= most;
}

bool needs_measuring(const struct submission *submission)
{
	const struct stencil_nest *nest = submission->nest;
	const struct stencil_binding *binding = submission->binding;
	struct stencil_offsets offsets;

	for (int64_t i = 0; i < nest->field_count; i++)
		for (int d = 0; d < nest->phase->rank; d++)
			if (find_offsets(&offsets, &nest->fields[i], &binding->views[i].box,
					 &binding->box, (int)nest->phase->rank, d))
				return true;
	return false;
}

void measure_offsets(struct derived_nest *draft, const struct stencil_binding *binding)
{
	struct stencil_offsets offsets;

	for (int64_t i = 0; i < draft->nest.field_count; i++) {
		struct stencil_footprint *footprint = &draft->fields[i].footprint;

		for (int d = 0; d < draft->phase.rank; d++) {
			if (!find_offsets(&offsets, &draft->fields[i], &binding->views[i].box,
					  &binding->box, (int)draft->phase.rank, d))
				continue;
			footprint->bounded_axes |= INT64_C(1) << d;
			footprint->tracks[d] = (struct stencil_track){ d, 1, 1 };
			footprint->reads[d] = footprint->writes[d] = offsets;
		}
	}
}

static bool is_far(struct stencil_offsets offsets)
{
	return max(-offsets.low, offsets.high) > FAR_OFFSET;
}

void forget_far_offsets(struct derived_nest *draft)
{
	for (struct stencil_field *field = draft->fields;
	     field < draft->fields + draft->nest.field_count; field++) {
		struct stencil_footprint *footprint = &field->footprint;

		for (int d = 0; d < draft->phase.rank; d++) {
			if (!(field->flags & STENCIL_READ && is_far(footprint->reads[d])) &&
			    !(field->flags & STENCIL_WRITTEN && is_far(footprint->writes[d])))
				continue;
			footprint->bounded_axes &= ~(INT64_C(1) << d);
			footprint->reads[d] = footprint->writes[d] = (struct stencil_offsets){ 0 };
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

/* Twice the middle of BUFFER's rows along subscript D. They are taken to begin where the source's
   pointer shows, if its box allows that.  */
static int64_t twice_middle(const struct buffer *buffer, int d)
{
	const struct stencil_view *view = &buffer->view;
	int64_t cells = view->stride[d - 1] / view->stride[d],
		first = view->box.low[d] * view->stride[d] + (view->base - view->root);
	int64_t begin = view->box.low[d] -
			(first - divide_down(first, view->stride[d - 1]) * view->stride[d - 1]) /
				view->stride[d];

	return d + 1 == buffer->rank && view->box.high[d] <= begin + cells
		       ? 2 * begin + cells
		       : view->box.low[d] + view->box.high[d];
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
			twice += (box->low[k] + box->high[k] - twice_middle(embedding->buffer, k)) *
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

static bool is_border_of(const struct buffer *buffer, const struct stencil_field *field,
			 const struct stencil_view *view)
{
	return volume_of(&view->box, field->rank) <
	       volume_of(&buffer->view.box, buffer->rank) / BORDER_SHARE;
}

/* The compiler may have put the end of a row before the start of the next. */
static bool has_terms_of(const struct buffer *buffer, const struct stencil_field *field,
			 const struct stencil_view *view)
{
	return buffer->view.base == view->base && is_same_grid(buffer, field, view) &&
	       rows_fit_with(buffer, field, view);
}

/* An operand; or a finer or much larger buffer that was one not long ago. */
static bool may_hold(const struct claims *claims, const struct claim *claim,
		     const struct stencil_field *field, const struct stencil_view *view)
{
	const struct buffer *buffer = &claim->buffer;

	if (claim->epoch != claims->epoch || buffer->tables != field->tables ||
	    buffer->rank < field->rank || (buffer->tables && buffer->rank > field->rank) ||
	    !buffer->data.count)
		return false;
	return claim->operand >= 0 || is_finer(buffer, field, view) ||
	       (!claim->unchecked && is_border_of(buffer, field, view) &&
		!has_terms_of(buffer, field, view));
}

/* Whether the view's SPAN meets BUFFER; or, if it MAY_ADJOIN, is a border just beyond it. */
static bool belongs_to(const struct buffer *buffer, const struct stencil_field *field,
		       const struct stencil_view *view, struct span span, bool may_adjoin)
{
	struct span known = level_span(buffer, buffer->view.base, 0);

	if (may_adjoin && buffer->view.root == view->root && buffer->rank > 1 && !buffer->tables &&
	    is_border_of(buffer, field, view)) {
		known.low -= buffer->view.stride[0];
		known.high += buffer->view.stride[0];
	}
	return share_bytes(span, known);
}

static bool find_embedding(struct embedding *embedding, const struct claims *claims,
			   const struct stencil_field *field, const struct stencil_view *view)
{
	const struct context *context = claims->context;
	struct buffer own = buffer_for(field, view);

	if (field->flags & (STENCIL_PRIVATE | STENCIL_OUTLIVES) || field->footprint.seam_axes ||
	    is_empty(&view->box, field->rank) || !is_plausible(&own))
		return false;
	for (int64_t i = 0; i < context->operand_count; i++)
		if (has_terms_of(context->operands[i].buffer, field, view))
			return false;

	struct span span = level_span(&own, view->base, 0);

	for (int may_adjoin = 0; may_adjoin < 2; may_adjoin++)
		for (int64_t i = 0; i < claims->count; i++)
			if (may_hold(claims, claims->at[i], field, view) &&
			    belongs_to(&claims->at[i]->buffer, field, view, span, may_adjoin) &&
			    embed(embedding, &claims->at[i]->buffer, field, view))
				return true;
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
