#include "arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

struct block {
	struct block *older;
	alignas(max_align_t) char bytes[];
};

struct arena {
	struct block *newest;
	char *next;
	size_t left;
};

struct table_entry {
	const void *first, *second;
	void *value;
};

static void *zeroed(size_t bytes)
{
	void *memory = calloc(1, bytes);

	if (!memory) {
		perror("stencil plugin");
		exit(EXIT_FAILURE);
	}
	return memory;
}

struct arena *arena_new(void)
{
	return zeroed(sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
	free(arena);
}

static char *add_block(struct arena *arena, size_t bytes)
{
	struct block *block = zeroed(sizeof *block + bytes);

	block->older = arena->newest;
	arena->newest = block;
	return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
	bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (bytes > BLOCK_BYTES / 4)
		return add_block(arena, bytes);
	if (bytes >= arena->left) {
		arena->next = add_block(arena, BLOCK_BYTES);
		arena->left = BLOCK_BYTES;
	}
	arena->next += bytes;
	arena->left -= bytes;
	return arena->next - bytes;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
	va_end(values);

	char *text = arena_alloc(arena, size);

	va_start(values, format);
	vsnprintf(text, size, format, values);
	va_end(values);
	return text;
}

void *arena_grow(struct arena *arena, void *items, int count, int *capacity, size_t size)
{
	if (count < *capacity)
		return items;
	*capacity = 2 * count + 4;

	void *larger = arena_alloc(arena, (size_t)*capacity * size);

	return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

static struct table_entry *find_entry(const struct table *table, const void *first,
				      const void *second)
{
	uint64_t hash = ((uintptr_t)first + 31 * (uintptr_t)second) * 0x9e3779b97f4a7c15U;

	for (size_t i = hash >> 32;; i++) {
		struct table_entry *entry = &table->entries[i & (table->capacity - 1)];

		if (!entry->first || (entry->first == first && entry->second == second))
			return entry;
	}
}

void *table_get2(const struct table *table, const void *first, const void *second)
{
	return table->count ? find_entry(table, first, second)->value : NULL;
}

void table_put2(struct arena *arena, struct table *table, const void *first, const void *second,
		void *value)
{
	if (2 * table->count >= table->capacity) {
		struct table old = *table;

		table->capacity = old.capacity ? 4 * old.capacity : 16;
		table->entries = make_many(arena, struct table_entry, table->capacity);
		for (size_t i = 0; i < old.capacity; i++)
			if (old.entries[i].first)
				*find_entry(table, old.entries[i].first, old.entries[i].second) =
					old.entries[i];
	}

	struct table_entry *entry = find_entry(table, first, second);

	table->count += !entry->first;
	*entry = (struct table_entry){ first, second, value };
}
