/* The functions of <string.h> that touch only the strings that they are given. A time loop may
   compare an option's name, or label a field, and keep its tiles.  */
#include "writer.h"

namespace {
/* The arguments that it reads, from the first of them on; and its limit, or -1. A copy writes the
   argument before those.  */
struct signature {
	unsigned first_read, reads;
	int limit;
};

const signature *signature_of(gcall *call)
{
	static const std::map<std::string, signature> known = {
		{ "strlen", { 0, 1, -1 } },	{ "strcmp", { 0, 2, -1 } },
		{ "strncmp", { 0, 2, 2 } },	{ "strcasecmp", { 0, 2, -1 } },
		{ "strncasecmp", { 0, 2, 2 } }, { "strcpy", { 1, 1, -1 } },
		{ "strncpy", { 1, 1, 2 } },
	};
	tree callee = gimple_call_fndecl(call);
	auto found = callee && gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
				     (!DECL_INITIAL(callee) || is_library(callee))
			     ? known.find(callee_name(call))
			     : known.end();

	return found != known.end() ? &found->second : nullptr;
}
} // namespace

bool touches_only_strings(gcall *call)
{
	return signature_of(call) && can_touch_operands(call);
}

void fence_strings(writer &out, tree frame, gcall *call)
{
	const signature &form = *signature_of(call);
	tree word = to_tree_type(core::index_type), bytes = NULL_TREE;
	auto argument = [&](unsigned number, tree type) {
		return out.cast(type, unshare_expr(gimple_call_arg(call, number)));
	};
	tree limit =
		form.limit < 0 ? build_minus_one_cst(word) : argument(unsigned(form.limit), word);

	for (unsigned i = form.first_read; i < form.first_read + form.reads; i++)
		bytes = out.call("stencil_touch_string", word,
				 { frame, argument(i, ptr_type_node), limit, out.statement });
	if (form.first_read)
		out.call("stencil_touch", void_type_node,
			 { frame, argument(0, ptr_type_node), form.limit < 0 ? bytes : limit,
			   build_one_cst(word), out.statement });
}
