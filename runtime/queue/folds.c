/* Folds one long loop over a grid into rows and planes.

       for (c = first; c < end; c++)                                  c is (z, y, x)
	   v[c] = u[c - 1] + u[c + 1] + u[c - row] + u[c + plane];    one buffer, read at [-1, 1]

   The compiler makes a field of each far neighbour. Their distances tell the strides. A row's last
   cell has the next row's first for a neighbour, so the inner axes have seams. Any strides give
   true footprints; the right ones give small ones. A loop over an array that other nests see in
   rows, as a copy may be, takes their strides.  */
#include "regrid.h"

#include <stdlib.h>

/* A row has more cells than this, and a plane more rows. No neighbour is further off. */
enum { REACH = 8 };

static bool follows_loop(const struct stencil_field *field, const struct stencil_view *view)
{
	const struct stencil_footprint *footprint = &field->footprint;

	return field->rank == 1 && !field->tables && footprint->bounded_axes &&
	       footprint->tracks[0].spacing == 1 && footprint->tracks[0].density == 1 &&
	       view->stride[0] > 0 && !is_empty(&view->box, 1);
}

/* Whether BASE lies a whole number of VIEW's elements from its own, and at most NEAR. */
static bool is_near(const struct stencil_view *view, const char *base, int64_t near)
{
	int64_t bytes = (int64_t)((uintptr_t)view->base - (uintptr_t)base);

	return !(bytes % view->stride[0]) && llabs(bytes / view->stride[0]) <= near;
}

static int64_t centre_of(const struct stencil_field *field)
{
	struct stencil_offsets offsets = field->flags & STENCIL_READ ? field->footprint.reads[0]
								     : field->footprint.writes[0];

	return (offsets.low + offsets.high) / 2;
}

static void learn_stride(struct grid *grid, int64_t cells)
{
	if (cells <= REACH)
		return;
	if (!grid->row || cells < grid->row / REACH) {
		grid->plane = grid->row;
		grid->row = cells;
	} else if (cells < grid->row) {
		grid->row = cells;
	} else if (cells > REACH * grid->row && (!grid->plane || cells < grid->plane)) {
		grid->plane = cells;
	}
}

/* A buffer of rows or planes through which VIEW runs; or null. */
static const struct buffer *grid_under(const struct claims *claims,
				       const struct stencil_field *field,
				       const struct stencil_view *view)
{
	for (int64_t i = 0; i < claims->count && follows_loop(field, view); i++) {
		const struct buffer *buffer = &claims->at[i]->buffer;
		const int64_t *stride = buffer->view.stride + buffer->rank - 1;
		char *middle =
			view->base + (view->box.low[0] + view->box.high[0]) / 2 * view->stride[0];

		if (claims->at[i]->epoch != claims->epoch || buffer->rank < 2 || buffer->rank > 3 ||
		    buffer->tables || *stride != view->stride[0] ||
		    !find_span(&buffer->data, (struct span){ middle, middle + 1 }) ||
		    (view->base - buffer->view.base) % *stride)
			continue;
		if (stride[-1] > *stride && !(stride[-1] % *stride) &&
		    buffer->view.stride[0] >= stride[-1] &&
		    !(buffer->view.stride[0] % stride[-1]) &&
		    (view->box.high[0] - view->box.low[0]) * *stride > stride[-1])
			return buffer;
	}
	return NULL;
}

static int rank_of_fold(const struct chart *chart)
{
	return chart->stride[2] ? 3 : 2;
}

bool needs_fold(struct grid *grid, const struct claims *claims, const struct submission *submission,
		struct chart *chart)
{
	const struct stencil_nest *nest = submission->nest;
	const struct stencil_view *views = submission->binding->views;
	int64_t points = submission->binding->box.high[0] - submission->binding->box.low[0];

	if (nest->phase->rank != 1 || nest->seam_axes || !nest->parallel_axes || nest->ordered ||
	    nest->has_fences || submission->binding->verdict != STENCIL_TILE)
		return false;
	for (int64_t i = 0; i < nest->field_count && grid->rank > 1; i++) {
		const struct buffer *buffer = grid_under(claims, &nest->fields[i], &views[i]);

		for (int d = 0; buffer && d < buffer->rank; d++)
			chart->stride[d] = buffer->view.stride[d] / views[i].stride[0];
		if (buffer)
			return true;
	}
	for (int64_t i = 0; i < nest->field_count; i++)
		for (int64_t k = 0; k < i; k++)
			if (views[i].root == views[k].root &&
			    views[i].stride[0] == views[k].stride[0] &&
			    follows_loop(&nest->fields[i], &views[i]) &&
			    follows_loop(&nest->fields[k], &views[k]) &&
			    is_near(&views[i], views[k].base, points / REACH))
				learn_stride(grid, llabs((views[i].base - views[k].base) /
								 views[i].stride[0] +
							 centre_of(&nest->fields[i]) -
							 centre_of(&nest->fields[k])));
	if (!grid->row)
		return false;
	chart->stride[0] = (grid->plane + grid->row / 2) / grid->row * grid->row;
	chart->stride[grid->plane > 0] = grid->row;
	chart->stride[1 + (grid->plane > 0)] = 1;
	return true;
}

/* The base from which all nests count the array of view NUMBER. The earlier views have theirs. */
static char *common_base(const struct claims *claims, const struct stencil_view *views,
			 int64_t number, int64_t near)
{
	const struct stencil_view *view = &views[number];

	if (is_near(view, view->root, near))
		return view->root;
	for (int64_t i = 0; i < number; i++)
		if (views[i].root == view->root && is_near(view, views[i].base, near))
			return views[i].base;
	for (int64_t i = claims->count; i--;) {
		const struct buffer *buffer = &claims->at[i]->buffer;

		if (buffer->rank == 1 && buffer->view.root == view->root &&
		    is_near(view, buffer->view.base, near))
			return buffer->view.base;
	}
	return view->base;
}

/* Widens HULL, by axis, to hold what a point touches at OFFSET along the loop. A step along an
   inner axis may carry into the next.  */
static void add_offset(const struct chart *chart, int rank, int64_t offset,
		       struct stencil_offsets *hull)
{
	struct stencil_offsets own[RANK] = { 0 };

	for (int d = 0; d < rank; d++) {
		own[d].low = own[d].high =
			divide_down(offset + chart->stride[d] / 2, chart->stride[d]);
		offset -= own[d].low * chart->stride[d];
	}
	for (int d = rank; d--;) {
		if (d + 1 < rank) {
			own[d].low -= own[d + 1].low < 0;
			own[d].high += own[d + 1].high > 0;
		}
		hull[d].low = min(hull[d].low, own[d].low);
		hull[d].high = max(hull[d].high, own[d].high);
	}
}

static void fold_offsets(const struct chart *chart, int rank, int64_t shift,
			 struct stencil_offsets *offsets)
{
	struct stencil_offsets flat = offsets[0];

	for (int d = 0; d < rank; d++)
		offsets[d] = (struct stencil_offsets){ STENCIL_FAR, -STENCIL_FAR };
	for (int64_t offset = flat.low; offset <= flat.high; offset++)
		add_offset(chart, rank, offset + shift, offsets);
}

/* Its elements lie SHIFT further from the buffer's base than from its own. */
static void fold_field(struct derived_nest *draft, struct stencil_field *field, int64_t shift,
		       struct stencil_box *unwrapped)
{
	struct stencil_footprint *footprint = &field->footprint;
	const int64_t *stride = draft->chart.stride;
	int rank = (int)draft->phase.rank;

	if (field->flags & STENCIL_READ)
		fold_offsets(&draft->chart, rank, shift, footprint->reads);
	if (field->flags & STENCIL_WRITTEN)
		fold_offsets(&draft->chart, rank, shift, footprint->writes);
	footprint->tracks[0].density = stride[0];
	for (int d = 1; d < rank; d++) {
		int64_t radius = max(max(-footprint->reads[d].low, footprint->reads[d].high),
				     max(-footprint->writes[d].low, footprint->writes[d].high)),
			extent = stride[d - 1] / stride[d];

		if (radius > 2 * (int64_t)REACH) {
			footprint->reads[d] = footprint->writes[d] = (struct stencil_offsets){ 0 };
			continue;
		}
		footprint->bounded_axes |= INT64_C(1) << d;
		footprint->tracks[d] = (struct stencil_track){ -extent, 1, stride[d] };
		if (!radius)
			continue;
		footprint->seam_axes |= INT64_C(1) << d;
		draft->nest.seam_axes |= INT64_C(1) << d;
		unwrapped->low[d] = max(unwrapped->low[d], radius);
		unwrapped->high[d] = min(unwrapped->high[d], extent - radius);
	}
}

/* Gives a folded field the subscripts of BUFFER, if the rows that it touches lie in known memory.
 */
static void take_shape(const struct buffer *buffer, const struct chart *chart,
		       struct stencil_field *field, struct stencil_view *view)
{
	int64_t cell_bytes = view->stride[0];
	struct buffer rows = *buffer;
	struct stencil_box *box = &rows.view.box, own = *box;
	struct span flat = { view->base + view->box.low[0] * cell_bytes,
			     view->base + view->box.high[0] * cell_bytes };

	own.low[0] = divide_down(view->box.low[0], chart->stride[0]);
	own.high[0] = divide_down(view->box.high[0] - 1, chart->stride[0]) + 1;
	for (int d = 0; d < buffer->rank; d++) {
		if (buffer->view.stride[d] != chart->stride[d] * cell_bytes)
			return;
		own.low[d] = d ? 0 : own.low[0];
		own.high[d] = d ? chart->stride[d - 1] / chart->stride[d] : own.high[0];
	}
	*box = own;

	struct span span = level_span(&rows, view->base, 0);

	*box = hull_of(&own, &buffer->view.box, buffer->rank);
	if (!rows_fit(&rows) || (span.low < flat.low && span.low < buffer->data.at->low) ||
	    (span.high > flat.high && span.high > buffer->data.at->high))
		return;
	field->rank = buffer->rank;
	view->box = own;
	for (int d = 0; d < buffer->rank; d++) {
		view->stride[d] = buffer->view.stride[d];
		if (has_axis(field->footprint.bounded_axes, d))
			field->footprint.tracks[d] = (struct stencil_track){ d, 1, 1 };
	}
}

void fold_nest(const struct claims *claims, struct derived_nest *draft,
	       struct stencil_binding *binding)
{
	struct chart *chart = &draft->chart;
	int rank = rank_of_fold(chart);

	chart->first = binding->box.low[0];
	chart->end = binding->box.high[0];
	draft->phase.rank = rank;
	draft->phase.free_axes = draft->nest.parallel_axes = (INT64_C(1) << rank) - 1;
	draft->phase.tile[0] = divide_up(draft->phase.tile[0], chart->stride[0]);
	binding->box.low[0] = divide_down(chart->first, chart->stride[0]);
	binding->box.high[0] = divide_down(chart->end - 1, chart->stride[0]) + 1;
	for (int d = 1; d < rank; d++) {
		binding->box.low[d] = binding->unwrapped.low[d] = 0;
		binding->box.high[d] = binding->unwrapped.high[d] =
			chart->stride[d - 1] / chart->stride[d];
	}
	for (int64_t i = 0; i < draft->nest.field_count; i++) {
		struct stencil_view *view = &binding->views[i];

		if (!follows_loop(&draft->fields[i], view)) {
			draft->fields[i].footprint = (struct stencil_footprint){ 0 };
			continue;
		}

		const struct buffer *buffer = grid_under(claims, &draft->fields[i], view);
		char *base =
			buffer ? buffer->view.base
			       : common_base(claims, binding->views, i, REACH * chart->stride[0]);
		int64_t shift = (view->base - base) / view->stride[0];

		view->base = base;
		view->box.low[0] += shift;
		view->box.high[0] += shift;
		fold_field(draft, &draft->fields[i], shift, &binding->unwrapped);
		if (buffer && buffer->rank == rank)
			take_shape(buffer, chart, &draft->fields[i], view);
	}
}
