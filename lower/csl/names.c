/* The user's names, made safe for CSL. */
#include "csl.h"

#include <ctype.h>
#include <string.h>

/* The words of CSL and of Zig, from which it derives; and what the generated functions declare. */
static const char reserved[] =
	" addrspace align allowzero and anyframe anyopaque anytype asm async await bool break callconv catch"
	" color comptime const continue defer direction else enum errdefer error export extern false fn for"
	" if imported_module inline layout linksection noalias noinline noreturn nosuspend null opaque or"
	" orelse packed param pub range resume return struct suspend switch task test threadlocal true try"
	" type undefined union unreachable usingnamespace var void volatile while isize usize"
	" input_queue output_queue ut_id sr EAST NORTH RAMP SOUTH WEST"
	" mine later line run_fetch run_chunk run_done run_join ";

static bool is_declared_by_program(struct arena *arena, const char *name)
{
	static const char *const keywords[] = { "const", "var", "param", "fn", "task" };

	for (int i = 0; i < COUNT(keywords); i++) {
		const char *start = arena_printf(arena, "\n%s %s", keywords[i], name);

		for (const char *at = csl_program; (at = strstr(at, start)); at++)
			if (strchr(" :;(", at[strlen(start)]))
				return true;
	}
	return false;
}

static bool has_suffix(const char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	return length >= tail && !strcmp(name + length - tail, suffix);
}

/* Such as f32, bf16, mem1d_dsd and data_task_id. */
static bool looks_like_type(const char *name)
{
	static const char *const stems[] = { "i", "u", "f", "bf", "cb" };

	for (int i = 0; i < COUNT(stems); i++) {
		const char *digits = name + strlen(stems[i]);

		if (!strncmp(name, stems[i], strlen(stems[i])) && *digits &&
		    !digits[strspn(digits, "0123456789")])
			return true;
	}
	return has_suffix(name, "_dsd") || has_suffix(name, "_task_id");
}

static bool is_taken(struct arena *arena, name_list taken, const char *name)
{
	each (other, taken)
		if (!strcmp(*other, name))
			return true;
	return strstr(reserved, arena_printf(arena, " %s ", name)) || looks_like_type(name) ||
	       is_declared_by_program(arena, name);
}

static const char *identifier_for(struct arena *arena, const char *wish)
{
	static const char *const prefixes[] = { "nest_", "merged_", "comptime_", "dsr_", "xdsr" };
	char *name = arena_printf(arena, "%s", wish ? wish : ""), *end = name;
	bool needs_prefix = false;

	for (const char *c = name; *c; c++)
		if ((*c >= '0' && *c <= '9') || ((*c | 32) >= 'a' && (*c | 32) <= 'z'))
			*end++ = *c;
		else if (end > name && end[-1] != '_')
			*end++ = '_';
	end -= end > name && end[-1] == '_';
	*end = 0;
	for (int i = 0; i < COUNT(prefixes); i++)
		needs_prefix |= !strncmp(arena_printf(arena, "%s_", name), prefixes[i],
					 strlen(prefixes[i]));
	return needs_prefix || !*name || isdigit((unsigned char)*name)
		       ? arena_printf(arena, "v%s", name)
		       : name;
}

const char *take_name(struct arena *arena, name_list *taken, const char *wish)
{
	const char *stem = identifier_for(arena, wish), *name = stem;
	size_t length = strlen(stem);
	int serial = 0;

	each (other, *taken)
		serial += !strncmp(*other, stem, length) && (*other)[length] == '_' &&
			  isdigit((unsigned char)(*other)[length + 1]);
	while (is_taken(arena, *taken, name))
		name = arena_printf(arena, "%s_%d", stem, ++serial);
	return *push(arena, *taken, name);
}
