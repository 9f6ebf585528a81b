#include "regrid.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DERIVED_NESTS = 512 };

static bool is_same_array(const struct stencil_field *field, const struct stencil_view *a,
			  const struct stencil_view *b)
{
	int64_t cell_bytes = a->stride[field->rank - 1];

	return a->base == b->base && cell_bytes > 0 && cell_bytes <= TWIN_BYTES &&
	       !memcmp(a->stride, b->stride, (size_t)field->rank * sizeof *a->stride);
}

/* The fields that the nest is also given as outputs. */
static int64_t find_twins(const struct submission *submission)
{
	const struct stencil_view *views = submission->binding->views;
	int64_t found = 0;

	for (int64_t i = 0; i < min(submission->nest->field_count, 63); i++) {
		const struct stencil_field *field = &submission->nest->fields[i];

		for (int64_t twins = field->twins; twins; twins &= twins - 1)
			if (is_same_array(field, &views[i], &views[__builtin_ctzll(twins)]))
				found |= INT64_C(1) << i;
	}
	return found;
}

/* Whether the fields I and K, which count from one base now, touch distinct elements. SOURCES are
   their views as bind gave them.  */
static bool lie_apart(const struct derived_nest *draft, const struct stencil_view *sources,
		      const struct stencil_view *views, int64_t i, int64_t k)
{
	const struct stencil_field *a = &draft->fields[i], *b = &draft->fields[k];
	int64_t stride = sources[i].stride[0];

	/* As rows 2 * n and 2 * n + 1 of a table do. */
	if (a->tables & b->tables & 1 && stride > 0 && stride == sources[k].stride[0] &&
	    (sources[i].base - sources[k].base) % stride)
		return true;
	return a->rank == b->rank && !boxes_meet(&views[i].box, &views[k].box, a->rank);
}

static bool shares_safely(const struct derived_nest *draft, const struct stencil_view *sources,
			  const struct stencil_view *views)
{
	const struct stencil_field *fields = draft->chart.source->fields;

	for (int64_t k = 0; k < draft->nest.field_count; k++)
		for (int64_t i = 0;
		     i < draft->nest.field_count && fields[k].flags & STENCIL_WRITTEN; i++) {
			bool are_twins = i < 63 && k < 63 && has_axis(fields[i].twins, (int)k) &&
					 is_same_array(&fields[i], &sources[i], &sources[k]);

			if (i != k && views[i].base == views[k].base && !are_twins &&
			    !((fields[i].flags | fields[k].flags) & STENCIL_PRIVATE) &&
			    !lie_apart(draft, sources, views, i, k))
				return false;
		}
	return true;
}

static size_t bytes_for(const struct stencil_nest *nest)
{
	return sizeof(struct derived_nest) +
	       (size_t)nest->field_count * (sizeof(struct stencil_field) + sizeof(int64_t[RANK]));
}

static int64_t (*strides_in(struct derived_nest *derived))[RANK]
{
	return (void *)(derived->fields + derived->nest.field_count);
}

static bool begin_draft(struct regridder *regridder, const struct submission *submission,
			struct chart chart)
{
	const struct stencil_nest *source = submission->nest;

	if (!reserve(&regridder->draft, &regridder->draft_bytes, (int64_t)bytes_for(source), 1) ||
	    !reserve(&regridder->binding, &regridder->binding_bytes,
		     (int64_t)binding_bytes_for(source), 1))
		return false;

	struct derived_nest *draft = memset(regridder->draft, 0, bytes_for(source));
	struct stencil_binding *binding =
		memcpy(regridder->binding, submission->binding, binding_bytes_for(source));

	draft->nest = *source;
	memset(draft->nest.fusion, 0, sizeof draft->nest.fusion);
	memset(draft->nest.is_later_member, 0, sizeof draft->nest.is_later_member);
	draft->chart = chart;
	draft->phase = *source->phase;
	for (int64_t i = 0; i < source->field_count; i++) {
		draft->fields[i] = source->fields[i];
		draft->fields[i].footprint.last_axes = 0;
		if (i < 63 && has_axis(chart.twins, (int)i))
			memcpy(strides_in(draft)[i], binding->views[i].stride,
			       (size_t)source->fields[i].rank * sizeof(int64_t));
	}
	if (chart.twins) {
		draft->chart.scratch_offset = round_up(binding->scratch_bytes, CACHE_LINE);
		binding->scratch_bytes =
			draft->chart.scratch_offset + twin_scratch_bytes(source, chart.twins);
	}
	return true;
}

/* The lasting equal of the draft, or null. */
static struct derived_nest *keep_draft(struct regridder *regridder)
{
	struct derived_nest *draft = regridder->draft, *kept;
	size_t bytes = bytes_for(&draft->nest), key = offsetof(struct derived_nest, chart);

	for (kept = regridder->nests; kept; kept = kept->next) {
		draft->chart.twin_strides = kept->chart.twin_strides;
		if (kept->chart.source == draft->chart.source &&
		    !memcmp((char *)kept + key, (char *)draft + key, bytes - key))
			return kept;
	}
	if (is_full(regridder) || !(kept = malloc(bytes)))
		return NULL;
	memcpy(kept, draft, bytes);
	kept->nest.phase = &kept->phase;
	kept->nest.fields = kept->fields;
	kept->chart.twin_strides = (const int64_t(*)[RANK])strides_in(kept);
	kept->next = regridder->nests;
	regridder->count++;
	return regridder->nests = kept;
}

static void adopt_draft(struct regridder *regridder, struct claims *claims,
			struct submission *submission)
{
	struct derived_nest *draft = regridder->draft;
	struct stencil_binding *binding = regridder->binding;
	struct derived_nest *kept =
		shares_safely(draft, submission->binding->views, binding->views) &&
				reserve_scratch(claims->context->cpu, binding->scratch_bytes)
			? keep_draft(regridder)
			: NULL;

	if (!kept)
		return;
	memcpy(submission->binding, binding, binding_bytes_for(submission->nest));
	submission->nest = &kept->nest;
	submission->chart = &kept->chart;
}

/* It leaves every point where it is. */
static struct chart plain_chart(const struct submission *submission)
{
	return (struct chart){ submission->nest,
			       { 0, 1, 2, 3, 4 },
			       { 1, 1, 1, 1, 1 },
			       .twins = find_twins(submission) };
}

void regrid(struct regridder *regridder, struct claims *claims, struct submission *submission)
{
	const struct stencil_nest *source = submission->nest;

	if (is_empty(&submission->binding->box, source->phase->rank))
		return;

	struct chart chart = plain_chart(submission);
	struct grid *grid = &regridder->grid;
	int64_t pitch[RANK];
	bool scales = needs_scaling(grid, submission, pitch),
	     folds = needs_fold(grid, claims, submission, &chart);

	if (!(chart.twins || folds || scales || needs_measuring(submission) ||
	      needs_embedding(claims, submission) ||
	      find_anchor(grid, source, source->fields, submission->binding) >= 0) ||
	    !begin_draft(regridder, submission, chart))
		return;

	struct derived_nest *draft = regridder->draft;
	struct stencil_binding *binding = regridder->binding;

	measure_offsets(draft, binding);
	if (folds)
		fold_nest(claims, draft, binding);
	else
		embed_views(claims, draft, binding);

	int64_t anchor = folds ? -1 : find_anchor(grid, source, draft->fields, binding);

	if (anchor >= 0)
		lift_nest(draft, anchor, binding);
	if (!folds)
		measure_offsets(draft, binding);
	if (anchor < 0 && scales && !folds)
		scale_nest(draft, pitch, binding);
	forget_far_offsets(draft);
	grid->has_levels |= !folds && has_scaled_track(source, draft->fields);
	adopt_draft(regridder, claims, submission);
}

void pair_twins(struct regridder *regridder, struct claims *claims, struct submission *submission)
{
	struct chart chart = plain_chart(submission);

	if (chart.twins && !is_empty(&submission->binding->box, submission->nest->phase->rank) &&
	    begin_draft(regridder, submission, chart))
		adopt_draft(regridder, claims, submission);
}

bool is_full(const struct regridder *regridder)
{
	return regridder->count == MOST_DERIVED_NESTS;
}

void empty_regridder(struct regridder *regridder)
{
	for (struct derived_nest *next; regridder->nests; regridder->nests = next) {
		next = regridder->nests->next;
		free(regridder->nests);
	}
	free(regridder->draft);
	free(regridder->binding);
	*regridder = (struct regridder){ 0 };
}
