/* Puts one compilation's part into a report that others may share, under a lock. */
#define _XOPEN_SOURCE 700

#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOLE "@parts@"
#define HASH_SEED UINT64_C(14695981039346656037)

typedef LIST(const char *) part_list;

/* Each begins with the one before it. */
struct keys {
	const char *source, *revision, *compilation;
};

/* FNV-1a, over TEXT and its end. */
static uint64_t hash(uint64_t state, const char *text)
{
	do
		state = (state ^ (unsigned char)*text) * UINT64_C(1099511628211);
	while (*text++);
	return state;
}

static uint64_t hash_file(const char *path)
{
	char *absolute = realpath(path, NULL);
	uint64_t result = hash(HASH_SEED, absolute ? absolute : path);

	free(absolute);
	return result;
}

static struct keys keys_of(const struct report *report)
{
	struct arena *arena = report->arena;
	line_list lines = read_lines(arena, report->source);
	uint64_t contents = HASH_SEED;
	struct keys keys;

	each (line, lines)
		contents = hash(contents, *line);
	keys.source =
		arena_printf(arena, "%016llx-", (unsigned long long)hash_file(report->source));
	keys.revision = arena_printf(arena, "%s%08x-", keys.source, (unsigned)contents);
	keys.compilation = arena_printf(arena, "%s%08x", keys.revision,
					(unsigned)hash(hash_file("."), report->output));
	return keys;
}

/* One source may be compiled to several outputs; their parts last until it is edited. */
static bool is_superseded(const char *part, struct keys keys)
{
	return strstr(part, keys.compilation) ||
	       (strstr(part, keys.source) && !strstr(part, keys.revision));
}

/* None if another version wrote TEXT. */
static part_list parts_to_keep(struct arena *arena, const struct format *format, const char *text,
			       struct keys keys)
{
	part_list parts = { 0 };

	if (strncmp(text, format->same_version, strlen(format->same_version)) != 0)
		return parts;
	for (const char *end;
	     (text = strstr(text, format->part_begins)) && (end = strstr(text, format->part_ends));
	     text = end) {
		const char *part =
			arena_printf(arena, "%.*s%s", (int)(end - text), text, format->part_ends);

		if (!is_superseded(part, keys))
			push(arena, parts, part);
	}
	return parts;
}

static const char *own_part(const struct report *report, const struct format *format,
			    const char *key)
{
	char *bytes = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&bytes, &length);

	if (!out)
		abort();
	format->print_part(out, report, key);
	fclose(out);

	const char *part = arena_printf(report->arena, "%s", bytes);

	free(bytes);
	return part;
}

static int compare_parts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, so that the order of a parallel build leaves no trace. */
static const char *join_parts(struct arena *arena, const struct format *format, part_list parts)
{
	const char *hole = strstr(format->skeleton, HOLE);
	size_t length = strlen(format->skeleton);

	if (parts.count)
		qsort(parts.at, (size_t)parts.count, sizeof *parts.at, compare_parts);
	each (part, parts)
		length += strlen(format->between_parts) + strlen(*part);

	char *text = arena_alloc(arena, length);
	char *end = stpncpy(text, format->skeleton, (size_t)(hole - format->skeleton));

	each (part, parts)
		end = stpcpy(stpcpy(end, part == parts.at ? "" : format->between_parts), *part);
	stpcpy(end, hole + strlen(HOLE));
	return text;
}

static bool overwrite(int file, const char *text)
{
	size_t length = strlen(text);

	for (size_t done = 0; done < length;) {
		ssize_t written = pwrite(file, text + done, length - done, (off_t)done);

		if (written < 0)
			return false;
		done += (size_t)written;
	}
	return !ftruncate(file, (off_t)length);
}

/* The other parts would not come back until their sources change, so neither Ctrl-C nor a full
   disk may cost them. Returns what went wrong, or NULL.  */
static const char *replace_text(int file, const char *before, const char *after)
{
	const char *problem = NULL;
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	if (!overwrite(file, after)) {
		problem = strerror(errno);
		overwrite(file, before);
	}
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return problem;
}

/* Returns what went wrong, or NULL. PART may be NULL. */
static const char *rewrite(struct arena *arena, FILE *file, const struct format *format,
			   const char *part, struct keys keys)
{
	struct stat status;

	if (lockf(fileno(file), F_LOCK, 0))
		return arena_printf(arena, "it cannot be locked (%s); choose another file system",
				    strerror(errno));
	if (fstat(fileno(file), &status))
		return strerror(errno);

	size_t length = (size_t)status.st_size;
	char *before = arena_alloc(arena, length + 1);

	if (length && fread(before, 1, length, file) < length)
		return strerror(errno);
	if (!S_ISREG(status.st_mode) ||
	    (length && strncmp(before, format->signature, strlen(format->signature)) != 0))
		return "it exists, and this plugin did not write it; remove it, or choose another name";

	part_list parts = parts_to_keep(arena, format, before, keys);

	if (part)
		push(arena, parts, part);

	const char *after = join_parts(arena, format, parts);

	return strcmp(before, after) != 0 ? replace_text(fileno(file), before, after) : NULL;
}

static bool has_part(const struct report *report)
{
	each (region, report->regions)
		if (is_shown(region))
			return true;
	return report->suggestions.count;
}

static void update(const struct report *report, const struct format *format, const char *path,
		   struct log *log)
{
	struct keys keys = keys_of(report);
	const char *part = has_part(report) ? own_part(report, format, keys.compilation) : NULL;
	int descriptor = open(path, O_RDWR | O_CREAT, 0666);
	FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r+");
	const char *problem =
		file ? rewrite(report->arena, file, format, part, keys) : strerror(errno);

	if (file && fclose(file) && !problem)
		problem = strerror(errno);
	if (problem)
		remark(log, REMARK_ERROR, 0, "cannot write the stencil report '%s': %s", path,
		       problem);
}

void write_reports(const struct report *report, const struct options *options, struct log *log)
{
	if (options->json_report)
		update(report, &json_format, options->json_report, log);
	if (options->html_report)
		update(report, &html_format, options->html_report, log);
}
