/* Whether a `temp` array is still wanted shows only here: the region is ending, or a later step in
   the queue overwrites it. So the stages are visited last first.  */
#include "fusions.h"
#include "verify.h"

#include <string.h>

/* Of one operand, at the stage being visited. */
struct liveness {
	/* Something later may read it. */
	bool wanted;
	/* The fused stage that overwrites it before that, and the one known not to read it. */
	const struct stage *rewriter, *unread_by;
	/* The first member of the latest fusion to use it, and the argument that it became. */
	const struct stage *linked_from;
	int64_t linked_to;
};

struct pass {
	const struct fusion_request *request;
	/* By stage: the fused one of which it is the first member. */
	struct stage *trials;
	struct liveness *liveness;
	struct stencil_binding *binding;
	/* The next fused stage's uses and arguments. */
	stencil_word *words;
};

static const struct stencil_link *end_of_links(const struct stencil_fusion *fusion)
{
	return fusion->links + fusion->link_count;
}

static const struct stencil_link *end_of_bases(const struct stencil_fusion *fusion)
{
	return fusion->links + fusion->base_count;
}

/* Whether the stages from FIRST, and before END, are all the members of FUSION. */
static bool has_members(const struct stencil_fusion *fusion, const struct stage *first,
			const struct stage *end)
{
	if (!fusion || end - first < fusion->member_count)
		return false;
	for (int64_t i = 0; i < fusion->member_count; i++)
		if (first[i].nest != first->nest + i || first[i].step != first->step ||
		    first[i].whole || first[i].done.count)
			return false;
	return true;
}

/* The usual sizes are compared in line. */
static bool are_equal(const struct stencil_link *link, const stencil_word *a, const stencil_word *b)
{
	if (link->bytes == sizeof *a)
		return *a == *b;
	if (link->bytes == sizeof(int))
		return !memcmp(a, b, sizeof(int));
	return !memcmp(a, b, (size_t)link->bytes);
}

static bool link_arguments(const struct stencil_fusion *fusion, const struct stage *first,
			   stencil_word *args)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++) {
		const stencil_word *from = first[link->member].args + link->from;

		if (!(link->flags & STENCIL_REPEATS))
			for (int64_t i = 0; i * (int64_t)sizeof *from < link->bytes; i++)
				args[link->to + i] = from[i];
		else if (!are_equal(link, args + link->to, from))
			return false;
	}
	return true;
}

static int find_operand(const struct context *context, const struct stencil_field *field,
			struct stencil_view view)
{
	char *base = view.base;

	for (int i = 0; i < context->operand_count; i++) {
		view.base = context->operands[i].buffer->view.base;
		if (context->operands[i].base == base &&
		    is_same_grid(context->operands[i].buffer, field, &view))
			return i;
	}
	return -1;
}

static bool is_written_by(struct batch members, int operand)
{
	for (const struct stage *stage = members.first; stage < members.end; stage++)
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			if (stage->uses[i].buffer == operand &&
			    stage->nest->fields[i].flags & STENCIL_WRITTEN)
				return true;
	return false;
}

/* The operand whose base a link carries, or -1. */
static int linked_operand(const struct stencil_link *link, const struct stage *first)
{
	return link->field < 0 ? -1 : first[link->member].uses[link->field].buffer;
}

/* Where the compiler took two arrays to be distinct, they must be so, or else only read. */
static bool keeps_arrays_apart(const struct pass *pass, const struct stencil_fusion *fusion,
			       const struct stage *first)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_bases(fusion); link++) {
		int operand = linked_operand(link, first);

		if (operand < 0)
			continue;

		struct liveness *liveness = &pass->liveness[operand];

		if (liveness->linked_from == first && liveness->linked_to != link->to &&
		    is_written_by((struct batch){ first, first + fusion->member_count }, operand))
			return false;
		liveness->linked_from = first;
		liveness->linked_to = link->to;
	}
	return true;
}

static bool find_uses(const struct pass *pass, const struct stencil_nest *nest, struct use *uses)
{
	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct stencil_field *field = &nest->fields[i];
		const struct stencil_view *view = &pass->binding->views[i];

		uses[i] = (struct use){ -1, 0 };
		if (field->flags & STENCIL_PRIVATE || is_empty(&view->box, field->rank))
			continue;
		uses[i] = use_of(find_operand(pass->request->context, field, *view), nest, field,
				 view);
		if (uses[i].buffer < 0)
			return false;
	}
	return true;
}

/* The fused stage for the members from FIRST, or null if their arguments do not suit it. */
static const struct stage *bind_fusion(struct pass *pass, const struct stencil_fusion *fusion,
				       const struct stage *first)
{
	const struct stencil_nest *nest = fusion->nest;
	struct stencil_binding *binding = pass->binding;
	struct stage *fused = &pass->trials[first - pass->request->batch.first];

	*fused = (struct stage){ .region = first->region,
				 .nest = nest,
				 .uses = (struct use *)pass->words,
				 .args = pass->words + nest->field_count,
				 .step = first->step };
	pass->words += nest->field_count + nest->word_count;
	if (!link_arguments(fusion, first, fused->args) || !keeps_arrays_apart(pass, fusion, first))
		return NULL;
	nest->bind(pass->request->frame, fused->args, binding);
	if (binding->verdict != STENCIL_TILE || is_empty(&binding->box, nest->phase->rank) ||
	    !find_uses(pass, nest, (struct use *)fused->uses) ||
	    !reserve_scratch(pass->request->context->cpu, binding->scratch_bytes))
		return NULL;
	fused->box = binding->box;
	fused->unwrapped = binding->unwrapped;
	fused->extra_costs = binding->extra_costs;
	choose_kernel(&pass->request->context->cpu->trials, fused);
	return fused;
}

/* The operand behind a link that FUSED leaves unstored, or -1. Not every member need touch it. */
static int unstored_operand(const struct pass *pass, const struct stencil_link *link,
			    const struct stage *fused)
{
	if (!(link->flags & STENCIL_UNSTORED))
		return -1;

	const struct stage *first = pass->request->batch.first + (fused - pass->trials);
	const struct stencil_link *end =
		end_of_bases(first->nest->fusion[pass->request->on_device]);
	int operand = -1;

	for (const struct stencil_link *other = link; other < end && operand < 0; other++)
		operand = other->to == link->to ? linked_operand(other, first) : -1;
	return operand;
}

static bool overwrites(const struct stencil_fusion *fusion, const struct stencil_link *base,
		       const struct stage *later, const struct stage *stage)
{
	if (!later || later->nest != stage->nest || later->args[base->to] != stage->args[base->to])
		return false;
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++)
		if (link->flags & STENCIL_SHAPES &&
		    !are_equal(link, later->args + link->to, stage->args + link->to))
			return false;
	return true;
}

static bool loses_nothing(const struct pass *pass, const struct stencil_fusion *fusion,
			  const struct stage *fused)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_bases(fusion); link++) {
		int operand = unstored_operand(pass, link, fused);

		if (operand >= 0 && pass->liveness[operand].wanted &&
		    !overwrites(fusion, link, pass->liveness[operand].rewriter, fused))
			return false;
	}
	return true;
}

/* STAGE may read all its fields, but for those that the fused stage OWNER knows to be unread. */
static void note_uses(const struct pass *pass, const struct stage *stage, const struct stage *owner)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		if (stage->uses[i].buffer < 0)
			continue;

		struct liveness *liveness = &pass->liveness[stage->uses[i].buffer];

		if (!owner || liveness->unread_by != owner) {
			liveness->wanted = true;
			liveness->rewriter = NULL;
		}
	}
}

static void note_unstored(const struct pass *pass, const struct stencil_fusion *fusion,
			  const struct stage *fused, bool runs)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_bases(fusion); link++) {
		int operand = unstored_operand(pass, link, fused);

		if (operand < 0)
			continue;

		struct liveness *liveness = &pass->liveness[operand];

		if (runs)
			skip_shadow(claim_of(&pass->request->context->operands[operand]));
		/* The members may read more than the fused nest would, of what they do not write.
		 */
		liveness->wanted |= !runs;
		liveness->unread_by = link->flags & STENCIL_UNREAD ? fused : NULL;
		liveness->rewriter = link->flags & STENCIL_REWRITTEN ? fused : NULL;
	}
}

/* The first of the members that end before END; or else the last stage before it. */
static const struct stage *members_before(const struct fusion_request *request,
					  const struct stage *end)
{
	const struct stage *first = end - 1;

	while (first > request->batch.first && first->nest->is_later_member[request->on_device] &&
	       first[-1].nest == first->nest - 1)
		first--;
	return first;
}

static bool leaves_unstored(const struct stencil_fusion *fusion)
{
	for (const struct stencil_link *link = fusion->links; link < end_of_links(fusion); link++)
		if (link->flags & STENCIL_UNSTORED)
			return true;
	return false;
}

/* A routine's nests may be merged for one call, on a grid that gives no time tiles. */
static bool costs_tiles(const struct fusion_request *request, const struct stencil_fusion *fusion,
			const struct stage *first)
{
	return !request->on_device && first->region != request->context->region &&
	       fusion->nest->phase != first->nest->phase && steps_in(request->batch) > 1 &&
	       !leaves_unstored(fusion);
}

/* Returns the end of the room for the result, or null. */
static struct stage *lay_out(struct pass *pass, struct fuser *fuser)
{
	const struct fusion_request *request = pass->request;
	int64_t count = request->batch.end - request->batch.first, words = 0,
		operands = request->context->operand_count, binding_bytes = sizeof *pass->binding;

	for (const struct stage *stage = request->batch.first; stage < request->batch.end;
	     stage++) {
		const struct stencil_fusion *fusion = stage->nest->fusion[request->on_device];

		words += fusion ? fusion->nest->field_count + fusion->nest->word_count : 0;
		if (fusion)
			binding_bytes =
				max(binding_bytes, (int64_t)binding_bytes_for(fusion->nest));
	}
	if (!reserve(&fuser->memory, &fuser->capacity,
		     2 * count * (int64_t)sizeof *pass->trials +
			     operands * (int64_t)sizeof *pass->liveness +
			     words * (int64_t)sizeof *pass->words + binding_bytes,
		     1))
		return NULL;
	pass->trials = (struct stage *)fuser->memory + count;
	pass->liveness = (struct liveness *)(pass->trials + count);
	pass->words = (stencil_word *)(pass->liveness + operands);
	pass->binding = memset(pass->words + words, 0, (size_t)binding_bytes);
	for (int64_t i = 0; i < operands; i++)
		pass->liveness[i] = (struct liveness){ .wanted = !request->is_last };
	return pass->trials;
}

struct batch fuse_batch(struct fuser *fuser, const struct fusion_request *request)
{
	struct pass pass = { .request = request };
	struct stage *const last = lay_out(&pass, fuser), *placed = last;

	if (!last)
		return request->batch;
	for (const struct stage *end = request->batch.end; end > request->batch.first;) {
		const struct stage *first = members_before(request, end);
		const struct stencil_fusion *fusion = first->nest->fusion[request->on_device];
		const struct stage *fused =
			has_members(fusion, first, end) && !costs_tiles(request, fusion, first)
				? bind_fusion(&pass, fusion, first)
				: NULL;
		bool runs = fused && loses_nothing(&pass, fusion, fused);

		if (fused)
			note_unstored(&pass, fusion, fused, runs);
		if (runs)
			*--placed = *fused;
		fuser->has_fused |= runs;
		while (end > first) {
			note_uses(&pass, --end, fused);
			if (!runs)
				*--placed = *end;
		}
	}
	return (struct batch){ placed, last };
}
