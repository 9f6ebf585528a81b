/* Compiled kernels on disk. Entries are disposable, so no function here can fail loudly. */
#ifndef STENCIL_CACHE_H
#define STENCIL_CACHE_H

#include "base.h"

/* What write_cache stored under KEY, or null if it is absent or damaged. The caller frees it. */
char *read_cache(const char *key);
void write_cache(const char *key, const char *image, size_t bytes);

#endif
