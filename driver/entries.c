/* The table in which a file registers the second entries of its routines. */
#include "lower/common/builder.h"

struct module *list_entries(struct pool *pool, const char *file, source_loc where,
			    entry_list entries)
{
	struct arena *arena = pool->arena;
	struct module *module = make(arena, struct module);
	struct datum *table = make(arena, struct datum);
	struct region origin = { .pool = pool, .where = where };

	table->count = WORDS(stencil_routines) + entries.count * WORDS(stencil_routine);
	table->words = make_many(arena, struct word, table->count);
	WORD(table->words, stencil_routines, abi)->integer = STENCIL_ABI;
	WORD(table->words, stencil_routines, file)->text = file;
	WORD(table->words, stencil_routines, count)->integer = entries.count;

	struct word *at = WORD(table->words, stencil_routines, at);

	each (entry, entries) {
		WORD(at, stencil_routine, function)->handle = entry->function;
		WORD(at, stencil_routine, entry)->handle = entry->clone;
		WORD(at, stencil_routine, kind)->integer = entry->kind;
		at += WORDS(stencil_routine);
	}
	push(arena, module->data, table);
	push(arena, module->routines,
	     registration(&origin, ROUTINE_FIRST_CONSTRUCTOR, "stencil_add_routines"));
	push(arena, module->routines,
	     registration(&origin, ROUTINE_DESTRUCTOR, "stencil_remove_routines"));
	return module;
}
