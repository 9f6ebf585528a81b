#include "mappings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static bool is_one_file(const struct mapping *a, const struct mapping *b)
{
	return a->device == b->device && a->inode == b->inode;
}

/* A line is "LOW-HIGH rwxp OFFSET MAJOR:MINOR INODE NAME". Returns the name. */
static const char *parse_line(char *line, struct mapping *mapping)
{
	/* NOLINTBEGIN(performance-no-int-to-ptr): the kernel gives addresses as text. */
	mapping->span.low = (char *)strtoull(line, &line, 16);
	mapping->span.high = (char *)strtoull(line + 1, &line, 16);
	/* NOLINTEND(performance-no-int-to-ptr) */
	mapping->is_shared = line[4] == 's';
	mapping->offset = strtoull(line + 5, &line, 16);
	mapping->device = strtoull(line, &line, 16) << 32;
	mapping->device |= strtoull(line + 1, &line, 16);
	mapping->inode = strtoull(line, &line, 10);
	return line + strspn(line, " ");
}

static void keep_shared_files(struct mappings *mappings)
{
	int64_t kept = 0;

	for (int64_t i = 0; i < mappings->count; i++)
		if (mappings->at[i].is_shared) {
			struct mapping other = mappings->at[kept];

			mappings->at[kept++] = mappings->at[i];
			mappings->at[i] = other;
		}
	for (int64_t i = kept, shared = kept; i < mappings->count; i++)
		for (int64_t k = 0; k < shared; k++)
			if (is_one_file(&mappings->at[i], &mappings->at[k])) {
				mappings->at[kept++] = mappings->at[i];
				break;
			}
	mappings->count = kept;
}

void read_mappings(struct mappings *mappings)
{
	int error = errno;
	FILE *file = fopen("/proc/self/maps", "re");
	uintptr_t program = getauxval(AT_PHDR);
	char *line = NULL;
	struct mapping mapping;

	mappings->count = 0;
	mappings->data = mappings->stack = (struct span){ 0 };
	for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
		const char *name = parse_line(line, &mapping);

		if ((uintptr_t)mapping.span.low <= program &&
		    program < (uintptr_t)mapping.span.high)
			mappings->data = mapping.span;
		if (!strcmp(name, "[heap]\n") && mappings->data.low)
			mappings->data.high = mapping.span.high;
		if (!strcmp(name, "[stack]\n"))
			mappings->stack = mapping.span;
		if (mapping.inode && reserve(&mappings->at, &mappings->capacity,
					     mappings->count + 1, sizeof mapping))
			mappings->at[mappings->count++] = mapping;
	}
	keep_shared_files(mappings);
	if (is_shared(mappings, mappings->data))
		mappings->data = (struct span){ 0 };
	free(line);
	if (file)
		fclose(file);
	errno = error;
}

static bool lies_in(struct span inner, struct span outer)
{
	return outer.low <= inner.low && inner.high <= outer.high;
}

bool stays_private(const struct mappings *mappings, struct span span)
{
	return lies_in(span, mappings->data) || lies_in(span, mappings->stack);
}

bool is_shared(const struct mappings *mappings, struct span span)
{
	for (int64_t i = 0; i < mappings->count; i++)
		if (share_bytes(mappings->at[i].span, span))
			return true;
	return false;
}

/* Where in its file MAPPING has the byte AT, or else its nearest edge. */
static uint64_t offset_of(const struct mapping *mapping, const char *at)
{
	return mapping->offset + (uint64_t)min(max(at - mapping->span.low, 0),
					       mapping->span.high - mapping->span.low);
}

bool are_mirrored(const struct mappings *mappings, struct span a, struct span b)
{
	const struct mapping *end = mappings->at + mappings->count;

	for (const struct mapping *one = mappings->at; one && one < end; one++)
		for (const struct mapping *other = mappings->at;
		     share_bytes(one->span, a) && other < end; other++)
			if (one != other && share_bytes(other->span, b) &&
			    is_one_file(one, other) &&
			    offset_of(one, a.low) < offset_of(other, b.high) &&
			    offset_of(other, b.low) < offset_of(one, a.high))
				return true;
	return false;
}
