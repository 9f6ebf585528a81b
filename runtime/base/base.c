#include "base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void (*abort_ranks)(void);

void quit(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	fputs("stencil: ", stderr);
	vfprintf(stderr, format, values);
	fputc('\n', stderr);
	va_end(values);
	if (abort_ranks)
		abort_ranks();
	exit(EXIT_FAILURE);
}

void *allocate(int64_t count, size_t size)
{
	void *memory = calloc((size_t)max(count, 1), size ? size : 1);

	if (!memory)
		quit("there is no memory left");
	return memory;
}

void *reallocate(void *memory, int64_t count, size_t size)
{
	void *moved = reallocarray(memory, (size_t)max(count, 1), size);

	if (!moved)
		quit("there is no memory left");
	return moved;
}

char *new_text(const char *format, ...)
{
	va_list values;
	char *text;

	va_start(values, format);
	if (vasprintf(&text, format, values) < 0)
		quit("there is no memory left");
	va_end(values);
	return text;
}

bool reserve(void *array, int64_t *capacity, int64_t count, size_t size)
{
	void *items;

	if (count <= *capacity)
		return true;
	count = max(count, 2 * *capacity);
	memcpy(&items, array, sizeof items);
	if (!(items = reallocarray(items, (size_t)count, size)))
		return false;
	memcpy(array, &items, sizeof items);
	*capacity = count;
	return true;
}

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}
