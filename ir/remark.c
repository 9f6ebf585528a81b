#include "remark.h"

#include <string.h>

static const struct {
	const char *name, *message, *fix;
} reasons[] = {
#define REFUSAL(name, message, fix) [REFUSE_##name] = { #name, message, fix },
#include "refusals.def"
#undef REFUSAL
};

struct remark *add_remark(struct log *log, enum severity severity, source_loc where,
			  const char *text)
{
	return push(log->arena, log->remarks, (struct remark){ severity, where, .text = text });
}

static const char *fill(struct arena *arena, const char *text, const char *subject)
{
	const char *hole = strchr(text, '@');

	if (!hole)
		return text;
	return arena_printf(arena, "%.*s%s%s", (int)(hole - text), text, subject,
			    fill(arena, hole + 1, subject));
}

const char *refusal_text(struct arena *arena, struct refusal refusal)
{
	return fill(arena, reasons[refusal.reason].message, refusal.subject);
}

const char *refusal_fix(struct arena *arena, struct refusal refusal)
{
	return fill(arena, reasons[refusal.reason].fix, refusal.subject);
}

void remark_refusal(struct log *log, enum severity severity, const char *what,
		    struct refusal refusal)
{
	const char *fix = refusal_fix(log->arena, refusal);
	struct remark *added = remark(log, severity, refusal.where, "%s left as written: %s; %s",
				      what, refusal_text(log->arena, refusal), fix);

	added->reason = reasons[refusal.reason].name;
	added->fix = fix;
	added->is_brief = true;
}

bool refuse(struct refusal *refusal, enum reason reason, source_loc where, const char *subject)
{
	if (!refusal->reason)
		*refusal = (struct refusal){ reason, where, subject };
	return false;
}
