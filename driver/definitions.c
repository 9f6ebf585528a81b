#include "definitions.h"

#include "ir/source.h"

#include <ctype.h>
#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Stated in docs/reference.md. */
enum { MAX_DEPTH = 3, MAX_VISITS = 2000, MAX_GUESSES = 16, MAX_BYTES = 1 << 21 };

struct source {
	const char *path;
	/* Without comments or literals, and as one line. Null until it is needed. */
	const char *code;
};

struct folder {
	const char *path;
	struct stat status;
	LIST(struct source) sources;
	name_list folders;
};

static char *copy_of(struct source_finder *finder, const char *path)
{
	return arena_printf(finder->arena, "%s", path);
}

static bool is_source(const struct source_finder *finder, const char *name)
{
	static const char *const suffixes[] = { ".c", ".cc", ".cpp", ".cxx", ".c++", ".C" };
	const char *suffix = strrchr(name, '.');

	for (int i = 0; suffix && i < (finder->is_cxx ? COUNT(suffixes) : 1); i++)
		if (!strcmp(suffix, suffixes[i]))
			return true;
	return false;
}

static void list_folder(struct source_finder *finder, struct folder *folder)
{
	struct dirent **entries = NULL;
	int count = scandir(folder->path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		const char *path = arena_printf(finder->arena, "%s/%s", folder->path, name);
		struct stat status;

		if (*name != '.' && !stat(path, &status)) {
			if (S_ISDIR(status.st_mode))
				push(finder->arena, folder->folders, path);
			else if (is_source(finder, name) && status.st_size <= MAX_BYTES)
				push(finder->arena, folder->sources,
				     (struct source){ .path = path });
		}
		free(entries[i]);
	}
	free(entries);
}

/* One for each real folder, however it is reached; or NULL. */
static struct folder *folder_at(struct source_finder *finder, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return NULL;
	each (known, finder->folders)
		if ((*known)->status.st_dev == status.st_dev &&
		    (*known)->status.st_ino == status.st_ino)
			return *known;

	struct folder *folder = make(finder->arena, struct folder);

	*folder = (struct folder){ .path = path, .status = status };
	list_folder(finder, folder);
	return *push(finder->arena, finder->folders, folder);
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* Appends the code in LINE to OUT, and returns the new end. A literal ends with its line, and
   an apostrophe after a digit begins none.  */
static char *strip_line(const char *line, char *out, bool *in_comment)
{
	const char *start = out;

	for (char quote = 0; *line; line++) {
		if (*in_comment) {
			*in_comment = strncmp(line, "*/", 2) != 0;
			line += !*in_comment;
		} else if (quote) {
			if (*line == quote)
				quote = 0;
			line += line[0] == '\\' && line[1];
		} else if (!strncmp(line, "//", 2)) {
			break;
		} else if (!strncmp(line, "/*", 2)) {
			*in_comment = true;
			line++;
		} else if (*line == '"' ||
			   (*line == '\'' && (out == start || !isxdigit((unsigned char)out[-1])))) {
			quote = *line;
		} else {
			*out++ = *line;
		}
	}
	*out++ = ' ';
	return out;
}

static const char *code_in(struct arena *arena, const char *path)
{
	line_list lines = read_lines(arena, path);
	size_t bytes = 1;
	bool in_comment = false;

	each (line, lines)
		bytes += strlen(*line) + 1;

	char *code = arena_alloc(arena, bytes), *end = code;

	each (line, lines)
		end = strip_line(*line, end, &in_comment);
	return code;
}

/* Whether a body follows the parentheses after AT, with no end of a statement between. */
static bool has_body(const char *at)
{
	int depth = 0;

	for (; *at && depth >= 0 && (depth || !strchr(";{", *at)); at++)
		depth += (*at == '(') - (*at == ')');
	return !depth && *at == '{';
}

static bool seems_to_define(struct source_finder *finder, struct source *source, const char *name)
{
	size_t length = 0;

	while (is_in_word(name[length]))
		length++;

	/* Of an operator's name only the word is sought, since spaces may follow it. */
	const char *word = arena_printf(finder->arena, "%.*s", (int)length, name);

	if (!source->code)
		source->code = code_in(finder->arena, source->path);
	for (const char *at = source->code; length && (at = strstr(at, word)); at += length) {
		const char *next = at + length + strspn(at + length, " \t");

		if ((at == source->code || !is_in_word(at[-1])) && !is_in_word(at[length]) &&
		    (name[length] || *next == '(' || *next == '<') && has_body(next))
			return true;
	}
	return false;
}

/* The folder that holds `include` usually holds the sources too. */
static const char *project_of(struct source_finder *finder, const char *header)
{
	for (char *path = copy_of(finder, header); strchr(path, '/') && path[1];) {
		path = dirname(path);
		if (!strcmp(basename(copy_of(finder, path)), "include"))
			return arena_printf(finder->arena, "%s/..", path);
	}
	return finder->file;
}

static bool have_same_stem(const char *a, const char *b)
{
	a = strrchr(a, '/') ? strrchr(a, '/') + 1 : a;
	b = strrchr(b, '/') ? strrchr(b, '/') + 1 : b;
	return !strncmp(a, b, strcspn(a, ".") + 1);
}

name_list find_definitions(struct source_finder *finder, const char *name, const char *header)
{
	struct arena *arena = finder->arena;
	name_list level = { 0 }, likely = { 0 }, others = { 0 };
	struct table seen = { 0 };
	int visits = 0;

	push(arena, level, dirname(copy_of(finder, finder->file)));
	push(arena, level, dirname(copy_of(finder, header)));
	push(arena, level, project_of(finder, header));
	for (int depth = 0; depth <= MAX_DEPTH; depth++) {
		name_list next = { 0 };

		each (path, level) {
			struct folder *folder =
				visits++ < MAX_VISITS ? folder_at(finder, *path) : NULL;

			if (!folder || table_get(&seen, folder))
				continue;
			table_put(arena, &seen, folder, folder);
			each (inner, folder->folders)
				push(arena, next, *inner);
			each (source, folder->sources)
				if (visits++ < MAX_VISITS && seems_to_define(finder, source, name))
					push(arena,
					     *(have_same_stem(source->path, header) ? &likely
										    : &others),
					     source->path);
		}
		level = next;
	}
	each (path, others)
		if (likely.count < MAX_GUESSES)
			push(arena, likely, *path);
	return likely;
}
