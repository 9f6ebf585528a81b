#include "verify.h"
#include "base/boxes.h"
#include "shadow.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct shadow *open_shadow(struct claim *claim, struct visit visit)
{
	struct shadow *shadow = claim->shadow;

	if (!shadow)
		shadow = claim->shadow = allocate(1, sizeof *shadow);
	fill_copy(&shadow->generated, &claim->buffer, NULL);
	if (claim->buffer.tables)
		fill_copy(&shadow->initial, &claim->buffer, &shadow->generated);
	for (int64_t i = 0; i < shadow->visit_count; i++)
		if (shadow->visits[i].field == visit.field) {
			shadow->visits[i].box =
				hull_of(&shadow->visits[i].box, &visit.box, claim->buffer.rank);
			return shadow;
		}
	shadow->visits = reallocate(shadow->visits, shadow->visit_count + 1, sizeof visit);
	shadow->visits[shadow->visit_count++] = visit;
	return shadow;
}

/* A field's base need not be its buffer's, so it moves by this much. */
static stencil_word distance(const char *from, const char *to)
{
	return (stencil_word)((uintptr_t)to - (uintptr_t)from);
}

/* Until a nest may round otherwise, the buffers themselves hold what a replay would. */
static void replay(struct verifier *verifier, struct context *context, const struct stage *stage)
{
	const struct stencil_nest *nest = stage->nest;
	size_t bytes = (size_t)nest->state_words * sizeof(stencil_word);
	stencil_word state[nest->state_words + 1];
	struct stage plain = *stage;
	stencil_word *args = verifier->replayed =
		reallocate(verifier->replayed, nest->word_count + 1, sizeof *args);

	memcpy(args, stage->args, (size_t)nest->word_count * sizeof *args);
	for (int64_t i = 0; i < nest->field_count; i++) {
		if (stage->uses[i].buffer < 0)
			continue;

		struct claim *claim = claim_of(&context->operands[stage->uses[i].buffer]);

		fill_copy(&claim->shadow->replayed, &claim->buffer, NULL);
		args[nest->fields[i].base_word] +=
			distance(claim->shadow->generated.base, claim->shadow->replayed.base);
	}
	memcpy(state, args, bytes);
	plain.args = args;
	plain.kernel = nest->kernel[STENCIL_PORTABLE];
	if (!is_empty(&stage->box, rank_of(stage)))
		run_tile_of(&plain, &(struct stencil_tile){ .box = stage->box }, state,
			    scratch_of(context->cpu, 0));
	memcpy(args, state, bytes);
	if (nest->finish)
		nest->finish(args);
}

void redirect_to_shadows(struct verifier *verifier, struct context *context,
			 const struct stage *stage, struct stencil_view *views)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		if (stage->uses[i].buffer < 0)
			continue;

		const struct stencil_field *field = &stage->nest->fields[i];
		struct operand *operand = &context->operands[stage->uses[i].buffer];

		operand->base =
			open_shadow(claim_of(operand), (struct visit){ field, views[i].box })
				->generated.base;
		stage->args[field->base_word] += distance(views[i].base, operand->base);
		views[i].base = operand->base;
	}
	verifier->rounding = max(verifier->rounding, stage->nest->rounding);
	verifier->awaited_rounding = verifier->rounding;
	if (verifier->rounding == STENCIL_OWN_ROUNDING)
		replay(verifier, context, stage);
}

void skip_shadow(struct claim *claim)
{
	if (claim->shadow)
		claim->shadow->is_skipped = true;
}

void free_shadow(struct claim *claim)
{
	if (!claim->shadow)
		return;
	free_copy(&claim->shadow->generated);
	free_copy(&claim->shadow->replayed);
	free_copy(&claim->shadow->initial);
	free(claim->shadow->visits);
	free(claim->shadow);
	claim->shadow = NULL;
}

static long double real_at(const void *at, int64_t bytes)
{
	union {
		float single;
		double twice;
		long double extended;
	} value = { .extended = 0 };

	memcpy(&value, at, (size_t)bytes);
	return bytes == sizeof(float)	 ? value.single
	       : bytes == sizeof(double) ? value.twice
					 : value.extended;
}

/* A NaN's sign and payload may differ. */
static bool is_same(struct stencil_member scalar, const void *a, const void *b)
{
	return !memcmp(a, b, (size_t)scalar.bytes) ||
	       (scalar.scalar == STENCIL_REAL && isnan(real_at(a, scalar.bytes)) &&
		isnan(real_at(b, scalar.bytes)));
}

static void print_scalar(char *text, size_t size, struct stencil_member scalar, const void *at)
{
	uint64_t bits = 0;
	int unused = 64 - 8 * (int)min(scalar.bytes, 8);

	memcpy(&bits, at, (size_t)min(scalar.bytes, 8));
	if (scalar.scalar == STENCIL_REAL)
		snprintf(text, size, "%.*Lg",
			 scalar.bytes == 4   ? 9
			 : scalar.bytes == 8 ? 17
					     : 21,
			 real_at(at, scalar.bytes));
	else if (scalar.scalar == STENCIL_SIGNED)
		snprintf(text, size, "%" PRId64, (int64_t)(bits << unused) >> unused);
	else
		snprintf(text, size, "%" PRIu64, bits);
}

/* One scalar, or the place of many, in each version. The last two may be null. */
struct versions {
	const char *written, *generated, *replayed, *initial;
};

struct comparison {
	const struct stencil_region *region;
	int64_t rounding;
	const char *name;
	const struct buffer *buffer;
	const struct visit *visit;
	int64_t index[RANK];
};

/* Ends the program, unless rounding explains the difference. That is told once. */
static void judge(const struct comparison *comparison, struct stencil_member scalar,
		  struct versions at)
{
	const struct stencil_region *region = comparison->region;
	bool is_excused = comparison->rounding >= STENCIL_DEVICE_ROUNDING ||
			  (at.replayed && is_same(scalar, at.replayed, at.generated));
	char index[24 * RANK] = "", written[64], generated[64];

	if (is_excused && atomic_exchange(&region->record->rounds_otherwise, true))
		return;
	for (int d = 0, length = 0; comparison->buffer && d < comparison->buffer->rank; d++)
		length += snprintf(index + length, 24, "[%" PRId64 "]", comparison->index[d]);
	print_scalar(written, sizeof written, scalar, at.written);
	print_scalar(generated, sizeof generated, scalar, at.generated);
	if (!is_excused)
		quit("%s:%" PRId64
		     ": verification failed: %s%s is %s as written, but %s from generated code",
		     region->file, region->line, comparison->name, index, written, generated);
	fprintf(stderr,
		"stencil: %s:%" PRId64 ": note: %s%s is %s as written, and %s from generated code, "
		"which %s for equal bits\n",
		region->file, region->line, comparison->name, index, written, generated,
		comparison->rounding == STENCIL_DEVICE_ROUNDING
			? "the GPU's libm allows; run with STENCIL_TARGET=cpu"
		: region->fast_math ? "-ffast-math allows; build without it"
				    : "multiply-add allows; build with -ffp-contract=off");
}

static const char *step_into(const char *at, int64_t bytes, bool is_table)
{
	return is_table ? *(const char *const *)(at + bytes) : at + bytes;
}

static struct versions step_all(struct versions at, int64_t bytes, bool is_table)
{
	return (struct versions){ step_into(at.written, bytes, is_table),
				  step_into(at.generated, bytes, is_table),
				  at.replayed ? step_into(at.replayed, bytes, is_table) : NULL,
				  at.initial ? step_into(at.initial, bytes, is_table) : NULL };
}

/* Beyond the end of a short row lies other memory, so only what the kernels changed counts there.
 */
static void compare_element(const struct comparison *comparison, struct versions element)
{
	for (int64_t i = 0; i < comparison->visit->field->member_count; i++) {
		struct stencil_member member = comparison->visit->field->members[i];
		struct versions at = step_all(element, member.offset, false);

		if (member.offset + member.bytes <= comparison->buffer->element_bytes &&
		    (!at.initial || memcmp(at.initial, at.generated, (size_t)member.bytes) != 0) &&
		    !is_same(member, at.written, at.generated))
			judge(comparison, member, at);
	}
}

static void compare_from(struct comparison *comparison, struct versions at, int d)
{
	const struct buffer *buffer = comparison->buffer;

	if (d == buffer->rank) {
		compare_element(comparison, at);
		return;
	}
	for (int64_t i = comparison->visit->box.low[d]; i < comparison->visit->box.high[d]; i++) {
		comparison->index[d] = i;
		compare_from(comparison,
			     step_all(at, i * buffer->view.stride[d], buffer->tables >> d & 1),
			     d + 1);
	}
}

static const char *base_of(const struct copy *copy)
{
	return copy->is_filled ? copy->base : NULL;
}

static void compare_claim(struct comparison comparison, const struct claim *claim)
{
	const struct buffer *buffer = comparison.buffer = &claim->buffer;
	const struct shadow *shadow = claim->shadow;

	if (!buffer->tables && !memcmp(buffer->data.at->low, shadow->generated.data[0],
				       (size_t)(buffer->data.at->high - buffer->data.at->low)))
		return;
	for (int64_t i = shadow->visit_count; i--;) {
		comparison.visit = &shadow->visits[i];
		comparison.name = comparison.visit->field->name;
		compare_from(&comparison,
			     (struct versions){ buffer->view.base, shadow->generated.base,
						base_of(&shadow->replayed),
						base_of(&shadow->initial) },
			     0);
	}
}

void compare_shadows(struct verifier *verifier, const struct context *context)
{
	for (int64_t i = 0; i < context->operand_count; i++) {
		const struct claim *claim = claim_of(&context->operands[i]);
		struct shadow *shadow = claim->shadow;

		if (!shadow || !shadow->visit_count)
			continue;
		if (!shadow->is_skipped)
			compare_claim((struct comparison){ context->region,
							   .rounding = verifier->rounding },
				      claim);
		shadow->visit_count = 0;
		shadow->is_skipped = shadow->generated.is_filled = shadow->replayed.is_filled =
			shadow->initial.is_filled = false;
	}
	verifier->rounding = STENCIL_SAME_ROUNDING;
}

void compare_results(const struct verifier *verifier, const struct stencil_region *region,
		     const struct stage *stage, const stencil_word *written)
{
	/* OpenMP gives a `lastprivate` variable no value after a loop with no iteration. */
	if (!stage->nest->least_work && is_empty(&stage->box, rank_of(stage)))
		return;
	for (int64_t i = 0; i < stage->nest->result_count; i++) {
		const struct stencil_result *result = &stage->nest->results[i];
		struct stencil_member scalar = { 0, result->bytes, result->scalar };
		struct versions at = { (const char *)(written + result->word),
				       .generated = (const char *)(stage->args + result->word) };

		if (verifier->awaited_rounding == STENCIL_OWN_ROUNDING)
			at.replayed = (const char *)(verifier->replayed + result->word);
		if (result->address_word >= 0)
			memcpy(&at.written, stage->args + result->address_word, sizeof at.written);
		if (at.written && !result->approximate && !result->is_check &&
		    !is_same(scalar, at.written, at.generated))
			judge(&(struct comparison){ region, verifier->awaited_rounding,
						    .name = result->name },
			      scalar, at);
	}
}
