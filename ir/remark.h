/* What the core has to say to the user, as data. The plugin prints it. */
#ifndef STENCIL_REMARK_H
#define STENCIL_REMARK_H

#include "arena.h"

/* The compiler's handle for a place in the source. */
typedef uint64_t source_loc;

enum severity {
	REMARK_ERROR,
	REMARK_WARNING,
	/* Belongs to the error or warning before it. */
	REMARK_HINT,
	/* Shown on request. */
	REMARK_DECISION,
};

enum reason {
	NO_REASON,
#define REFUSAL(name, message, fix) REFUSE_##name,
#include "refusals.def"
#undef REFUSAL
};

/* Why some code stays as written. SUBJECT fills the hole in the reason's message. */
struct refusal {
	enum reason reason;
	source_loc where;
	const char *subject;
};

struct remark {
	enum severity severity;
	source_loc where;
	const char *text;
	/* A decision that `report` shows. The others are for `report=all` and the files. */
	bool is_brief;
	/* One that is shown unasked, since it may cost the region its gain. */
	bool is_urgent;
	/* For a refusal: the reason's name, and the end of TEXT. */
	const char *reason, *fix;
};

struct log {
	struct arena *arena;
	LIST(struct remark) remarks;
};

struct remark *add_remark(struct log *log, enum severity severity, source_loc where,
			  const char *text);
#define remark(log, severity, where, ...) \
	add_remark(log, severity, where, arena_printf((log)->arena, __VA_ARGS__))
#define remark_briefly(log, where, ...) \
	(remark(log, REMARK_DECISION, where, __VA_ARGS__)->is_brief = true)
const char *refusal_text(struct arena *arena, struct refusal refusal);
const char *refusal_fix(struct arena *arena, struct refusal refusal);
/* Says that WHAT is left as written, why, and the smallest fix. */
void remark_refusal(struct log *log, enum severity severity, const char *what,
		    struct refusal refusal);
/* Keeps the first refusal only. Returns false, for the caller to pass on. */
bool refuse(struct refusal *refusal, enum reason reason, source_loc where, const char *subject);

#endif
