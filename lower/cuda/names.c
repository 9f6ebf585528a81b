/* The user's names, made safe for CUDA's C++. */
#include "cuda.h"

#include <ctype.h>
#include <string.h>

/* Keywords that C lacks, what the compilers define, and what the nests' own text uses. */
static const char reserved[] =
	" alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class compl concept"
	" const_cast consteval constexpr constinit co_await co_return co_yield decltype delete dynamic_cast explicit"
	" export false friend inline mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
	" protected public reinterpret_cast requires static_assert static_cast template this thread_local throw true"
	" try typeid typename typeof using virtual wchar_t xor xor_eq"
	" assert errno linux math_errhandling offsetof stderr stdin stdout unix"
	" area area_of at batch block_in_launch box column floor_quotient followed_by greatest grid i64 is_point"
	" later least level loop magnitude member mine own_copy part quotient reduce rest results row scratch start"
	" state stream sweep tape_place thread_in_block tile u64 ";

static const char *identifier_for(struct arena *arena, const char *wish)
{
	char *name = arena_printf(arena, "%s", wish ? wish : ""), *end = name;
	bool has_lower = false;

	for (const char *c = name; *c; c++)
		if ((*c >= '0' && *c <= '9') || ((*c | 32) >= 'a' && (*c | 32) <= 'z'))
			*end++ = *c;
		else if (end > name && end[-1] != '_')
			*end++ = '_';
	end -= end > name && end[-1] == '_';
	*end = 0;
	for (const char *c = name; *c; c++)
		has_lower |= islower((unsigned char)*c) != 0;
	if (!*name || isdigit((unsigned char)*name) || !strncmp(name, "nest_", 5) ||
	    !strncmp(name, "cuda", 4))
		return arena_printf(arena, "v%s", name);
	/* It could be a macro of some header. */
	return has_lower || strlen(name) < 3 ? name : arena_printf(arena, "%s_v", name);
}

static bool is_taken(const struct names *names, const char *name)
{
	each (other, names->taken)
		if (!strcmp(*other, name))
			return true;
	return strstr(reserved, arena_printf(names->arena, " %s ", name));
}

const char *fresh_name(struct names *names, const char *wish)
{
	const char *stem = identifier_for(names->arena, wish), *name;

	do
		name = arena_printf(names->arena, "%s_%d", stem, ++names->serial);
	while (is_taken(names, name));
	return name;
}

static void give_name(struct names *names, const void *thing, const char *wish)
{
	const char *name = identifier_for(names->arena, wish);

	if (table_get(&names->of, thing))
		return;
	if (is_taken(names, name))
		name = fresh_name(names, name);
	push(names->arena, names->taken, name);
	table_put(names->arena, &names->of, thing, (void *)name);
}

struct names *name_nest(const struct mapping *mapping)
{
	struct arena *arena = mapping->plan->arena;
	struct names *names = make(arena, struct names);
	stmt_list statements = statements_in(arena, &mapping->sweep->nest->top);

	names->arena = arena;
	each (field, mapping->sweep->fields) {
		give_name(names, *field, (*field)->name);
		if ((*field)->private_array)
			give_name(names, &(*field)->private_array,
				  arena_printf(arena, "%s_copies", (*field)->name));
		if ((*field)->outlives)
			give_name(names, &(*field)->outlives,
				  arena_printf(arena, "%s_kept", (*field)->name));
	}
	each (stmt, statements) {
		if ((*stmt)->carried)
			give_name(names, (*stmt)->carried, (*stmt)->carried->name);
		if (!(*stmt)->loop)
			continue;
		give_name(names, (*stmt)->loop->counter, (*stmt)->loop->counter->name);
		each (carried, (*stmt)->loop->carried)
			give_name(names, *carried, (*carried)->name);
	}
	each (scalar, mapping->scalars)
		give_name(names, *scalar,
			  (*scalar)->arg[0] && (*scalar)->op != OP_CELL ? "constant"
									: expr_text(*scalar));
	return names;
}

const char *as_comment(struct arena *arena, const char *text)
{
	char *safe = arena_printf(arena, "%s", text);

	for (char *c = safe; *c; c++)
		if (*c < ' ' || *c > '~' || *c == '\\' || *c == '?')
			*c = '_';
	return safe;
}
