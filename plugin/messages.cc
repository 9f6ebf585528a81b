/* The program's own calls of MPI that touch only what their arguments name. */
#include "writer.h"

namespace {
/* Where its address, count and datatype stand among the arguments. */
struct message {
	unsigned address, count, datatype;
	bool writes;
	/* Where the one other rank stands, or zero. */
	unsigned peer;
};

struct signature {
	unsigned arguments;
	std::vector<message> messages;
	/* The argument that is a reduction's operation; or the requests that it completes. */
	int operation, requests;
};

const signature *signature_of(gcall *call)
{
	const message sent = { 0, 1, 2, false, 3 }, received = { 0, 1, 2, true, 3 },
		      both = { 0, 1, 2, true, 0 };
	const std::vector<message> reduced = { { 0, 2, 3, false, 0 }, { 1, 2, 3, true, 0 } };
	static const std::map<std::string, signature> known = {
		{ "MPI_Send", { 6, { sent }, -1, -1 } },
		{ "MPI_Bsend", { 6, { sent }, -1, -1 } },
		{ "MPI_Rsend", { 6, { sent }, -1, -1 } },
		{ "MPI_Ssend", { 6, { sent }, -1, -1 } },
		{ "MPI_Recv", { 7, { received }, -1, -1 } },
		{ "MPI_Isend", { 7, { sent }, -1, -1 } },
		{ "MPI_Ibsend", { 7, { sent }, -1, -1 } },
		{ "MPI_Irsend", { 7, { sent }, -1, -1 } },
		{ "MPI_Issend", { 7, { sent }, -1, -1 } },
		{ "MPI_Irecv", { 7, { received }, -1, -1 } },
		{ "MPI_Sendrecv", { 12, { sent, { 5, 6, 7, true, 8 } }, -1, -1 } },
		{ "MPI_Sendrecv_replace", { 9, { both }, -1, -1 } },
		{ "MPI_Bcast", { 5, { both }, -1, -1 } },
		{ "MPI_Reduce", { 7, reduced, 4, -1 } },
		{ "MPI_Allreduce", { 6, reduced, 4, -1 } },
		{ "MPI_Wait", { 2, {}, -1, 0 } },
		{ "MPI_Test", { 3, {}, -1, 0 } },
		{ "MPI_Waitall", { 3, {}, -1, 1 } },
		{ "MPI_Waitany", { 4, {}, -1, 1 } },
		{ "MPI_Testall", { 4, {}, -1, 1 } },
		{ "MPI_Testany", { 5, {}, -1, 1 } },
		{ "MPI_Comm_rank", { 2, {}, -1, -1 } },
		{ "MPI_Comm_size", { 2, {}, -1, -1 } },
		{ "MPI_Cart_shift", { 5, {}, -1, -1 } },
	};
	tree callee = gimple_call_fndecl(call);
	auto found = callee && DECL_EXTERNAL(callee) && !DECL_INITIAL(callee) &&
				     prototype_p(TREE_TYPE(callee))
			     ? known.find(symbol_of(callee))
			     : known.end();

	return found != known.end() && found->second.arguments == gimple_call_num_args(call)
		       ? &found->second
		       : nullptr;
}

tree parameter_type(gcall *call, unsigned number)
{
	return type_argument_type(gimple_call_fntype(call), number + 1);
}

/* The size of what that parameter points to, or zero for a handle or a buffer. */
int64_t target_bytes(gcall *call, unsigned number)
{
	tree type = parameter_type(call, number);

	return POINTER_TYPE_P(type) && COMPLETE_TYPE_P(TREE_TYPE(type))
		       ? int_size_in_bytes(TREE_TYPE(type))
		       : 0;
}

tree argument(writer &out, gcall *call, unsigned number, tree type)
{
	return out.cast(type, unshare_expr(gimple_call_arg(call, number)));
}
} // namespace

/* The user's own operation could look at anything. */
bool passes_message(gcall *call)
{
	const signature *form = signature_of(call);

	for (unsigned i = 0; form && i < form->arguments; i++)
		if (!POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))) &&
		    !INTEGRAL_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
			return false;
	return form && can_touch_operands(call) &&
	       (form->operation < 0 ||
		is_gimple_min_invariant(gimple_call_arg(call, unsigned(form->operation))));
}

void fence_message(writer &out, tree frame, gcall *call)
{
	const signature &form = *signature_of(call);
	tree word = to_tree_type(core::index_type), one = build_one_cst(word);
	tree count = form.requests == 1 ? argument(out, call, 0, word) : one;
	bool starts = startswith(callee_name(call), "MPI_I");

	if (form.requests >= 0)
		out.call("stencil_complete", void_type_node,
			 { frame, argument(out, call, unsigned(form.requests), ptr_type_node),
			   count,
			   build_int_cst(word, target_bytes(call, unsigned(form.requests))) });
	/* Statuses, requests and flags. */
	for (unsigned i = 0; i < form.arguments; i++) {
		bool is_list = int(i) == form.requests ||
			       (i + 1 == form.arguments && !strstr(callee_name(call), "any"));

		if (target_bytes(call, i) && TREE_CODE(gimple_call_arg(call, i)) != INTEGER_CST)
			out.call("stencil_touch", void_type_node,
				 { frame, argument(out, call, i, ptr_type_node),
				   out.compute(word, MULT_EXPR, is_list ? count : one,
					       build_int_cst(word, target_bytes(call, i))),
				   one, out.statement });
	}
	for (const message &part : form.messages)
		out.call("stencil_message", void_type_node,
			 { frame, argument(out, call, part.address, ptr_type_node),
			   argument(out, call, part.count, word),
			   argument(out, call, part.datatype, word),
			   build_int_cst(word, part.writes),
			   part.peer ? argument(out, call, part.peer, word) : build_zero_cst(word),
			   starts ? argument(out, call, form.arguments - 1, ptr_type_node)
				  : null_pointer_node });
}
