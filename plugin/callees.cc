/* What is known of a call from its callee's name and its operands. */
#include "plugin.h"

namespace {
bool is_stream(tree type)
{
	tree name = TYPE_NAME(TREE_TYPE(type));

	return name && TREE_CODE(name) == TYPE_DECL && DECL_NAME(name) &&
	       id_equal(DECL_NAME(name), "FILE");
}

bool is_clock(tree callee)
{
	static const std::set<std::string> clocks = { "clock",
						      "clock_gettime",
						      "gettimeofday",
						      "time",
						      "timespec_get",
						      "omp_get_wtime",
						      "MPI_Wtime",
						      "_ZNSt6chrono3_V212steady_clock3nowEv",
						      "_ZNSt6chrono3_V212system_clock3nowEv" };

	return DECL_EXTERNAL(callee) && !DECL_INITIAL(callee) && clocks.count(symbol_of(callee));
}
} // namespace

const char *callee_name(gcall *call)
{
	if (gimple_call_internal_p(call))
		return internal_fn_name(gimple_call_internal_fn(call));

	tree callee = gimple_call_fndecl(call);

	if (!callee)
		return "a function pointer";

	/* A constructor is best known by its class. */
	bool is_special = DECL_CXX_CONSTRUCTOR_P(callee) || DECL_CXX_DESTRUCTOR_P(callee);
	const char *name = IDENTIFIER_POINTER(is_special ? TYPE_IDENTIFIER(DECL_CONTEXT(callee))
							 : DECL_NAME(callee));

	return startswith(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

bool is_virtual_call(gcall *call)
{
	return gimple_call_fn(call) && TREE_CODE(gimple_call_fn(call)) == OBJ_TYPE_REF;
}

tree virtual_function(tree callee)
{
	tree bases = TYPE_BINFO(obj_type_ref_class(callee));
	tree entry = bases ? chain_index(int(tree_to_uhwi(OBJ_TYPE_REF_TOKEN(callee))),
					 BINFO_VIRTUALS(bases))
			   : NULL_TREE;

	return entry ? TREE_VALUE(entry) : NULL_TREE;
}

bool is_string_literal(tree arg)
{
	return TREE_CODE(arg) == ADDR_EXPR &&
	       TREE_CODE(get_base_address(TREE_OPERAND(arg, 0))) == STRING_CST;
}

bool points_to_data(tree arg)
{
	return POINTER_TYPE_P(TREE_TYPE(arg)) && !is_string_literal(arg) &&
	       !is_stream(TREE_TYPE(arg));
}

bool passes_memory(gcall *call)
{
	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		if (AGGREGATE_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))) ||
		    points_to_data(gimple_call_arg(call, i)))
			return true;
	return false;
}

bool may_serve_cell(gcall *call)
{
	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		tree arg = gimple_call_arg(call, i);
		gimple *source = TREE_CODE(arg) == SSA_NAME ? SSA_NAME_DEF_STMT(arg) : nullptr;

		if (INTEGRAL_TYPE_P(TREE_TYPE(arg)) ||
		    (source && POINTER_TYPE_P(TREE_TYPE(arg)) && !gimple_assign_load_p(source)))
			return true;
	}
	return gimple_call_lhs(call);
}

/* The result is stored after the callee's nests are queued, so they must not know its place. A
   routine of another file would not keep the exceptions that this file tests.  */
bool can_redirect(gcall *call)
{
	tree result = gimple_call_lhs(call);

	return can_touch_operands(call) && !gimple_call_chain(call) &&
	       !(gimple_call_flags(call) & (ECF_NORETURN | ECF_RETURNS_TWICE)) &&
	       !gimple_call_va_arg_pack_p(call) &&
	       (!result || is_gimple_reg(result) || TREE_ADDRESSABLE(TREE_TYPE(result)) ||
		(DECL_P(result) && !may_be_aliased(result))) &&
	       (sure_helper_of(call) || !(keeps_flags() || keeps_errno()));
}

bool is_runtime_call(gimple *stmt, const char *name)
{
	tree callee = stmt && is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;

	return callee && DECL_ARTIFICIAL(callee) && id_equal(DECL_NAME(callee), name);
}

core::callee kind_of_callee(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	if (is_runtime_call(call, "stencil_enter"))
		return core::CALLS_REGION;
	if (callee && is_clock(callee))
		return core::CALLS_CLOCK;
	if (passes_message(call))
		return core::CALLS_MESSAGE;
	if (touches_only_strings(call))
		return core::CALLS_STRINGS;
	if (gimple_call_internal_p(call) ||
	    (callee &&
	     (is_library(callee) || fndecl_built_in_p(callee) || DECL_ARTIFICIAL(callee) ||
	      startswith(callee_name(call), "MPI_") || startswith(callee_name(call), "omp_"))))
		return core::CALLS_LIBRARY;

	tree helper = helper_of(call);

	if (!can_redirect(call) || (helper && routine_obstacle(helper)))
		return core::CALLS_USER;
	return helper && (has_region(helper) || routine_mark_of(helper))
		       ? core::CALLS_ROUTINE
		       : core::CALLS_PERHAPS_ROUTINE;
}
