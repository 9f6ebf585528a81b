/* The files of `report=FILE`. */
#ifndef STENCIL_REPORT_H
#define STENCIL_REPORT_H

#include "ir/region.h"
#include "ir/source.h"

/* What one compilation has to say. */
struct report {
	struct arena *arena;
	struct position (*position_of)(source_loc where);
	/* The source file, its character set, and the stem of the compiler's outputs. */
	const char *source, *charset, *output;
	LIST(struct region_summary) regions;
	LIST(struct located_remark) suggestions;
};

/* Such as "the call of 'save' at heat.c:40", for the instruction AT of the skeleton. */
const char *host_statement_text(const struct region *region, int at);
/* The function that holds a region. No name is mangled, and only FULL_NAME has a scope. */
struct owner {
	void *handle;
	const char *full_name, *name;
};

/* Keeps what the verdict needs of REGION, which has been compiled; and for files, its tiles. */
void report_region(struct report *report, const struct region *region, struct owner function,
		   bool is_accepted);
/* Once the file's regions and routines are all there. */
void judge_regions(struct report *report);
/* Adds the notes on the region NUMBER to LOG, and returns its function's handle. */
void *tell_verdict(const struct report *report, int number, bool is_asked_for, struct log *log);
void report_suggestion(struct report *report, source_loc where, const char *text);
/* Puts this compilation's part into each file that OPTIONS name. Failures are errors in LOG. */
void write_reports(const struct report *report, const struct options *options, struct log *log);

#endif
