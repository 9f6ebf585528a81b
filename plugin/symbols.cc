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

tree constant_contents(tree decl)
{
	bool is_constant = decl && VAR_P(decl) && TREE_READONLY(decl) && TREE_STATIC(decl) &&
			   !is_replaceable(decl) && !TREE_THIS_VOLATILE(decl);

	return is_constant && DECL_INITIAL(decl) != error_mark_node ? DECL_INITIAL(decl)
								    : NULL_TREE;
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
	TREE_NOTHROW(decl) &=
		strcmp(symbol, "stencil_new") != 0 && strcmp(symbol, "stencil_stagger") != 0;
	DECL_VISIBILITY_SPECIFIED(decl) = 1;
	cgraph_node::get_create(decl);
	return decl;
}

static tree declare_variable(const char *symbol, tree type)
{
	tree decl = with_plain_symbol(
		build_decl(UNKNOWN_LOCATION, VAR_DECL, get_identifier(symbol), type));

	TREE_STATIC(decl) = TREE_USED(decl) = TREE_ADDRESSABLE(decl) = 1;
	DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
	return decl;
}

tree weak_reference(const char *symbol, bool is_function)
{
	static std::map<std::string, tree> known;
	symtab_node *own = symtab_node::get_for_asmname(get_identifier(symbol));

	if (own && !TREE_PUBLIC(own->decl))
		return NULL_TREE;
	if (own && own->definition && !DECL_EXTERNAL(own->decl))
		return own->decl;

	tree &decl = known[symbol];
	/* Link-time optimisation would put those of several files in one, and not rename them. */
	std::string name =
		symbol +
		(".weak." + std::to_string(flag_lto ? uint64_t(get_random_seed(false)) : 0));

	if (decl)
		return decl;
	decl = is_function
		       ? with_plain_symbol(build_fn_decl(
				 name.c_str(), build_function_type_list(void_type_node, NULL_TREE)))
		       : declare_variable(name.c_str(),
					  build_array_type(char_type_node, NULL_TREE));
	TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = 0;
	TREE_STATIC(decl) = DECL_WEAK(decl) = 1;
	DECL_ATTRIBUTES(decl) = tree_cons(
		get_identifier("weakref"), NULL_TREE,
		tree_cons(get_identifier("alias"),
			  build_tree_list(NULL_TREE, build_string(int(strlen(symbol)) + 1, symbol)),
			  NULL_TREE));

	/* As GCC does for the attribute, at a point that has passed. */
	symtab_node *node = is_function ? static_cast<symtab_node *>(cgraph_node::get_create(decl))
					: varpool_node::get_create(decl);

	node->alias_target = get_identifier(symbol);
	node->alias = node->weakref = node->transparent_alias = true;
	return decl;
}

void define_alias(const char *symbol, tree variable, tree like)
{
	if (symtab_node::get_for_asmname(get_identifier(symbol)))
		return;

	tree alias = declare_variable(symbol, TREE_TYPE(variable));

	TREE_PUBLIC(alias) = DECL_VISIBILITY_SPECIFIED(alias) = TREE_ADDRESSABLE(variable) = 1;
	DECL_VISIBILITY(alias) = DECL_VISIBILITY(like);
	TREE_READONLY(alias) = TREE_READONLY(variable);
	varpool_node::create_alias(alias, variable)->resolve_alias(varpool_node::get(variable));
}

void define_addresses(const char *symbol, const std::vector<tree> &decls, tree like)
{
	tree array = declare_variable(symbol, build_array_type_nelts(ptr_type_node, decls.size()));
	vec<constructor_elt, va_gc> *words = nullptr;

	for (size_t i = 0; i < decls.size(); i++) {
		TREE_ADDRESSABLE(decls[i]) = 1;
		CONSTRUCTOR_APPEND_ELT(words, size_int(i),
				       fold_convert(ptr_type_node, build_fold_addr_expr(decls[i])));
	}
	TREE_PUBLIC(array) = TREE_READONLY(array) = DECL_VISIBILITY_SPECIFIED(array) = 1;
	DECL_VISIBILITY(array) = DECL_VISIBILITY(like);
	DECL_WEAK(array) = DECL_COMDAT(like) || DECL_WEAK(like);
	DECL_INITIAL(array) = build_constructor(TREE_TYPE(array), words);
	TREE_STATIC(DECL_INITIAL(array)) = 1;
	varpool_node::finalize_decl(array);
}
