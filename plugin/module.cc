/* Defines a module's routines and descriptors in the file being compiled. */
#include "writer.h"

unsigned available_isas()
{
#ifdef TARGET_AVX512F
	if (TARGET_SSE2)
		return 1U << core::STENCIL_AVX2 | 1U << core::STENCIL_AVX512;
#elif defined GCC_AARCH64_H
	if (TARGET_SIMD && !BYTES_BIG_ENDIAN)
		return 1U << core::STENCIL_NEON;
#endif
	return 0;
}

/* GCC's vectoriser takes products out of an ordered sum, and some tunings keep them out. */
core::contraction contraction_in_force()
{
	if (flag_fp_contract_mode != FP_CONTRACT_FAST || !optimize ||
	    !flag_expensive_optimizations ||
	    !direct_internal_fn_supported_p(IFN_FMA, double_type_node, OPTIMIZE_FOR_BOTH))
		return core::CONTRACT_NONE;
	return optimize >= 3 || param_avoid_fma_max_bits ? core::CONTRACT_TERMS
							 : core::CONTRACT_ALL;
}

namespace {
/* What the user's function has, perhaps by an attribute, and its routines need too. */
const char *baseline_target()
{
#ifdef TARGET_AVX512F
	if (TARGET_FMA || TARGET_AVX512F)
		return "fma";
#endif
	return nullptr;
}

tree unique_name(const char *stem)
{
	static unsigned count;
	std::string name = stem + ("." + std::to_string(count++));

	return get_identifier(name.c_str());
}

tree attribute(const char *name, const std::vector<const char *> &values, tree others)
{
	tree args = NULL_TREE;

	for (const char *value : values)
		args = tree_cons(NULL_TREE, build_string(int(strlen(value)) + 1, value), args);
	return tree_cons(get_identifier(name), nreverse(args), others);
}

tree attributes_for(const core::routine &routine, user_options user)
{
	/* The tuning for Zen spills addresses to vector registers, whose pipes the kernels need. */
	static const char *const targets[] = {
		nullptr, nullptr, "avx2,fma,no-avx512f,prefer-vector-width=256,tune=generic",
		"fma,avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512,tune=generic"
	};
	std::vector<const char *> options = { routine.is_spare ? "Og" : "O1", "fp-contract=off" };
	tree list = attribute("no_profile_instrument_function", {},
			      attribute("no_sanitize_undefined", {}, NULL_TREE));

	if (!user.fast_math)
		options.push_back("no-fast-math");
	if (routine.role == core::ROUTINE_KERNEL) {
		/* Where wider kernels exist, the portable one hardly ever runs long rows. */
		bool hurries = routine.longest_body > core::SMALL_ROW && available_isas();
		bool is_huge = hurries && routine.longest_body > core::LARGE_ROW;

		if (!routine.is_spare)
			options[0] = is_huge ? "O1" : "O3";
		/* GCC 15 would take a guarded square root in all lanes, and raise a flag. */
		options.push_back(routine.keeps_exceptions ? "no-tree-loop-if-convert"
							   : "no-math-errno");
		/* Without traps, GCC 12 takes (double)(int)x for trunc(x), which may be -0. */
		if (!routine.keeps_exceptions && !routine.truncates)
			options.push_back("no-trapping-math");
		/* The other passes would take the loops apart before the vectoriser sees them. */
		options.insert(options.end(),
			       { "no-tree-loop-distribute-patterns", "no-split-loops",
				 "no-split-paths", "no-thread-jumps", "no-tree-pre" });
		/* The order of the loops is ours, and GCC 12 may break a dependence as it changes
		 * it. */
		options.insert(options.end(), { "no-tree-loop-distribution", "no-loop-interchange",
						"no-loop-unroll-and-jam" });
		/* Forwarding would undo the order of operations, which keeps few values alive. */
		if (hurries)
			options.insert(options.end(),
				       { "no-tree-ter", "no-ivopts", "ira-region=one" });
		/* A short loop runs a tenth slower where it lies across one more cache line. */
		if (routine.isa && !hurries)
			options.insert(options.end(), { "align-loops=64", "align-jumps=64" });
		if (routine.keeps_order)
			options.push_back("no-tree-ter");
		if (!routine.needs_vectoriser || hurries)
			options.insert(options.end(),
				       { "no-tree-loop-vectorize", "no-tree-slp-vectorize" });
	}

	const char *target = targets[routine.isa];

	if (!target && routine.params.count)
		target = user.target;

	/* In this order, since `optimize` may put the file's target back. */
	return attribute("optimize", options,
			 target ? attribute("target", { target }, list) : list);
}

/* GCC 14 decides on vzeroupper by the file's level, not by the function's. */
void apply_attributes(tree decl, tree attributes)
{
	int was_expensive = flag_expensive_optimizations, was_for_size = optimize_size;

	flag_expensive_optimizations = 1;
	optimize_size = 0;
	decl_attributes(&decl, attributes, 0);
	flag_expensive_optimizations = was_expensive;
	optimize_size = was_for_size;
}

/* By DECL_UID. */
std::set<unsigned> kernels;
bool has_module;

tree declare_routine(const core::routine &routine, user_options user)
{
	std::vector<tree> types(routine.params.count, ptr_type_node);
	tree decl = build_decl(
		routine.where, FUNCTION_DECL, unique_name(routine.name),
		build_function_type_array(void_type_node, int(types.size()), types.data()));

	with_plain_symbol(decl);
	TREE_STATIC(decl) = TREE_USED(decl) = TREE_NOTHROW(decl) = 1;
	DECL_ARTIFICIAL(decl) = DECL_UNINLINABLE(decl) =
		DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(decl) = 1;
	DECL_STATIC_CONSTRUCTOR(decl) = routine.role == core::ROUTINE_CONSTRUCTOR ||
					routine.role == core::ROUTINE_FIRST_CONSTRUCTOR;
	DECL_STATIC_DESTRUCTOR(decl) = routine.role == core::ROUTINE_DESTRUCTOR;
	DECL_INITIAL(decl) = make_node(BLOCK);
	BLOCK_SUPERCONTEXT(DECL_INITIAL(decl)) = decl;
	TREE_USED(DECL_INITIAL(decl)) = 1;
	DECL_RESULT(decl) = build_decl(routine.where, RESULT_DECL, NULL_TREE, void_type_node);
	DECL_ARTIFICIAL(DECL_RESULT(decl)) = DECL_IGNORED_P(DECL_RESULT(decl)) = 1;
	DECL_CONTEXT(DECL_RESULT(decl)) = decl;
	for (int i = routine.params.count; i--;) {
		tree param = build_decl(routine.where, PARM_DECL,
					get_identifier(routine.params.at[i]->name), ptr_type_node);

		DECL_ARG_TYPE(param) = ptr_type_node;
		DECL_CONTEXT(param) = decl;
		DECL_ARTIFICIAL(param) = TREE_USED(param) = 1;
		DECL_CHAIN(param) = DECL_ARGUMENTS(decl);
		DECL_ARGUMENTS(decl) = param;
	}
	apply_attributes(decl, attributes_for(routine, user));
	if (routine.role == core::ROUTINE_KERNEL)
		kernels.insert(DECL_UID(decl));
	if (routine.role == core::ROUTINE_FIRST_CONSTRUCTOR)
		decl_init_priority_insert(decl, MAX_RESERVED_INIT_PRIORITY);
	return decl;
}

tree define_routine(const core::routine &routine, tree region, user_options user)
{
	tree decl = declare_routine(routine, user), param = DECL_ARGUMENTS(decl);
	code_writer out(routine, region, user);

	push_struct_function(decl);
	init_tree_ssa(cfun);
	cfun->function_start_locus = cfun->function_end_locus = routine.where;
	cfun->curr_properties = PROP_gimple_any;
	/* There are no marks of statements, so each line must count as one for a debugger. */
	cfun->debug_nonbind_markers = false;
	for (int i = 0; param; param = DECL_CHAIN(param))
		out.bind(routine.params.at[i++], param);
	out.write(routine.body);

	gbind *scope = out.finish();

	gimple_bind_set_block(scope, DECL_INITIAL(decl));
	gimple_set_body(decl, gimple_seq_alloc_with_stmt(scope));
	pop_cfun();
	cgraph_node::finalize_function(decl, true);
	return decl;
}

tree declare_datum(const core::datum &datum, bool writable)
{
	tree decl = build_decl(UNKNOWN_LOCATION, VAR_DECL, unique_name("stencil.data"),
			       build_array_type_nelts(ptr_type_node, datum.count));

	with_plain_symbol(decl);
	TREE_STATIC(decl) = TREE_USED(decl) = TREE_ADDRESSABLE(decl) = 1;
	DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
	TREE_READONLY(decl) = !writable;
	return decl;
}

void define_datum(tree decl, const core::datum &datum, const std::map<const void *, tree> &decls)
{
	vec<constructor_elt, va_gc> *words = nullptr;

	for (int i = 0; i < datum.count; i++) {
		const core::word &word = datum.words[i];
		const void *target =
			word.routine ? static_cast<const void *>(word.routine) : word.datum;
		tree value =
			word.text ? build_string_literal(unsigned(strlen(word.text)) + 1, word.text)
			: word.handle ? build_fold_addr_expr(static_cast<tree>(word.handle))
			: target      ? build_fold_addr_expr(decls.at(target))
				      : build_int_cst(ptr_type_node, word.integer);

		CONSTRUCTOR_APPEND_ELT(words, size_int(i), fold_convert(ptr_type_node, value));
	}
	DECL_INITIAL(decl) = build_constructor(TREE_TYPE(decl), words);
	TREE_STATIC(DECL_INITIAL(decl)) = 1;
	varpool_node::finalize_decl(decl);
}
} // namespace

tree define_module(const core::module &module)
{
	user_options user = { optimize, baseline_target(),
			      flag_unsafe_math_optimizations || flag_finite_math_only };
	const core::datum *last = module.data.at[module.data.count - 1];
	std::map<const void *, tree> decls;

	has_module = true;
	each (datum, module.data)
		decls[*datum] = declare_datum(**datum, *datum == last);
	/* Attributes are applied on top of the options in force, which must be the file's. */
	push_cfun(nullptr);
	each (routine, module.routines)
		decls[*routine] = define_routine(**routine, decls[last], user);
	each (datum, module.data)
		define_datum(decls[*datum], **datum, decls);
	pop_cfun();
	return decls[last];
}

bool has_defined_module()
{
	return has_module;
}

void optimise_lightly(tree decl)
{
	if (optimize < 2)
		return;
	decl_attributes(&decl, attribute("optimize", { "O1", "fp-contract=off" }, NULL_TREE), 0);
	set_cfun(cfun, true);
}

/* On x86, this pass moves integer minima to vector registers and back, in the middle of a
   recurrence. No attribute turns it off.  */
void gate_kernel_pass(void *runs, void *)
{
	if (current_function_decl && !strncmp(current_pass->name, "stv", strlen("stv")) &&
	    kernels.count(DECL_UID(current_function_decl)))
		*static_cast<bool *>(runs) = false;
}
