/* Puts fused nests in place of their members. The members have passed all their own checks by now,
   and they run after all wherever a fused nest may not. Whether a `temp` array is still wanted
   shows only here: the region is ending, or a later step in the queue overwrites it.  */
#include "internal.h"

#include <string.h>

static const struct stencil_link *end_of_links(const struct stencil_fusion *fusion)
{
	return fusion->links + fusion->link_count;
}

static struct buffer *buffer_at(struct stencil_frame *frame, const stencil_word *base)
{
	for (struct buffer *buffer = frame->buffers; buffer < frame->buffers + frame->buffer_count;
	     buffer++)
		if (buffer->queue.written && (stencil_word)queued_base(buffer) == *base)
			return buffer;
	return NULL;
}

/* Bases tell buffers apart here, but two grids of different shapes may count from one. */
static bool is_ambiguous(struct stencil_frame *frame, const stencil_word *base)
{
	int count = 0;

	for (int64_t i = 0; i < frame->buffer_count; i++)
		count += frame->buffers[i].queue.used &&
			 (stencil_word)queued_base(&frame->buffers[i]) == *base;
	return count > 1;
}

/* Whether the stages from FIRST, and before END, are all the members of FUSION. */
static bool has_members(const struct stencil_fusion *fusion, const struct stage *first,
			const struct stage *end)
{
	if (!fusion || end - first < fusion->member_count)
		return false;
	for (int64_t i = 1; i < fusion->member_count; i++)
		if (first[i].nest != first->nest + i || first[i].step != first->step)
			return false;
	return true;
}

/* The fused stage for the members from FIRST, or null if their arguments do not suit it. */
static const struct stage *bind_fusion(struct stencil_frame *frame,
				       const struct stencil_fusion *fusion,
				       const struct stage *first)
{
	struct stencil_binding *binding = frame->fused_binding;
	struct stage *trial = &frame->trials[first - frame->stages];
	stencil_word *args = frame->fused_words + (first - frame->stages) * frame->fused_share;

	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++) {
		const stencil_word *from = first[link->member].args + link->from;

		if (link->flags & STENCIL_UNSTORED && is_ambiguous(frame, from))
			return NULL;
		if (!(link->flags & STENCIL_REPEATS))
			memcpy(args + link->to, from, (size_t)link->bytes);
		else if (memcmp(args + link->to, from, (size_t)link->bytes) != 0)
			return NULL;
	}
	fusion->nest->bind(frame, args, binding);
	if (binding->verdict != STENCIL_TILE ||
	    is_empty(&binding->box, fusion->nest->phase->rank) ||
	    (binding->scratch_bytes && !reserve_private_memory(frame, binding->scratch_bytes)))
		return NULL;
	narrow_core(frame, fusion->nest->phase, &binding->core);
	*trial =
		(struct stage){ fusion->nest, kernel_of(frame->region, fusion->nest, &binding->box),
				args, binding->box, first->step };
	return trial;
}

static bool overwrites(const struct stencil_fusion *fusion, const struct stencil_link *base,
		       const struct stage *later, const struct stage *stage)
{
	if (!later || later->nest != stage->nest || later->args[base->to] != stage->args[base->to])
		return false;
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++)
		if (link->flags & STENCIL_SHAPES &&
		    memcmp(later->args + link->to, stage->args + link->to, (size_t)link->bytes) !=
			    0)
			return false;
	return true;
}

static bool loses_nothing(struct stencil_frame *frame, const struct stencil_fusion *fusion,
			  const struct stage *fused)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++) {
		const struct buffer *buffer = link->flags & STENCIL_UNSTORED
						      ? buffer_at(frame, fused->args + link->to)
						      : NULL;

		if (buffer && buffer->wanted && !overwrites(fusion, link, buffer->rewriter, fused))
			return false;
	}
	return true;
}

/* STAGE may read all its fields, but for those that the fused stage OWNER knows to be unread. */
static void note_uses(struct stencil_frame *frame, const struct stage *stage,
		      const struct stage *owner)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		struct buffer *buffer =
			buffer_at(frame, stage->args + stage->nest->fields[i].base_word);

		if (buffer && (!owner || buffer->unread_by != owner)) {
			buffer->wanted = true;
			buffer->rewriter = NULL;
		}
	}
}

static void note_unstored(struct stencil_frame *frame, const struct stencil_fusion *fusion,
			  const struct stage *fused, bool runs)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++) {
		struct buffer *buffer = link->flags & STENCIL_UNSTORED
						? buffer_at(frame, fused->args + link->to)
						: NULL;

		if (!buffer)
			continue;
		buffer->queue.unstored |= runs;
		/* The members may read more than the fused nest would, of what they do not write.
		 */
		buffer->wanted |= !runs;
		buffer->unread_by = link->flags & STENCIL_UNREAD ? fused : NULL;
		buffer->rewriter = link->flags & STENCIL_REWRITTEN ? fused : NULL;
	}
}

/* The first of the members that end before END; or else the last stage before it. */
static const struct stage *group_before(const struct stencil_frame *frame, const struct stage *end,
					bool on_device)
{
	const struct stage *first = end - 1;

	while (first > frame->stages && first->nest->is_later_member[on_device] &&
	       first[-1].nest == first->nest - 1)
		first--;
	return first;
}

struct batch fuse_queue(struct stencil_frame *frame, bool on_device)
{
	struct stage *const last = frame->fused_stages + frame->stage_count, *placed = last;

	for (struct buffer *buffer = frame->buffers; buffer < frame->buffers + frame->buffer_count;
	     buffer++) {
		buffer->wanted = !frame->closing;
		buffer->rewriter = buffer->unread_by = NULL;
	}
	for (const struct stage *end = frame->stages + frame->stage_count; end > frame->stages;) {
		const struct stage *first = group_before(frame, end, on_device);
		const struct stencil_fusion *fusion = first->nest->fusion[on_device];
		const struct stage *fused = has_members(fusion, first, end) && !frame->whole
						    ? bind_fusion(frame, fusion, first)
						    : NULL;
		bool runs = fused && loses_nothing(frame, fusion, fused);

		if (fused)
			note_unstored(frame, fusion, fused, runs);
		if (runs)
			*--placed = *fused;
		frame->fused |= runs;
		while (end > first) {
			note_uses(frame, --end, fused);
			if (!runs)
				*--placed = *end;
		}
	}
	return (struct batch){ placed, last };
}
