/* Memory that is freed all at once, and the two containers that live in it. */
#ifndef STENCIL_ARENA_H
#define STENCIL_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);
/* Zeroed. Ends the process when memory runs out, as GCC's allocators do. */
void *arena_alloc(struct arena *arena, size_t bytes);
char *arena_printf(struct arena *arena, const char *format, ...)
	__attribute__((format(printf, 2, 3), returns_nonnull));
/* ITEMS, or a larger copy, with room for one more after COUNT. */
void *arena_grow(struct arena *arena, void *items, int count, int *capacity, size_t size);

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define make_many(arena, T, count) ((T *)arena_alloc(arena, (size_t)(count) * sizeof(T)))
#define make(arena, T) make_many(arena, T, 1)

/* A growing array. All zeros is an empty one. */
#define LIST(T)                      \
	struct {                     \
		T *at;               \
		int count, capacity; \
	}
/* The value must not itself push onto LIST. */
#define push(arena, list, ...)                                                               \
	((list).at = (__typeof__((list).at))arena_grow(arena, (list).at, (list).count,       \
						       &(list).capacity, sizeof *(list).at), \
	 (list).at[(list).count] = (__VA_ARGS__), &(list).at[(list).count++])
/* ITEM points at each element in turn. LIST is evaluated many times, and must not grow. */
/* NOLINTBEGIN(bugprone-macro-parentheses): ITEM is declared here. */
#define each(item, list)                                                                        \
	for (__typeof__(*(list).at) *item = (list).at; item && item < (list).at + (list).count; \
	     item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* From pairs of pointers to pointers. All zeros is an empty one; it cannot be iterated. */
struct table {
	struct table_entry *entries;
	size_t count, capacity;
};

void *table_get2(const struct table *table, const void *first, const void *second);
void table_put2(struct arena *arena, struct table *table, const void *first, const void *second,
		void *value);
#define table_get(table, key) table_get2(table, key, NULL)
#define table_put(arena, table, key, value) table_put2(arena, table, key, NULL, value)

#endif
