/* The skeleton's calls of malloc, free, new and delete go through the runtime, which may hand a
   block that was freed to the next allocation. See runtime/queue/heap.h.  */
#include "writer.h"

namespace {
bool is_free(gcall *call)
{
	return gimple_call_builtin_p(call, BUILT_IN_FREE) ||
	       DECL_IS_OPERATOR_DELETE_P(gimple_call_fndecl(call));
}

/* Not the forms for a place, an alignment or `nothrow`. */
bool is_plain_operator(gcall *call, tree callee)
{
	unsigned count = gimple_call_num_args(call);

	if (!DECL_IS_REPLACEABLE_OPERATOR(callee))
		return false;
	return count == 1 ||
	       (count == 2 && DECL_IS_OPERATOR_DELETE_P(callee) &&
		TREE_CODE(TREE_VALUE(TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(callee))))) ==
			INTEGER_TYPE);
}

/* As the pointer that the block is next assigned to has it, so that it is cleared by elements. */
tree type_of_block(gcall *call)
{
	tree block = gimple_call_lhs(call);
	gimple *use = call->next;

	return use && gimple_assign_single_p(use) && gimple_assign_rhs1(use) == block &&
			       VOID_TYPE_P(TREE_TYPE(TREE_TYPE(block)))
		       ? TREE_TYPE(gimple_assign_lhs(use))
		       : TREE_TYPE(block);
}
} // namespace

bool uses_heap(gcall *call, bool is_in_library)
{
	tree callee = gimple_call_fndecl(call), block = gimple_call_lhs(call);

	if (!callee || definition_of(callee) || !(is_free(call) || (block && is_gimple_reg(block))))
		return false;
	/* Only the calls of an expression or of std::allocator may be left out. */
	if (DECL_IS_OPERATOR_NEW_P(callee) || DECL_IS_OPERATOR_DELETE_P(callee))
		return is_plain_operator(call, callee) &&
		       (is_in_library || gimple_call_from_new_or_delete(call));
	return is_free(call) || gimple_call_builtin_p(call, BUILT_IN_MALLOC) ||
	       gimple_call_builtin_p(call, BUILT_IN_CALLOC);
}

gbind *calloc_with_clearing(gcall *call, gcall **allocation)
{
	writer out(gimple_location(call));
	tree type = TYPE_MAIN_VARIANT(type_of_block(call));
	tree block = out.variable(variably_modified_type_p(type, NULL_TREE)
					  ? build_pointer_type(strip_array_types(TREE_TYPE(type)))
					  : type);
	tree count = gimple_call_arg(call, 0), size = gimple_call_arg(call, 1);
	gimple_seq result = nullptr;

	*allocation = gimple_build_call(gimple_call_fndecl(call), 2, count, size);
	gimple_call_set_lhs(*allocation, block);
	out.add(*allocation);

	tree is_clear =
		out.unless(out.call("stencil_must_clear", to_tree_type(core::index_type), {}));
	tree bytes = out.compute(size_type_node, MULT_EXPR, count, size);

	out.add(gimple_build_call(builtin_decl_explicit(BUILT_IN_MEMSET), 3, block,
				  integer_zero_node, bytes));
	out.place(is_clear);

	gbind *copy = out.finish();

	assign_result(&result, gimple_call_lhs(call), block, gimple_location(call));
	gimple_bind_add_seq(copy, result);
	return copy;
}

gbind *heap_call(tree frame, gcall *call, tree names)
{
	writer out(gimple_location(call));
	tree callee = gimple_call_fndecl(call), word = to_tree_type(core::index_type);
	std::vector<tree> args = { frame, address_of_function(out, callee) };

	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		args.push_back(unshare_expr(gimple_call_arg(call, i)));
	if (is_free(call)) {
		tree bytes = args.size() > 3 ? out.cast(word, args[3]) : build_minus_one_cst(word);

		out.call("stencil_free", void_type_node,
			 { args[0], args[1], args[2], bytes, names });
		return out.finish();
	}

	const char *name = DECL_IS_OPERATOR_NEW_P(callee) ? "stencil_new"
			   : args.size() > 3		  ? "stencil_calloc"
							  : "stencil_malloc";

	out.add(gimple_build_assign(gimple_call_lhs(call), out.call(name, ptr_type_node, args)));
	return out.finish();
}
