/* Makes each region look as a later plugin would leave it. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "stencil_runtime.h"

void stencil_register(struct stencil_region *region)
{
	void (*next)(struct stencil_region *) = dlsym(RTLD_NEXT, "stencil_register");

	region->abi = STENCIL_ABI + 1;
	next(region);
}
