/* Refuses code that was built for another interface, whose descriptors this runtime would misread.
   The Makefile derives STENCIL_ABI from the text of include/stencil_*.h.  */
#include "settings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *library_path(const void *inside)
{
	Dl_info library;

	dladdr(inside, &library);
	return library.dli_fname;
}

/* Destructors and exit handlers must not run, since they could pass us the same descriptors. */
static _Noreturn void stop(void)
{
	fflush(NULL);
	_exit(EXIT_FAILURE);
}

void require_interface(const struct stencil_region *region)
{
	if (region->abi == STENCIL_ABI)
		return;
	fprintf(stderr,
		"stencil: %s:%lld: this region was compiled for interface %lld, but %s has interface %lld; recompile the file with the plugin that came with this library\n",
		region->file, (long long)region->line, (long long)region->abi,
		library_path(&settings), (long long)STENCIL_ABI);
	stop();
}

void require_interface_of(int64_t abi, const char *file)
{
	require_interface(&(struct stencil_region){ .abi = abi, .file = file, .line = 1 });
}

void require_same_build(const int64_t *abi)
{
	if (*abi == STENCIL_ABI)
		return;
	fprintf(stderr, "stencil: %s and %s come from different builds; install them together\n",
		library_path(abi), library_path(&settings));
	stop();
}
