/* What run tests share: sizes from argv, seeded data, and hashes to print.
   It is valid from -std=gnu89 on. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int arg(int argc, char **argv, int index, int otherwise)
{
	return index < argc ? atoi(argv[index]) : otherwise;
}

/* Uniform in [0, 1), and the same sequence in every run. */
static inline double noise(void)
{
	static uint64_t state = 88172645463325252u;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return (double)(state >> 11) / 9007199254740992.0;
}

/* No slack follows the block, so that a sanitizer sees the first access past it. */
static inline void *allocate(size_t bytes)
{
	void *block = malloc(bytes ? bytes : 1);

	if (!block)
		abort();
	return block;
}

/* Defines `void *name(size_t count)`, which allocates COUNT values in [low, high). */
#define DEFINE_RANDOM_ARRAY(name, type, low, high)                              \
	static inline void *name(size_t count)                                  \
	{                                                                       \
		type *values = (type *)allocate(count * sizeof(type));          \
		size_t i;                                                       \
		for (i = 0; i < count; i++)                                     \
			values[i] = (type)((low) + ((high) - (low)) * noise()); \
		return values;                                                  \
	}

DEFINE_RANDOM_ARRAY(random_doubles, double, -1, 1)
DEFINE_RANDOM_ARRAY(random_floats, float, -1, 1)
DEFINE_RANDOM_ARRAY(random_ints, int, -1000, 1000)
DEFINE_RANDOM_ARRAY(random_bytes, unsigned char, 0, 256)

static inline void print_hash(const char *name, const void *data, size_t bytes)
{
	uint64_t hash = 14695981039346656037u;
	size_t i;

	for (i = 0; i < bytes; i++)
		hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
	printf("%s %016llx\n", name, (unsigned long long)hash);
}

/* Prints the hash of the first COUNT elements of ARRAY, under its name. */
#define PRINT_ARRAY(array, count) print_hash(#array, array, (size_t)(count) * sizeof *(array))

#endif
