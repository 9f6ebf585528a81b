/* Errors, memory and settings. An error ends the process, so nothing is freed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

struct where {
	const char *file;
	int line, column;
};

/* WHERE may be null. */
void report(const struct where *where, const char *kind, const char *message, ...) PRINTF(3);
_Noreturn void fail(const struct where *where, const char *message, ...) PRINTF(2);

/* The memory is zeroed. */
void *allocate(size_t bytes) __attribute__((returns_nonnull));
void *duplicate(const void *data, size_t bytes) __attribute__((returns_nonnull));
char *format(const char *pattern, ...) PRINTF(1);

/* Equal texts give the same pointer. */
const char *intern(const char *text, size_t length);

#define LIST(type)                       \
	struct {                         \
		__typeof__(type) *items; \
		size_t count, room;      \
	}

/* The item must not itself add to the list. */
#define APPEND(list, ...)                                                                         \
	((list).items = grow((list).items, &(list).room, (list).count + 1, sizeof *(list).items), \
	 (list).items[(list).count++] = (__VA_ARGS__))

void *grow(void *items, size_t *room, size_t wanted, size_t size) __attribute__((returns_nonnull));

/* The value of a numeric environment variable; 0 if it is unset. */
uint64_t numeric_setting(const char *name);

/* Fails if STANDIN_CSL_FAULT names this stage. */
void inject_fault(const char *stage);
