/* Counts the large calls of malloc, if the linker sends them here. */
#include <stddef.h>

int large_calls;

#ifdef WRAPS
void *real_malloc(size_t bytes) __asm__("__real_malloc");
void *wrap_malloc(size_t bytes) __asm__("__wrap_malloc");

void *wrap_malloc(size_t bytes)
{
	large_calls += bytes > 500000;
	return real_malloc(bytes);
}
#endif
