/* Included ahead of an example, to change how it gives its results. */
#include "case.h"

#include <string.h>

/* Appends to the file called NAME in the folder that CASE_RESULTS names, if it is set. */
static void save_result(const char *name, const void *data, size_t bytes)
{
	const char *folder = getenv("CASE_RESULTS");
	char path[4096];

	if (!folder)
		return;
	snprintf(path, sizeof path, "%s/%s", folder, name);
	FILE *file = fopen(path, "ab");
	if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0) {
		perror(path);
		exit(EXIT_FAILURE);
	}
}

/* A word at a time, since a hash of bytes takes longer than the loops do. */
static void print_result(const char *name, const void *data, size_t bytes)
{
	size_t whole = bytes - bytes % sizeof(uint64_t);
	uint64_t hash = 0, word;

	for (size_t i = 0; i < whole; i += sizeof word) {
		memcpy(&word, (const char *)data + i, sizeof word);
		hash = ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15u;
	}
	print_hash(name, &hash, sizeof hash);
	print_hash(name, (const char *)data + whole, bytes - whole);
	save_result(name, data, bytes);
}
#define print_hash print_result
