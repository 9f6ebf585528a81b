/* The stream kernels that have been asked for. */
#include "stream.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_VARIANTS = 16,
	LOCAL_BYTES_ATTRIBUTE = 3,
	REGISTERS_ATTRIBUTE = 4,
	SHARED_BYTES_ATTRIBUTE = 8
};
/* A few words that spill stay in the first-level cache. */
enum { HARMLESS_LOCAL_BYTES = 64 };

struct variant *variants;

/* *OTHERS gets how many the region has, if none is this one. */
static struct variant *find_variant(const struct pipeline *pipeline, struct shape shape,
				    int *others)
{
	const struct stencil_record *record = pipeline->first->stage->region->record;
	char *macros = pipeline_text(pipeline, shape);
	struct variant *variant = variants;

	for (*others = 0;
	     variant && (variant->record != record || strcmp(variant->macros, macros) != 0);
	     variant = variant->next)
		*others += variant->record == record;
	free(macros);
	return variant;
}

bool may_have_variant(const struct pipeline *pipeline, struct shape shape)
{
	int others;
	const struct variant *known = find_variant(pipeline, shape, &others);

	return known ? !known->spills : others < MOST_VARIANTS;
}

struct variant *variant_for(const struct pipeline *pipeline, struct shape shape)
{
	const struct stencil_region *region = pipeline->first->stage->region;
	int others;
	struct variant *variant = find_variant(pipeline, shape, &others);

	if (variant)
		return variant;
	variant = allocate(1, sizeof *variant);
	*variant = (struct variant){ variants,
				     region->record,
				     shape,
				     pipeline_text(pipeline, shape),
				     stages_text(pipeline),
				     (int)(pipeline->end - pipeline->first),
				     pipeline->window_count,
				     unrolling_of(pipeline, shape),
				     .shared_bytes = shared_bytes_of(pipeline, shape),
				     .argument_bytes = argument_bytes_of(pipeline) };
	for (int i = 0; i < pipeline->window_count; i++) {
		variant->back[i] = pipeline->windows[i].back;
		variant->front[i] = pipeline->windows[i].front;
	}
	variant->module = request_stream(region, variant->macros);
	return variants = variant;
}

bool load_variant(struct variant *variant)
{
	int local_bytes = 0;

	if (variant->kernel)
		return true;

	void *kernel = kernel_in(variant->module, "run_", "stream");

	if (!kernel || !succeeds(cuFuncSetAttribute(kernel, SHARED_BYTES_ATTRIBUTE,
						    (int)variant->shared_bytes),
				 "reserve shared memory"))
		return false;
	variant->kernel = kernel;
	cuFuncGetAttribute(&local_bytes, LOCAL_BYTES_ATTRIBUTE, variant->kernel);
	cuFuncGetAttribute(&variant->registers, REGISTERS_ATTRIBUTE, kernel);
	variant->spills = local_bytes > HARMLESS_LOCAL_BYTES;
	return true;
}

void forget_variants(void)
{
	while (variants) {
		struct variant *variant = variants;

		variants = variant->next;
		free(variant->macros);
		free(variant->stages);
		free(variant);
	}
}
