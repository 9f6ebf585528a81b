#include "remark.h"

#include <string.h>

static const struct {
	const char *message, *fix;
} reasons[] = {
#define REFUSAL(name, message, fix) [REFUSE_##name] = { message, fix },
#include "refusals.def"
#undef REFUSAL
};

void add_remark(struct log *log, enum severity severity, source_loc where, const char *text)
{
	push(log->arena, log->remarks, (struct remark){ severity, where, text });
}

static const char *fill(struct arena *arena, const char *text, const char *subject)
{
	const char *hole = strchr(text, '@');

	if (!hole)
		return text;
	return arena_printf(arena, "%.*s%s%s", (int)(hole - text), text, subject,
			    fill(arena, hole + 1, subject));
}

void remark_refusal(struct log *log, enum severity severity, const char *what,
		    struct refusal refusal)
{
	remark(log, severity, refusal.where, "%s left as written: %s; %s", what,
	       fill(log->arena, reasons[refusal.reason].message, refusal.subject),
	       fill(log->arena, reasons[refusal.reason].fix, refusal.subject));
}

bool refuse(struct refusal *refusal, enum reason reason, source_loc where, const char *subject)
{
	if (!refusal->reason)
		*refusal = (struct refusal){ reason, where, subject };
	return false;
}
