/* A report's file has a part for each compilation. Text in a part is escaped, so that a part's
   first and last lines can be found again without parsing it.  */
#ifndef STENCIL_FORMAT_H
#define STENCIL_FORMAT_H

#include "summary.h"

struct format {
	/* The file, with the hole @parts@. */
	const char *skeleton;
	/* How the files of every version begin. */
	const char *signature;
	/* How those begin whose parts it can keep. */
	const char *same_version;
	const char *part_begins, *part_ends, *between_parts;
	/* The part must hold KEY, and sorts by its text. */
	void (*print_part)(FILE *out, const struct report *report, const char *key);
};

extern const struct format json_format, html_format;
extern const char json_skeleton[], html_skeleton[];

/* escape.c: TEXT, which is in CHARSET, as ASCII that means only that text. */
const char *escape_for_json(struct arena *arena, const char *text);
const char *escape_for_html(struct arena *arena, const char *text, const char *charset);

#endif
