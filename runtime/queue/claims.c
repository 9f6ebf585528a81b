#include "claims.h"
#include "coherence/replicas.h"
#include "verify.h"

#include <stdlib.h>

enum {
	/* Buffers on record beyond the operands. */
	MOST_IDLE = 256,
	/* Operations between two readings of the mappings. */
	MAPPING_WORK = 20000000,
};

static const struct objection no_objection = { 0 };
const char clash[] = "overlaps another array", own_clash[] = "overlaps another array";

static struct claim *find_claim(const struct claims *claims, const struct stencil_field *field,
				const struct stencil_view *view)
{
	for (int64_t i = claims->count; i--;)
		if (claims->at[i]->buffer.view.base == view->base &&
		    is_same_grid(&claims->at[i]->buffer, field, view))
			return claims->at[i];
	return NULL;
}

void release_operands(struct claims *claims, int64_t kept)
{
	struct context *context = claims->context;

	while (context->operand_count > kept)
		claim_of(&context->operands[--context->operand_count])->operand = -1;
}

/* Those that the submission of number FIRST, or a later one, has claimed. */
static void forget_idle(struct claims *claims, int64_t first)
{
	int64_t kept = 0;

	for (int64_t i = 0; i < claims->count; i++) {
		struct claim *claim = claims->at[i];

		if (claim->operand >= 0 || claim->submission < first) {
			claims->at[kept++] = claim;
			continue;
		}
		free_shadow(claim);
		free_buffer(&claim->buffer);
		free(claim);
	}
	claims->count = kept;
	claims->generation++;
}

void forget_claims(struct claims *claims)
{
	assert(!claims->context->operand_count);
	forget_idle(claims, 0);
}

void forget_claims_of(struct claims *claims, const struct submission *submission)
{
	claims->submissions++;
	for (int64_t i = 0; i < submission->nest->field_count; i++) {
		struct claim *claim = find_claim(claims, &submission->nest->fields[i],
						 &submission->binding->views[i]);

		if (claim)
			claim->submission = claims->submissions;
	}
	forget_idle(claims, claims->submissions);
}

static struct claim *add_claim(struct claims *claims, const struct stencil_field *field,
			       const struct stencil_view *view)
{
	struct claim *claim;

	if (claims->count - claims->context->operand_count >= MOST_IDLE)
		forget_idle(claims, 0);
	if (!reserve(&claims->at, &claims->capacity, claims->count + 1, sizeof(struct claim *)) ||
	    !reserve(&claims->context->operands, &claims->operand_capacity, claims->count + 1,
		     sizeof(struct operand)) ||
	    !(claim = malloc(sizeof *claim)))
		return NULL;
	*claim = (struct claim){ buffer_for(field, view), .operand = -1 };
	return claims->at[claims->count++] = claim;
}

struct span hull_of_data(const struct buffer *buffer)
{
	return buffer->data.count ? (struct span){ buffer->data.at[0].low,
						   buffer->data.at[buffer->data.count - 1].high }
				  : (struct span){ 0 };
}

/* False if they may have changed, and reading them would cost too much of the time. */
static bool knows_mappings(struct claims *claims)
{
	if (!claims->has_current_mappings && !claims->work_to_mappings) {
		read_mappings(&claims->mappings);
		claims->work_to_mappings = MAPPING_WORK;
		claims->has_current_mappings = true;
	}
	return claims->has_current_mappings;
}

static bool has_box(const struct buffer *buffer, const struct stencil_view *view)
{
	for (int d = 0; buffer->tables >> d; d++)
		if (view->box.low[d] != buffer->view.box.low[d] ||
		    view->box.high[d] != buffer->view.box.high[d])
			return false;
	return true;
}

static bool disturbs(const struct claims *claims, const struct buffer *writer,
		     const struct buffer *other)
{
	return writer->written &&
	       ((writer != other && spans_meet(&writer->data, &other->data)) ||
		spans_meet(&writer->data, &other->table_spans) ||
		are_mirrored(&claims->mappings, hull_of_data(writer), hull_of_data(other)));
}

/* An idle buffer in the way may have been freed since. It is checked when it is next used. */
static struct objection check_apart(struct claims *claims, struct claim *claim)
{
	const struct buffer *buffer = &claim->buffer;

	if (buffer->written && buffer->folds)
		return (struct objection){ buffer->tables ? "has rows that overlap"
							  : "has subscripts that leave their row",
					   buffer->name };
	if (!stays_private(&claims->mappings, hull_of_data(buffer)))
		knows_mappings(claims);
	for (int64_t i = 0; i < claims->count; i++) {
		struct claim *other = claims->at[i];

		if ((other->unchecked && other->operand < 0) ||
		    !(disturbs(claims, buffer, &other->buffer) ||
		      disturbs(claims, &other->buffer, buffer)))
			continue;
		if (other->operand >= 0)
			return (struct objection){ clash, buffer->name };
		other->unchecked = true;
	}
	claim->unchecked = false;
	return no_objection;
}

static bool meets(const struct buffer *buffer, struct span span, bool writes)
{
	return find_span(&buffer->data, span) || (writes && find_span(&buffer->table_spans, span));
}

/* Rows that only earlier nests used may have been freed since. */
static bool is_outdated(const struct claims *claims, const struct claim *claim,
			const struct stencil_view *view)
{
	return claim->buffer.tables && claim->epoch != claims->epoch &&
	       !has_box(&claim->buffer, view);
}

int64_t rows_to_list(const struct claims *claims, const struct submission *submission,
		     const char **name)
{
	int64_t total = 0;

	for (int64_t i = 0; i < submission->nest->field_count; i++) {
		const struct stencil_field *field = &submission->nest->fields[i];
		const struct stencil_view *view = &submission->binding->views[i];
		const struct claim *claim = field->tables ? find_claim(claims, field, view) : NULL;
		int64_t rows = 1;

		if (!field->tables || (claim && !is_outdated(claims, claim, view) &&
				       covers(&claim->buffer, field, view)))
			continue;
		for (int d = 0; field->tables >> d; d++)
			rows = capped_product(rows, max(view->box.high[d] - view->box.low[d], 0));
		total = min(total + rows, STENCIL_FAR);
		*name = field->name;
	}
	return total;
}

static void note_tables(struct claims *claims, const struct spans *tables)
{
	struct span *all = &claims->tables;

	if (!tables->count)
		return;
	if (!all->low || tables->at[0].low < all->low)
		all->low = tables->at[0].low;
	if (tables->at[tables->count - 1].high > all->high)
		all->high = tables->at[tables->count - 1].high;
}

/* As a point at a flat index does, whose one subscript runs past the end of a row. */
static bool would_fold(const struct buffer *buffer, const struct stencil_field *field,
		       const struct stencil_view *view)
{
	return buffer->data.count && !buffer->folds && !rows_fit_with(buffer, field, view);
}

/* While it is an operand, a store to its tables would have run the queue. */
static bool has_fresh_rows(const struct claims *claims, const struct claim *claim)
{
	return !claim->buffer.tables || claim->operand >= 0 ||
	       (claim->epoch == claims->epoch && !claim->unchecked &&
		claim->table_epoch == claims->table_epoch);
}

static void renew(const struct claims *claims, struct claim *claim,
		  const struct stencil_field *field)
{
	claim->epoch = claims->epoch;
	claim->table_epoch = claims->table_epoch;
	claim->buffer.name = field->name;
}

static void start_afresh(struct claims *claims, struct claim *claim,
			 const struct stencil_field *field, const struct stencil_view *view)
{
	free_shadow(claim);
	free_buffer(&claim->buffer);
	claim->buffer = buffer_for(field, view);
	claims->generation++;
}

/* Makes CLAIM's spans those of VIEW, at least. */
static const char *map_claim(struct claims *claims, struct claim *claim,
			     const struct stencil_field *field, const struct stencil_view *view)
{
	struct buffer *buffer = &claim->buffer;
	bool is_fresh = has_fresh_rows(claims, claim);

	if (is_outdated(claims, claim, view))
		start_afresh(claims, claim, field, view);
	renew(claims, claim, field);
	if (covers(buffer, field, view) && (is_fresh || tables_unchanged(buffer)))
		return NULL;
	if (would_fold(buffer, field, view)) {
		if (claim->operand >= 0)
			return clash;
		start_afresh(claims, claim, field, view);
	}
	if (claim->shadow && claim->operand >= 0)
		return "has outgrown its copy";
	free_shadow(claim);
	grow_buffer(buffer, field, view);
	claim->unchecked = true;
	if (!map_buffer(buffer))
		return "has rows that cannot be listed";
	note_tables(claims, &buffer->table_spans);
	return NULL;
}

static bool meets_cells(const struct buffer *buffer, const struct submission *submission,
			bool writes)
{
	for (const struct cell *cell = submission->cells;
	     cell < submission->cells + submission->cell_count; cell++)
		if ((writes || cell->written) && meets(buffer, cell->span, cell->written))
			return true;
	return false;
}

static int32_t make_operand(struct context *context, struct claim *claim,
			    const struct stencil_view *view, bool writes)
{
	if (claim->operand < 0) {
		claim->operand = (int32_t)context->operand_count++;
		context->operands[claim->operand] =
			(struct operand){ &claim->buffer, view->base, false };
	}
	context->operands[claim->operand].written |= writes;
	return claim->operand;
}

static struct objection claim_field(struct claims *claims, const struct submission *submission,
				    int64_t number, struct use *use)
{
	const struct stencil_field *field = &submission->nest->fields[number];
	const struct stencil_view *view = &submission->binding->views[number];
	struct claim *claim = find_claim(claims, field, view);
	bool writes = field->flags & STENCIL_WRITTEN;

	if (!claim && !(claim = add_claim(claims, field, view)))
		return (struct objection){ "there is no memory for the queue", NULL };

	struct buffer *buffer = &claim->buffer;
	const char *reason = map_claim(claims, claim, field, view);

	if (reason)
		return (struct objection){ reason, field->name };
	if (claim->submission == claims->submissions && (writes || claim->written_by_claimant) &&
	    !submission->chart)
		return (struct objection){ own_clash, field->name };
	claim->submission = claims->submissions;
	claim->written_by_claimant = writes;
	claim->unchecked |= writes && !buffer->written;
	buffer->written |= writes;
	if (meets_cells(buffer, submission, writes))
		return (struct objection){ "overlaps a scalar that the loop uses", field->name };
	*use = use_of(make_operand(claims->context, claim, view, writes), submission->nest, field,
		      view);
	return claim->unchecked ? check_apart(claims, claim) : no_objection;
}

static bool cells_overlap(const struct submission *submission)
{
	for (int64_t a = 0; a < submission->cell_count; a++)
		for (int64_t b = 0; submission->cells[a].written && b < submission->cell_count; b++)
			if (a != b &&
			    share_bytes(submission->cells[a].span, submission->cells[b].span))
				return true;
	return false;
}

struct objection claim_memory(struct claims *claims, const struct submission *submission,
			      struct use *uses)
{
	struct objection objection = no_objection;

	claims->submissions++;
	if (cells_overlap(submission))
		return (struct objection){ "two scalars of a loop overlap", NULL };
	for (int64_t i = 0; i < submission->nest->field_count && !objection.reason; i++) {
		const struct stencil_field *field = &submission->nest->fields[i];
		const struct stencil_view *view = &submission->binding->views[i];

		uses[i] = (struct use){ -1, 0 };
		if (is_empty(&view->box, field->rank))
			continue;
		if (field->flags & STENCIL_PRIVATE) {
			struct buffer scratch = buffer_for(field, view);

			if (!rows_fit(&scratch))
				objection =
					(struct objection){ "has subscripts that leave their row",
							    field->name };
		} else {
			note_if_resident(view);
			objection = claim_field(claims, submission, i, &uses[i]);
		}
	}
	return objection;
}

static bool still_holds(const struct claims *claims, const struct submission *submission,
			int64_t number, const struct claim *claim)
{
	return !claim->unchecked &&
	       !(submission->cell_count &&
		 meets_cells(&claim->buffer, submission,
			     submission->nest->fields[number].flags & STENCIL_WRITTEN)) &&
	       (has_fresh_rows(claims, claim) ||
		(!is_outdated(claims, claim, &submission->binding->views[number]) &&
		 tables_unchanged(&claim->buffer)));
}

bool renew_holdings(struct claims *claims, const struct submission *submission,
		    const struct holding *holdings)
{
	if (cells_overlap(submission))
		return false;
	for (int64_t i = 0; i < submission->nest->field_count; i++) {
		if (!holdings[i].claim)
			continue;
		if (!still_holds(claims, submission, i, holdings[i].claim))
			return false;
		renew(claims, holdings[i].claim, &submission->nest->fields[i]);
	}
	return true;
}

void use_holdings(struct claims *claims, const struct submission *submission,
		  const struct holding *holdings, struct use *uses)
{
	for (int64_t i = 0; i < submission->nest->field_count; i++) {
		const struct stencil_view *view = &submission->binding->views[i];

		uses[i] = (struct use){ -1, holdings[i].cell_bytes };
		if (!holdings[i].claim)
			continue;
		note_if_resident(view);
		uses[i].buffer = make_operand(claims->context, holdings[i].claim, view,
					      submission->nest->fields[i].flags & STENCIL_WRITTEN);
	}
}

bool shares_operands(struct claims *claims, bool is_wary)
{
	for (int64_t i = 0; i < claims->context->operand_count; i++) {
		struct span span = hull_of_data(claims->context->operands[i].buffer);

		if (!stays_private(&claims->mappings, span) &&
		    ((!knows_mappings(claims) && is_wary) || is_shared(&claims->mappings, span)))
			return true;
	}
	return false;
}

bool awaits_work(struct claims *claims, struct span span, bool writes)
{
	for (int64_t i = 0; i < claims->context->operand_count; i++) {
		const struct operand *operand = &claims->context->operands[i];

		if ((writes || operand->written) && meets(operand->buffer, span, writes))
			return true;
	}
	return false;
}

bool may_be_shared(struct claims *claims, struct span span)
{
	return !stays_private(&claims->mappings, span) &&
	       (!knows_mappings(claims) || is_shared(&claims->mappings, span));
}

bool may_reveal_work(struct claims *claims, struct span span)
{
	return !stays_private(&claims->mappings, span) && shares_operands(claims, true) &&
	       may_be_shared(claims, span);
}

bool may_overtake(struct claims *claims, const struct claim *claim, int64_t count, bool writes)
{
	if (claim->operand >= 0 && claim->operand < count &&
	    (writes || claims->context->operands[claim->operand].written))
		return false;
	return !may_reveal_work(claims, hull_of_data(&claim->buffer));
}
