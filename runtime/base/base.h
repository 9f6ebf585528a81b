/* What every part of libstencil needs. */
#ifndef STENCIL_BASE_H
#define STENCIL_BASE_H

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "stencil_runtime.h"

enum { RANK = STENCIL_MAX_RANK, CACHE_LINE = 64 };

static inline int64_t min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
	return (a + b - 1) / b;
}

/* For a positive B, and any A. */
static inline int64_t divide_down(int64_t a, int64_t b)
{
	return a / b - (a % b < 0);
}

static inline int64_t round_up(int64_t a, int64_t b)
{
	return divide_up(a, b) * b;
}

/* For factors that are not negative. It stops at STENCIL_FAR. */
static inline int64_t capped_product(int64_t a, int64_t b)
{
	int64_t product;

	return __builtin_mul_overflow(a, b, &product) ? STENCIL_FAR : min(product, STENCIL_FAR);
}

static inline bool has_axis(int64_t axes, int d)
{
	return axes >> d & 1;
}

static inline bool is_empty(const struct stencil_box *box, int64_t rank)
{
	for (int d = 0; d < rank; d++)
		if (box->low[d] >= box->high[d])
			return true;
	return false;
}

/* If set, quit calls it to end the other ranks too. */
extern void (*abort_ranks)(void);
_Noreturn void quit(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Zeroed, or else the program ends. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, int64_t count, size_t size) __attribute__((returns_nonnull));
char *new_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Makes the array at *ARRAY hold COUNT items. False, with nothing changed, if there is no memory.
 */
bool reserve(void *array, int64_t *capacity, int64_t count, size_t size);
/* In nanoseconds. */
int64_t now(void);

#endif
