/* The grammar of `#pragma stencil` and of the plugin's arguments. */
#ifndef STENCIL_CLAUSES_H
#define STENCIL_CLAUSES_H

#include "ir/remark.h"

enum { MAX_TILE_SIZES = 6, MAX_GRID_AXES = 5 };

enum target { TARGET_UNSET, TARGET_ON_CPU, TARGET_ON_CUDA, TARGET_ON_CSL };

struct token {
	enum { TOKEN_WORD, TOKEN_NUMBER, TOKEN_MARK, TOKEN_END } kind;
	const char *text;
	int64_t value;
	source_loc where;
};

/* A variable, or a member of one, as in "grid->flux". */
struct path {
	const char *text;
	source_loc where;
	/* The variable's name, and then the members'. */
	LIST(const char *) names;
};

typedef LIST(struct path) path_list;

struct clauses {
	enum target target;
	/* It stands for a whole function, which joins the region that calls it. */
	bool is_routine;
	bool reassociate;
	/* Zero leaves a size to the model. */
	int64_t tile[MAX_TILE_SIZES];
	int tile_count;
	/* The pieces in which the wafer exchanges a column. Zero leaves them to the model. */
	int64_t chunks;
	bool distribute, local;
	int64_t grid[MAX_GRID_AXES];
	int grid_count;
	/* The arrays that `halo` names, and the one communicator. */
	path_list halos, communicators;
	/* The variables that clauses name, for the caller to look up. */
	LIST(struct token) names;
	/* The functions whose calls need not wait. */
	LIST(struct token) nowaits;
	/* The arrays that `temp` and `resident` name. With any of the latter, the pragma marks a
	   scope around regions, rather than a region.  */
	path_list temporaries, residents;
};

struct options {
	enum target target;
	/* Under strict=all, any loop that is left as written is an error. */
	bool strict, strict_for_all;
	bool report, report_all, suggest, distribute, routines;
	/* NO_FUSE also keeps nests from sharing tiles. */
	bool no_fuse, no_fuse_by_domain, no_fuse_by_access, no_kcache, no_time_tile, no_stagger;
	/* Something shows the notes, so that the costly ones are wanted too. */
	bool explains;
	/* The compiler only prints the file's offers, for the one that has started it. */
	bool prints_offers;
	const char *dump_folder, *json_report, *html_report;
};

/* TOKENS ends with a TOKEN_END. On false, LOG holds an error. */
bool parse_clauses(const struct token *tokens, struct clauses *clauses, struct log *log);
/* VALUE may be NULL. On false, LOG holds an error. */
bool parse_option(const char *key, const char *value, struct options *options, struct log *log);
/* "; did you mean ...?" for the candidate nearest to WORD, or "". */
const char *suggestion(struct arena *arena, const char *word, const char *const *candidates,
		       int count);

#endif
