/* Makes a region's first nest wrong as it registers: in one cell, in its result, or in that cell
   under all but the portable kernel, as PLANT says.  */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "stencil_runtime.h"

static struct stencil_nest right, nests[4];

static void wrong_kernel(const stencil_word *args, const struct stencil_tile *tile,
			 stencil_word *state, void *scratch)
{
	right.kernel[STENCIL_PORTABLE](args, tile, state, scratch);
	for (int i = 0; i < right.field_count; i++)
		if (right.fields[i].flags & STENCIL_WRITTEN)
			((double(*)[37])args[right.fields[i].base_word])[3][4] = 42.5;
}

static void wrong_finish(stencil_word *args)
{
	right.finish(args);
	args[right.results[0].word]++;
}

void stencil_register(struct stencil_region *region)
{
	void (*next)(struct stencil_region *) = dlsym(RTLD_NEXT, "stencil_register");
	const char *plant = getenv("PLANT");

	if (region->is_routine) {
		next(region);
		return;
	}
	memcpy(nests, region->nests, region->nest_count * sizeof *nests);
	right = nests[0];
	if (plant && !strcmp(plant, "result"))
		nests->finish = wrong_finish;
	else if (plant)
		for (int isa = !strcmp(plant, "vectors"); isa < STENCIL_ISAS; isa++)
			nests->kernel[isa] = wrong_kernel;
	region->nests = nests;
	next(region);
}
