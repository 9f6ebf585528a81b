#include "support.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_message(const struct where *where, const char *kind, const char *message,
			  va_list arguments)
{
	if (where)
		fprintf(stderr, "%s:%d:%d: %s: ", where->file, where->line, where->column, kind);
	else
		fprintf(stderr, "standin-csl: %s: ", kind);
	vfprintf(stderr, message, arguments);
	fputc('\n', stderr);
}

void report(const struct where *where, const char *kind, const char *message, ...)
{
	va_list arguments;

	va_start(arguments, message);
	print_message(where, kind, message, arguments);
	va_end(arguments);
}

void fail(const struct where *where, const char *message, ...)
{
	va_list arguments;

	va_start(arguments, message);
	print_message(where, "error", message, arguments);
	va_end(arguments);
	exit(1);
}

void *allocate(size_t bytes)
{
	enum { BLOCK = 1 << 20, ALIGNMENT = 8 };
	static char *next;
	static size_t left;

	bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!next || bytes > left) {
		left = bytes > BLOCK ? bytes : BLOCK;
		next = calloc(1, left);
		if (!next)
			fail(NULL, "out of memory");
	}
	left -= bytes;
	next += bytes;
	return next - bytes;
}

void *duplicate(const void *data, size_t bytes)
{
	void *copy = allocate(bytes);

	return bytes ? memcpy(copy, data, bytes) : copy;
}

char *format(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
	va_end(arguments);

	char *text = allocate(size);

	va_start(arguments, pattern);
	vsnprintf(text, size, pattern, arguments);
	va_end(arguments);
	return text;
}

const char *intern(const char *text, size_t length)
{
	static struct entry {
		struct entry *next;
		const char *text;
	} * buckets[1024];
	size_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = (hash * 31 + (unsigned char)text[i]) % COUNT(buckets);
	for (const struct entry *entry = buckets[hash]; entry; entry = entry->next)
		if (!strncmp(entry->text, text, length) && !entry->text[length])
			return entry->text;

	struct entry added = { buckets[hash], format("%.*s", (int)length, text) };

	buckets[hash] = duplicate(&added, sizeof added);
	return added.text;
}

void *grow(void *items, size_t *room, size_t wanted, size_t size)
{
	if (items && wanted <= *room)
		return items;
	*room = wanted + wanted / 2 + 4;
	items = realloc(items, *room * size);
	if (!items)
		fail(NULL, "out of memory");
	return items;
}

uint64_t numeric_setting(const char *name)
{
	const char *text = getenv(name);
	char *end;

	if (!text || !*text)
		return 0;

	uint64_t number = strtoull(text, &end, 10);

	if (*end || !isdigit((unsigned char)*text))
		fail(NULL, "cannot understand %s=%s", name, text);
	return number;
}

void inject_fault(const char *stage)
{
	const char *fault = getenv("STANDIN_CSL_FAULT");

	if (!fault || !*fault)
		return;
	if (strcmp(fault, "compile") != 0 && strcmp(fault, "run") != 0)
		fail(NULL, "cannot understand STANDIN_CSL_FAULT=%s", fault);
	if (!strcmp(fault, stage))
		fail(NULL, "injected fault: %s", stage);
}
