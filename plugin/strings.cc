/* The C library's functions that touch only the strings and bytes that they are given. A time loop
   may compare an option's name, format a file's, or write a sample, and keep its tiles.  */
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

bool is_libc(gcall *call, const char *name)
{
	tree callee = gimple_call_fndecl(call);

	return callee && is_library(callee) && !strcmp(callee_name(call), name);
}

/* The array into which CALL formats scalars and literals, or null. */
tree formatted_array(gcall *call)
{
	if (!is_libc(call, "sprintf") && !is_libc(call, "snprintf"))
		return NULL_TREE;
	for (unsigned i = 1; i < gimple_call_num_args(call); i++)
		if (points_to_data(gimple_call_arg(call, i)) ||
		    AGGREGATE_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
			return NULL_TREE;

	tree text = gimple_call_arg(call, 0);
	tree array =
		TREE_CODE(text) == ADDR_EXPR ? get_base_address(TREE_OPERAND(text, 0)) : NULL_TREE;

	return array && VAR_P(array) && int_size_in_bytes(TREE_TYPE(array)) > 0 &&
			       !prints_errno(call)
		       ? array
		       : NULL_TREE;
}

void fence_write(writer &out, tree frame, gcall *call)
{
	tree word = to_tree_type(core::index_type);
	tree bytes = out.compute(size_type_node, MULT_EXPR, gimple_call_arg(call, 1),
				 gimple_call_arg(call, 2));

	out.call("stencil_touch", void_type_node,
		 { frame, unshare_expr(gimple_call_arg(call, 0)), out.cast(word, bytes),
		   build_zero_cst(word), out.statement });
	out.call("stencil_output", void_type_node, { frame });
}
} // namespace

bool touches_only_strings(gcall *call)
{
	return (signature_of(call) || formatted_array(call) ||
		(is_libc(call, "fwrite") && passes_memory(call))) &&
	       can_touch_operands(call);
}

void fence_strings(writer &out, tree frame, gcall *call)
{
	if (tree array = formatted_array(call))
		return touch(out, frame, array, true);
	if (!signature_of(call))
		return fence_write(out, frame, call);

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
