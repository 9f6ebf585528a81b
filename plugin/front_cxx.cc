/* The front end of C++. Its symbols are weak, because the C compiler lacks them. */
#define STENCIL_CXX_TREES
#include "front_end.h"

extern saved_scope *scope_chain __attribute__((weak));
extern void keep_next_level(bool) __attribute__((weak));
extern bool cxx_mark_addressable(tree, bool) __attribute__((weak));

namespace {
/* A template can call only what the front end has declared itself. */
tree declare_marker(const char *name, tree type)
{
	tree decl = lookup_name(get_identifier(name));

	return decl ? decl
		    : add_builtin_function_ext_scope(name, type, 0, NOT_BUILT_IN, nullptr,
						     NULL_TREE);
}

void keep_next_scope()
{
	keep_next_level(true);
}

bool in_template()
{
	return processing_template_decl;
}

bool in_constexpr()
{
	return DECL_DECLARED_CONSTEXPR_P(current_function_decl);
}

bool is_own_loop(tree stmt)
{
	return TREE_CODE(stmt) == RANGE_FOR_STMT;
}

tree constant(tree decl)
{
	bool is_constant = TREE_CODE(decl) == CONST_DECL || (VAR_P(decl) && TREE_READONLY(decl));

	return is_constant && DECL_INITIAL(decl)
		       ? tree_strip_any_location_wrapper(DECL_INITIAL(decl))
		       : NULL_TREE;
}

tree variable(tree decl)
{
	bool is_member = TREE_CODE(decl) == FIELD_DECL;
	tree self = cp_function_chain->x_current_class_ref;

	if (in_template() || (is_member && !self))
		return NULL_TREE;
	if (is_member)
		decl = member_of(self, DECL_NAME(decl));
	else if (!is_global_var(decl) && DECL_CONTEXT(decl) != current_function_decl)
		return NULL_TREE;
	return decl;
}

void take_address(tree ref)
{
	cxx_mark_addressable(ref, false);
}

bool is_plain_data(tree type)
{
	return !CLASS_TYPE_P(type) ||
	       (!TYPE_HAS_COMPLEX_COPY_ASSIGN(type) && !TREE_ADDRESSABLE(type));
}
} // namespace

const front_end cxx_front_end = { declare_marker, keep_next_scope, in_template,
				  in_constexpr,	  is_own_loop,	   constant,
				  variable,	  take_address,	   is_plain_data };
