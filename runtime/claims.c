/* The checks that make the compiler's model true. A frame's checked buffers share no memory that
   any of them writes. That stays known from one nest, step and entry to the next, so a nest that
   uses known buffers costs only a look-up for each.  */
#include "replicas.h"

static const struct problem no_problem = { 0 };

struct buffer *find_buffer(struct stencil_frame *frame, const struct stencil_field *field,
			   const struct stencil_view *view)
{
	for (struct buffer *buffer = frame->buffers; buffer < frame->buffers + frame->buffer_count;
	     buffer++)
		if (is_same_grid(buffer, field, view))
			return buffer;
	return NULL;
}

void forget_buffers(struct stencil_frame *frame)
{
	while (frame->buffer_count)
		free_buffer(&frame->buffers[--frame->buffer_count]);
	frame->era++;
}

static struct buffer *add_buffer(struct stencil_frame *frame, const struct stencil_field *field,
				 const struct stencil_view *view)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a frame always has its buffers. */
	frame->buffers[frame->buffer_count] = buffer_for(field, view);
	return &frame->buffers[frame->buffer_count++];
}

static bool has_box(const struct buffer *buffer, const struct stencil_view *view)
{
	for (int d = 0; buffer->tables >> d; d++)
		if (view->box.low[d] != buffer->view.box.low[d] ||
		    view->box.high[d] != buffer->view.box.high[d])
			return false;
	return true;
}

static bool disturbs(const struct buffer *writer, const struct buffer *other)
{
	return writer->written && ((writer != other && spans_meet(&writer->data, &other->data)) ||
				   spans_meet(&writer->data, &other->table_spans));
}

static struct problem check_apart(const struct stencil_frame *frame, struct buffer *buffer)
{
	if (buffer->written && buffer->folds)
		return (struct problem){ buffer->tables ? "has rows that overlap"
							: "has subscripts that leave their row",
					 buffer->name };
	for (const struct buffer *other = frame->buffers;
	     other < frame->buffers + frame->buffer_count; other++)
		if (disturbs(buffer, other) || disturbs(other, buffer))
			return (struct problem){ "overlaps another array", buffer->name };
	buffer->unchecked = false;
	return no_problem;
}

/* The shifts hold only if memory that is written keeps the identity that the plan gave it. */
static bool keeps_identity(const struct stencil_frame *frame, struct buffer *buffer,
			   const struct stencil_field *field)
{
	if (buffer->queue.used &&
	    (buffer->queue.group != field->group ||
	     (buffer->queue.step == frame->step && buffer->queue.id != field->id)))
		buffer->queue.mixed = true;
	buffer->queue.used = true;
	buffer->queue.written |= field->flags & STENCIL_WRITTEN;
	buffer->queue.id = field->id;
	buffer->queue.group = field->group;
	buffer->queue.step = frame->step;
	return !(buffer->queue.mixed && buffer->queue.written);
}

static bool meets(const struct buffer *buffer, struct span span, bool writes)
{
	return find_span(&buffer->data, span) || (writes && find_span(&buffer->table_spans, span));
}

/* Since the buffer's tables were last checked, a store to them would have run the queue. */
static bool is_watched(const struct stencil_frame *frame, const struct buffer *buffer)
{
	return buffer->queue.used || (frame->is_ahead && buffer->claimed >= frame->ahead_since);
}

static struct problem claim_field(struct stencil_frame *frame, const struct stencil_field *field,
				  const struct stencil_view *view)
{
	struct buffer *buffer = find_buffer(frame, field, view);
	bool writes = field->flags & STENCIL_WRITTEN;

	if (!buffer && frame->buffer_count == frame->buffer_capacity)
		return (struct problem){ "is one array too many", field->name };
	if (!buffer)
		buffer = add_buffer(frame, field, view);
	/* Rows that only earlier nests used may have been freed since. */
	if (buffer->tables && buffer->era != frame->era && !has_box(buffer, view)) {
		free_buffer(buffer);
		*buffer = buffer_for(field, view);
	}
	buffer->era = frame->era;
	buffer->name = field->name;
	if (!covers(buffer, field, view) ||
	    (buffer->tables && !is_watched(frame, buffer) && !tables_unchanged(buffer))) {
		if (buffer->shadow)
			return (struct problem){ "has outgrown its copy", field->name };
		grow_buffer(buffer, field, view);
		buffer->unchecked = true;
		if (!map_buffer(buffer))
			return (struct problem){ "has rows that cannot be listed", field->name };
	}
	if (buffer->claimed == frame->submissions && (writes || buffer->written_by_claimant))
		return (struct problem){ "overlaps another array", field->name };
	buffer->claimed = frame->submissions;
	buffer->written_by_claimant = writes;
	buffer->unchecked |= writes && !buffer->written;
	buffer->written |= writes;
	for (const struct cell *cell = frame->cells; cell < frame->cells + frame->cell_count;
	     cell++)
		if ((writes || cell->written) && meets(buffer, cell->span, cell->written))
			return (struct problem){ "overlaps a scalar that the loop uses",
						 field->name };
	if (!keeps_identity(frame, buffer, field))
		return (struct problem){ "overlaps another array", field->name };
	return buffer->unchecked ? check_apart(frame, buffer) : no_problem;
}

static bool cells_overlap(const struct stencil_frame *frame)
{
	const struct cell *end = frame->cells + frame->cell_count;

	for (const struct cell *a = frame->cells; a < end; a++)
		for (const struct cell *b = frame->cells; a->written && b < end; b++)
			if (a != b && a->span.low < b->span.high && b->span.low < a->span.high)
				return true;
	return false;
}

struct problem claim_memory(struct stencil_frame *frame, const struct stencil_nest *nest)
{
	struct problem problem = no_problem;

	frame->submissions++;
	if (cells_overlap(frame))
		return (struct problem){ "two scalars of a loop overlap", NULL };
	for (int64_t i = 0; i < nest->field_count && !problem.reason; i++) {
		const struct stencil_field *field = &nest->fields[i];
		const struct stencil_view *view = &frame->binding->views[i];

		if (is_empty(&view->box, field->rank))
			continue;
		if (field->flags & STENCIL_PRIVATE) {
			struct buffer scratch = buffer_for(field, view);

			if (!rows_fit(&scratch))
				problem = (struct problem){ "has subscripts that leave their row",
							    field->name };
		} else {
			note_if_resident(view);
			problem = claim_field(frame, field, view);
		}
	}
	return problem;
}

bool awaits_queue(const struct stencil_frame *frame, struct span span, bool writes)
{
	for (const struct buffer *buffer = frame->buffers;
	     buffer < frame->buffers + frame->buffer_count; buffer++)
		if (((writes ? buffer->queue.used : buffer->queue.written) || frame->is_ahead ||
		     buffer == frame->exchanged.from || buffer == frame->exchanged.to) &&
		    meets(buffer, span, writes))
			return true;
	return false;
}
