/* Finds the definition that each `#pragma stencil routine` stands before. It goes by places in the
   source, since C++ parses the members of a class late, and instantiates templates later still.  */
#include "plugin.h"

namespace {
struct mark {
	const pragma *source;
	/* The nearest after the pragma: a function's definition, and any other declaration. */
	location_t definition, declaration;
};

std::vector<mark> marks;

bool precedes(location_t a, location_t b)
{
	return linemap_compare_locations(line_table, a, b) > 0;
}

void offer(location_t mark::*nearest, tree decl)
{
	location_t where = DECL_SOURCE_LOCATION(decl);

	for (mark &known : marks)
		if (!DECL_ARTIFICIAL(decl) && precedes(known.source->where, where) &&
		    (!(known.*nearest) || precedes(where, known.*nearest)))
			known.*nearest = where;
}

bool is_placed(const mark &known)
{
	return known.definition &&
	       !(known.declaration && precedes(known.declaration, known.definition));
}
} // namespace

void add_routine_mark(const pragma &source)
{
	marks.push_back({ new pragma(source), UNKNOWN_LOCATION, UNKNOWN_LOCATION });
}

void note_definition(void *function, void *)
{
	offer(&mark::definition, static_cast<tree>(function));
}

void note_declaration(void *declared, void *)
{
	tree decl = static_cast<tree>(declared);

	if (decl && VAR_OR_FUNCTION_DECL_P(decl))
		offer(&mark::declaration, decl);
}

void check_routine_marks()
{
	for (const mark &known : marks)
		if (!is_placed(known))
			error_at(
				known.source->where,
				"%<#pragma stencil routine%> must stand before a function%'s definition");
}

bool unit_has_routine_marks()
{
	return !marks.empty();
}

const pragma *routine_mark_of(tree function)
{
	for (const mark &known : marks)
		if (known.definition == DECL_SOURCE_LOCATION(function) && is_placed(known))
			return known.source;
	return nullptr;
}
