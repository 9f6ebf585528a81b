/* Declarations as the linker sees them. */
#include "plugin.h"

const char *symbol_of(tree decl)
{
	const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));

	/* A star marks a name that the user has spelled with `asm`. */
	return name + (*name == '*');
}

/* Inline functions and templates of C++ are weak too, but all their copies mean the same.
   GCC 11 marks an explicit instantiation only by its group.  */
bool is_replaceable(tree decl)
{
	return DECL_WEAK(decl) && !DECL_COMDAT(decl) &&
	       (!DECL_ONE_ONLY(decl) || lookup_attribute("weak", DECL_ATTRIBUTES(decl)));
}

bool may_be_interposed(tree function)
{
	return TREE_PUBLIC(function) && !DECL_COMDAT(function) && !DECL_EXTERNAL(function) &&
	       !DECL_DECLARED_INLINE_P(function) && flag_semantic_interposition &&
	       !decl_binds_to_current_def_p(function);
}

tree own_address(tree function)
{
	symtab_node *local = DECL_COMDAT(function) || DECL_EXTERNAL(function) ||
					     decl_binds_to_current_def_p(function)
				     ? nullptr
				     : cgraph_node::get(function)->noninterposable_alias();

	return local ? local->decl : function;
}

tree with_plain_symbol(tree decl)
{
	SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
	return decl;
}

static tree with_fnspec(tree type, const char *spec)
{
	tree text = build_tree_list(NULL_TREE, build_string(int(strlen(spec)), spec));

	return build_type_attribute_variant(type,
					    tree_cons(get_identifier("fn spec"), text, NULL_TREE));
}

tree external_function(const char *symbol, tree result, std::vector<tree> params)
{
	if (symtab_node *declared = symtab_node::get_for_asmname(get_identifier(symbol)))
		return declared->decl;

	tree type = build_function_type_array(result, int(params.size()), params.data());

	/* It only compares its address with those that it was given elsewhere. So a fence does not
	   make a local object escape. GCC's attr-fnspec.h has the notation.  */
	if (!strcmp(symbol, "stencil_touch"))
		type = with_fnspec(type, ". . x ");

	tree decl = with_plain_symbol(build_fn_decl(symbol, type));

	/* The loops as written may owe their vectors to knowing that a block is new. */
	DECL_IS_MALLOC(decl) = !strcmp(symbol, "stencil_malloc") ||
			       !strcmp(symbol, "stencil_calloc") || !strcmp(symbol, "stencil_new");
	TREE_NOTHROW(decl) &= strcmp(symbol, "stencil_new") != 0;
	DECL_VISIBILITY_SPECIFIED(decl) = 1;
	cgraph_node::get_create(decl);
	return decl;
}
