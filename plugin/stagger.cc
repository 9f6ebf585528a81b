/* In a file that uses the runtime, blocks that may be large come from there. See
   runtime/queue/stagger.c. The calls change after all optimisation, which thus knows them as usual.
 */
#include "writer.h"

namespace {
bool allocates(gcall *call)
{
	tree callee = gimple_call_fndecl(call);

	if (!callee || !DECL_EXTERNAL(callee) || !gimple_call_lhs(call))
		return false;
	if (DECL_IS_OPERATOR_NEW_P(callee))
		return DECL_IS_REPLACEABLE_OPERATOR(callee) && gimple_call_num_args(call) == 1;
	return gimple_call_builtin_p(call, BUILT_IN_MALLOC) ||
	       gimple_call_builtin_p(call, BUILT_IN_CALLOC);
}

bool may_be_large(gcall *call)
{
	widest_int bytes = 1;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		if (TREE_CODE(gimple_call_arg(call, i)) != INTEGER_CST)
			return true;
		bytes *= wi::to_widest(gimple_call_arg(call, i));
	}
	return wi::geu_p(bytes, int(core::STENCIL_LARGE_BLOCK));
}

void stagger(gimple_stmt_iterator *at, gcall *call)
{
	tree callee = gimple_call_fndecl(call);
	std::vector<tree> types = { ptr_type_node };
	auto_vec<tree> args;

	avoid_plt(callee);
	args.safe_push(build_fold_addr_expr(callee));
	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		types.push_back(size_type_node);
		args.safe_push(gimple_call_arg(call, i));
	}

	const char *name = args.length() > 2 ? "stencil_stagger_zeros" : "stencil_stagger";
	gcall *through = gimple_build_call_vec(external_function(name, ptr_type_node, types), args);

	gimple_call_set_lhs(through, gimple_call_lhs(call));
	gimple_call_set_nothrow(through, gimple_call_nothrow_p(call));
	gimple_move_vops(through, call);
	gsi_replace(at, through, true);
}

const pass_data stagger_pass_data = {
	GIMPLE_PASS, "stencil-stagger", OPTGROUP_NONE, TV_NONE, PROP_cfg, 0, 0, 0, 0
};

struct stagger_pass : gimple_opt_pass {
	stagger_pass() : gimple_opt_pass(stagger_pass_data, g)
	{
	}

	bool gate(function *) override
	{
		return has_defined_module() && !plugin_options.no_stagger;
	}

	unsigned execute(function *body) override
	{
		basic_block block;

		FOR_EACH_BB_FN(block, body)
		{
			for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);
			     gsi_next(&at)) {
				auto *call = dyn_cast<gcall *>(gsi_stmt(at));

				if (call && allocates(call) && may_be_large(call))
					stagger(&at, call);
			}
		}
		return 0;
	}
};
} // namespace

opt_pass *make_stagger_pass()
{
	return new stagger_pass;
}
