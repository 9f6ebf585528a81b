/* Names within a pass's functions. They end in an underscore, as no word of CSL, of its libraries
   or of our own files does.  */
#include "csl.h"

#include <ctype.h>
#include <string.h>

static bool is_taken(name_list taken, const char *name)
{
	each (other, taken)
		if (!strcmp(*other, name))
			return true;
	return false;
}

static const char *identifier_for(struct arena *arena, const char *wish)
{
	char *name = arena_printf(arena, "%s", wish ? wish : ""), *end = name;

	for (const char *c = name; *c; c++)
		if ((*c >= '0' && *c <= '9') || ((*c | 32) >= 'a' && (*c | 32) <= 'z'))
			*end++ = *c;
		else if (end > name && end[-1] != '_')
			*end++ = '_';
	end -= end > name && end[-1] == '_';
	*end = 0;
	return !*name || isdigit((unsigned char)*name) ? arena_printf(arena, "v%s", name) : name;
}

const char *take_name(struct arena *arena, name_list *taken, const char *wish)
{
	const char *stem = arena_printf(arena, "%s_", identifier_for(arena, wish)), *name = stem;
	size_t length = strlen(stem);
	int serial = 0;

	each (other, *taken)
		serial +=
			!strncmp(*other, stem, length) && isdigit((unsigned char)(*other)[length]);
	while (is_taken(*taken, name))
		name = arena_printf(arena, "%s%d_", stem, ++serial);
	return *push(arena, *taken, name);
}
