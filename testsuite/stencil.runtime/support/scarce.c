/* Allocators of which the one that FAIL names has no memory. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static int fails(const char *name)
{
	return getenv("FAIL") && !strcmp(getenv("FAIL"), name);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
	return fails("aligned_alloc") ? NULL : memalign(alignment, bytes);
}

void *reallocarray(void *old, size_t count, size_t size)
{
	return fails("reallocarray") ? NULL : realloc(old, count * size);
}
