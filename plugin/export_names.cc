/* What the source calls the memory behind a pointer. A name follows the pointer through temporaries
   and copies of helpers, and ends where a library's own members begin:

       _1 = &g->cells;  this = _1;  _2 = this->_M_start;  _3 = _2 + 8 * i;  *_3     ->     g->cells
 */
#include "exporter.h"

namespace {
const char *name_of(tree decl)
{
	return DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : nullptr;
}
} // namespace

exporter::source_name exporter::name_of_member(tree ref)
{
	tree member = TREE_OPERAND(ref, 1);
	source_name owner = name_in_source(TREE_OPERAND(ref, 0));
	const char *own = name_of(member);
	const char *link = TREE_CODE(TREE_TYPE(member)) == POINTER_TYPE ? "->" : ".";

	if (!own || DECL_ARTIFICIAL(member))
		return owner;
	if (DECL_IN_SYSTEM_HEADER(member))
		return { owner.text, link };
	/* A lambda's capture. */
	if (startswith(own, "__"))
		return strcmp(own, "__this") ? source_name{ own + 2, link } : source_name{};
	if (!owner.text)
		return { own, link };
	return { core::arena_printf(pool->arena, "%s%s%s", owner.text, owner.link, own), link };
}

exporter::source_name exporter::name_in_source(tree ref)
{
	source_name name = {};

	switch (TREE_CODE(ref)) {
	case COMPONENT_REF:
		return name_of_member(ref);
	case ARRAY_REF:
		return { name_in_source(TREE_OPERAND(ref, 0)).text, "[]." };
	case MEM_REF:
	case ADDR_EXPR:
		return name_in_source(TREE_OPERAND(ref, 0));
	default:
		if (source_names.count(ref))
			return source_names[ref];
		if (DECL_P(ref) && !DECL_ARTIFICIAL(ref))
			name = { name_of(ref),
				 TREE_CODE(TREE_TYPE(ref)) == POINTER_TYPE ? "->" : "." };
		return name;
	}
}

/* The user's own variables keep their names. Those of a helper's copy have no debug information. */
void exporter::pass_name(gassign *stmt)
{
	tree to = gimple_assign_lhs(stmt), place = get_base_address(to);

	if (!SSA_VAR_P(place) || (DECL_P(place) && !DECL_IGNORED_P(place)) ||
	    !(POINTER_TYPE_P(TREE_TYPE(to)) || AGGREGATE_TYPE_P(TREE_TYPE(to))))
		return;

	source_name name = name_in_source(gimple_assign_rhs1(stmt));

	if (gimple_assign_rhs_code(stmt) == POINTER_PLUS_EXPR)
		name.link = "[].";
	if (name.text)
		source_names[place] = name;
}

/* Without the members of an element. */
const char *exporter::array_name(tree ref)
{
	tree array = ref;

	while (TREE_CODE(array) == COMPONENT_REF)
		array = TREE_OPERAND(array, 0);
	return name_in_source(array).text;
}

const char *exporter::name_of_target(gcall *call)
{
	tree target = gimple_call_fn(call);
	tree method = TREE_CODE(target) == OBJ_TYPE_REF ? virtual_function(target) : NULL_TREE;
	const char *name = method ? name_of(method) : name_in_source(target).text;

	return name ? name : "(*)";
}
