/* Refuses objects whose descriptors this runtime would misread. */
#include "internal.h"

#include <dlfcn.h>

void require_interface(const struct stencil_region *region)
{
	Dl_info library;

	if (region->abi <= STENCIL_ABI)
		return;
	dladdr(&settings, &library);
	quit("%s:%lld: this region needs a newer libstencil: it was compiled for interface %lld, and %s has interface %d; install the runtime that came with the plugin",
	     region->file, (long long)region->line, (long long)region->abi, library.dli_fname,
	     STENCIL_ABI);
}
