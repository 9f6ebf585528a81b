/* The grammar of `#pragma stencil` and of the plugin's arguments. */
#ifndef STENCIL_CLAUSES_H
#define STENCIL_CLAUSES_H

#include "remark.h"

enum { MAX_TILE_SIZES = 6 };

enum target { TARGET_UNSET, TARGET_ON_CPU, TARGET_ON_CUDA, TARGET_ON_CSL };

struct token {
	enum { TOKEN_WORD, TOKEN_NUMBER, TOKEN_MARK, TOKEN_END } kind;
	const char *text;
	int64_t value;
	source_loc where;
};

struct clauses {
	enum target target;
	bool reassociate;
	/* The pragma then marks a scope around regions, rather than a region. */
	bool resident;
	/* Zero leaves a size to the model. */
	int64_t tile[MAX_TILE_SIZES];
	int tile_count;
	/* The variables that clauses name, for the caller to look up. */
	LIST(struct token) names;
	/* The arrays of `temp`, with their members, as in "grid->flux". */
	LIST(const char *) temporaries;
};

struct options {
	enum target target;
	bool strict, report;
	/* NO_FUSE also keeps nests from sharing tiles. */
	bool no_fuse, no_fuse_by_domain, no_fuse_by_access, no_kcache, no_time_tile;
	const char *dump_folder;
};

/* TOKENS ends with a TOKEN_END. On false, LOG holds an error. */
bool parse_clauses(const struct token *tokens, struct clauses *clauses, struct log *log);
/* VALUE may be NULL. On false, LOG holds an error. */
bool parse_option(const char *key, const char *value, struct options *options, struct log *log);
/* "; did you mean ...?" for the candidate nearest to WORD, or "". */
const char *suggestion(struct arena *arena, const char *word, const char *const *candidates,
		       int count);

#endif
