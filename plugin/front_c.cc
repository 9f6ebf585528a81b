/* C's front end. Its symbols are weak, because the C++ compiler lacks them. */
#include "front_end.h"

extern void keep_next_level() __attribute__((weak));
extern bool c_mark_addressable(tree, bool) __attribute__((weak));

namespace {
bool never()
{
	return false;
}

bool is_own_loop(tree)
{
	return false;
}

tree constant(tree decl)
{
	return TREE_CODE(decl) == CONST_DECL ? DECL_INITIAL(decl) : NULL_TREE;
}

tree variable(tree decl)
{
	return decl;
}

void take_address(tree ref)
{
	c_mark_addressable(ref, false);
}

bool is_plain_data(tree)
{
	return true;
}
} // namespace

const front_end c_front_end = { build_fn_decl, keep_next_level, never,
				never,	       is_own_loop,	constant,
				variable,      take_address,	is_plain_data };
