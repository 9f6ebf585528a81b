#include "targets.h"

#include <string.h>

int find_word(const char *word, const char *const *words, int count)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(word, words[i]))
			return i;
	return -1;
}

enum target parse_target(const char *name, source_loc where, struct log *log)
{
	static const char *const names[] = { "cpu", "cuda", "csl" };
	enum target target = TARGET_ON_CPU + find_word(name, names, COUNT(names));

	if (target == TARGET_UNSET)
		remark(log, REMARK_ERROR, where,
		       "unknown stencil target '%s' (the targets are cpu, cuda and csl)%s", name,
		       suggestion(log->arena, name, names, COUNT(names)));
	return target;
}
