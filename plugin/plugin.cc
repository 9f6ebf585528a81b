/* Registration, and the pass that hands each region to the core. */
#include "plugin.h"

const plugin_name_args *plugin_identity;
core::options plugin_options;
core::arena *lasting_arena;

void print_remarks(const core::log &log)
{
	bool said = false;

	each (note, log.remarks) {
		location_t where = note->where;

		switch (note->severity) {
		case core::REMARK_ERROR:
			error_at(where, "%s", note->text);
			said = true;
			break;
		case core::REMARK_WARNING:
			said = warning_at(where, 0, "%s", note->text);
			break;
		case core::REMARK_HINT:
			if (said)
				inform(where, "%s", note->text);
			break;
		case core::REMARK_DECISION:
			if (note->is_urgent || (plugin_options.report_all && !note->is_brief))
				inform(where, "stencil: %s", note->text);
			break;
		}
	}
}

void refuse_function(core::log &log, const pragma &source, core::reason reason, const char *subject)
{
	bool is_error = plugin_options.strict || source.clauses.halos.count;

	core::remark_refusal(&log, is_error ? core::REMARK_ERROR : core::REMARK_WARNING,
			     "stencil region", { reason, source.where, subject });
}

bool uses_x87()
{
#ifdef TARGET_80387
	return (ix86_fpmath | TREE_TARGET_OPTION(target_option_default_node)->x_ix86_fpmath) &
		       FPMATH_387 ||
	       !TARGET_SSE2;
#else
	return false;
#endif
}

core::target default_target()
{
	return plugin_options.target ? plugin_options.target : core::TARGET_ON_CPU;
}

core::region region_in(exported &function, const core::clauses &clauses)
{
	core::region region = {};

	region.listing = &function.listing;
	region.pool = function.listing.pool;
	region.options = &plugin_options;
	region.clauses = clauses;
	region.clauses.reassociate |= flag_associative_math != 0;
	if (!region.clauses.target)
		region.clauses.target = default_target();
	region.vectorises = optimize >= 3;
	region.strict_aliasing = flag_strict_aliasing;
#ifdef TARGET_AVX2
	region.wide_baseline = TARGET_AVX2;
	region.widest_baseline = TARGET_AVX512BW && TARGET_AVX512DQ && TARGET_AVX512VL;
	region.excludes_widest =
		!TARGET_AVX512F && ix86_isa_flags_explicit & OPTION_MASK_ISA_AVX512F;
#endif
	region.contracts = flag_fp_contract_mode == FP_CONTRACT_FAST;
	region.contraction = contraction_in_force();
	region.fast_math = flag_unsafe_math_optimizations;
	region.keeps_flags = keeps_flags();
	region.keeps_errno = keeps_errno();
	region.uses_x87 = uses_x87();
	region.sqrt_code = BUILT_IN_SQRT;
	region.is_quiet = function.is_quiet;
	return region;
}

namespace {
bool is_distributed(const core::clauses &clauses)
{
	return clauses.distribute || (plugin_options.distribute && !clauses.halos.count);
}

bool encloses(const marked_region &outer, const marked_region &inner)
{
	return &outer < &inner && outer.begin <= inner.begin && inner.end <= outer.end;
}

/* Whether MARKED only says how a distributed region around it is to use the ranks. */
bool is_placement(const exported &function, const marked_region &marked)
{
	const core::clauses &clauses = marked.source->clauses;

	for (const marked_region &outer : function.regions)
		if (!outer.in_region && encloses(outer, marked))
			return (clauses.distribute || clauses.local) &&
			       is_distributed(outer.source->clauses);
	return false;
}

int64_t region_id(const core::region &region, size_t index)
{
	const char *key = core::arena_printf(
		region.pool->arena, "%s %s:%d %s %zu", main_input_filename, region.file,
		LOCATION_LINE(region.where), region.listing->function, index);

	return int64_t(uint64_t(htab_hash_string(key)) << 31 ^ crc32_string(0, key));
}

core::region region_of(exported &function, const marked_region &marked, core::log &log)
{
	core::pool *pool = function.listing.pool;
	core::region region = region_in(function, marked.source->clauses);

	region.log = &log;
	region.where = marked.source->where;
	region.file = LOCATION_FILE(region.where);
	region.begin = marked.begin;
	region.end = marked.end;
	region.in_construct = marked.in_construct;
	region.id = region_id(region, &marked - function.regions.data());
	region.clauses.distribute = is_distributed(region.clauses);
	for (const marked_region &inner : function.regions)
		if (&inner == &marked ? region.clauses.local
				      : encloses(marked, inner) && is_placement(function, inner))
			push(pool->arena, region.placements,
			     core::placement{ &inner.source->clauses, inner.source->where,
					      inner.begin, inner.end });
	return region;
}

bool is_scope(const marked_region &marked)
{
	return marked.source->clauses.residents.count;
}

/* Names that only routines call cannot be checked here. */
void check_nowaits(const core::region &region)
{
	each (name, region.clauses.nowaits) {
		bool is_called = core::first_joined_call(&region, core::CALLS_PERHAPS_ROUTINE);

		for (int at = region.begin; at < region.end; at++) {
			const core::instr &instr = region.listing->instrs.at[at];

			is_called |= instr.callee == core::CALLS_NOWAIT &&
				     !strcmp(instr.subject, name->text);
		}
		if (!is_called)
			core::add_remark(
				region.log, core::REMARK_WARNING, name->where,
				core::arena_printf(region.log->arena,
						   "'%s' in 'nowait' is not called in this region",
						   name->text));
	}
}

void compile_scope(exported &function, const marked_region &marked, rewriter &edits)
{
	core::log log = { function.listing.pool->arena, {} };
	core::region scope = region_of(function, marked, log);

	if (!marked.source->holds)
		return;
	if (!marked.in_region)
		core::fence_scope(&scope);
	edits.add_scope(marked, scope);
}

/* One region, before any GIMPLE is changed. */
struct compiled {
	const marked_region &marked;
	core::log log;
	core::region region;
	const core::module *module;
};

void compile_marked(compiled &result)
{
	const marked_region &marked = result.marked;
	core::region &region = result.region;
	core::log &log = result.log;

	if (region.clauses.local && (marked.in_region || !region.clauses.distribute))
		core::add_remark(&log, core::REMARK_ERROR, region.where,
				 "'local' belongs on a block inside a region with 'distribute'");
	else if (marked.in_region)
		core::add_remark(
			&log,
			region.clauses.halos.count ? core::REMARK_ERROR : core::REMARK_WARNING,
			region.where,
			"this '#pragma stencil' is inside another region, whose clauses apply instead");
	else if (cfun->has_nonlocal_label)
		refuse_function(log, *marked.source, core::REFUSE_NESTED_FUNCTION, nullptr);
	else if (cfun->coroutine_component)
		refuse_function(log, *marked.source, core::REFUSE_FUNCTION, "a coroutine");
	else if (cfun->can_throw_non_call_exceptions && lang_GNU_CXX())
		refuse_function(log, *marked.source, core::REFUSE_FUNCTION,
				"built with -fnon-call-exceptions");
	else
		result.module = core::compile_region(&region, available_isas());
}

void rewrite_routine(const compiled &result, second_entry &entry, rewriter &edits)
{
	entry.kind = !result.module		? core::STENCIL_LEAF
		     : result.region.outer_team ? core::STENCIL_COLLECTIVE
						: core::STENCIL_SERIAL;
	edits.add_routine(result.marked, result.region, result.module);
	if (result.module && result.module->is_crowded)
		optimise_lightly(entry.clone);
	report_function(entry.function, result.region, result.module != nullptr);
	print_remarks(result.log);
}

void rewrite_marked(const compiled &result, rewriter &edits)
{
	const marked_region &marked = result.marked;
	const core::region &region = result.region;

	if (result.module) {
		check_nowaits(region);
		edits.add_region(marked, region, *result.module);
	} else if (!marked.in_region) {
		edits.add_recall(marked);
		if (region.clauses.distribute)
			define_module(*core::start_ranks_only(&region));
	}
	report_function(current_function_decl, region, result.module != nullptr);
	print_remarks(result.log);
}

/* With every helper copied in at first, to learn which of them are better called as routines.
   Returns what gives the same listing again.  */
exported export_with_routines(core::arena *arena, exported &function)
{
	exported again = function;

	export_function(core::pool_new(arena), function);
	for (const marked_region &marked : function.regions) {
		core::log unheard = { arena, {} };

		if (!marked.in_region && !is_scope(marked))
			choose_routine_calls(function, region_of(function, marked, unheard),
					     again.routine_calls);
	}
	if (!again.routine_calls.empty()) {
		function = again;
		export_function(core::pool_new(arena), function);
	}
	return again;
}

/* Exports the current function, and compiles its regions until their imports are settled. */
std::list<compiled> compile_regions(core::arena *arena, exported &function)
{
	for (exported again = export_with_routines(arena, function);;) {
		std::list<compiled> results;
		bool is_stale = false;

		for (const marked_region &marked : function.regions) {
			if (is_scope(marked) || is_placement(function, marked) ||
			    (function.routine && !results.empty()))
				continue;
			results.push_back({ marked, { arena, {} }, {}, nullptr });

			compiled &result = results.back();

			result.region = region_of(function, marked, result.log);
			if (function.routine)
				result.module =
					core::compile_region(&result.region, available_isas());
			else
				compile_marked(result);
			is_stale |= revise_imports(function, result.region, result.module,
						   again.imports);
		}
		if (!is_stale)
			return results;
		again.imports.is_revised = true;
		function = again;
		export_function(core::pool_new(arena), function);
	}
}

void compile_function(tree decl)
{
	core::arena *arena = core::arena_new();
	exported function = {};
	rewriter edits(function);

	ensure_gimple(decl);
	push_cfun(DECL_STRUCT_FUNCTION(decl));

	std::list<compiled> results = compile_regions(arena, function);
	auto next = results.begin();

	for (const marked_region &marked : function.regions)
		if (is_scope(marked))
			compile_scope(function, marked, edits);
		else if (!is_placement(function, marked))
			rewrite_marked(*next++, edits);
	edits.apply();
	pop_cfun();
	core::arena_free(arena);
}

void compile_second_entry(second_entry &entry)
{
	core::arena *arena = core::arena_new();
	exported function = {};
	rewriter edits(function);

	function.routine = &entry.source;
	function.is_quiet = !entry.is_asked_for;
	function.routine_body = define_clone(entry.clone, entry.function);
	function.recursive_helpers = { DECL_UID(entry.function) };
	push_cfun(DECL_STRUCT_FUNCTION(entry.clone));
	rewrite_routine(compile_regions(arena, function).front(), entry, edits);
	edits.apply();
	pop_cfun();
	cgraph_node::finalize_function(entry.clone, true);
	core::arena_free(arena);
}

void compile_file()
{
	std::vector<tree> functions;
	cgraph_node *node;

	FOR_EACH_DEFINED_FUNCTION(node)
	{
		functions.push_back(node->decl);
	}
	std::sort(functions.begin(), functions.end(), [](tree a, tree b) {
		return cgraph_node::get(a)->order < cgraph_node::get(b)->order;
	});
	make_offers(functions);
	if (plugin_options.prints_offers)
		_exit(fflush(stdout));
	export_routines(functions);
	for (tree function : functions)
		if (has_region(function))
			compile_function(function);
	while (second_entry *entry = next_second_entry())
		compile_second_entry(*entry);
	print_verdicts();
	register_routines();
	settle_helpers();
}

const pass_data stencil_pass_data = {
	GIMPLE_PASS, "stencil", OPTGROUP_LOOP, TV_NONE, PROP_gimple_any, 0, 0, 0, 0
};

/* It does the whole file's regions when the first function reaches it. No helper has been lowered
   by then, and no garbage is collected while it holds trees.  */
struct stencil_pass : gimple_opt_pass {
	bool done = false;

	stencil_pass() : gimple_opt_pass(stencil_pass_data, g)
	{
	}

	bool gate(function *) override
	{
		return !done &&
		       (unit_has_regions() || unit_has_routine_marks() || plugin_options.suggest ||
			(plugin_options.routines && POINTER_SIZE == 64)) &&
		       !seen_error();
	}

	unsigned execute(function *) override
	{
		done = true;
		plugin_options.explains |= dump_enabled_p();
		if (plugin_options.suggest)
			suggest_regions();
		compile_file();
		return 0;
	}
};

void finish_file(void *, void *)
{
	if (!seen_error())
		check_routine_marks();
	/* No pass runs then. */
	if (plugin_options.suggest && flag_syntax_only && !flag_preprocess_only && !seen_error())
		suggest_regions();
	finish_report();
}
} // namespace

void stencil_start(plugin_name_args *plugin)
{
	plugin_identity = plugin;
	lasting_arena = core::arena_new();

	core::log log = { lasting_arena, {} };

	for (int i = 0; i < plugin->argc; i++)
		core::parse_option(plugin->argv[i].key, plugin->argv[i].value, &plugin_options,
				   &log);
	print_remarks(log);
	if (!has_c_front_end())
		return;
	/* A failure shows when the first dump is opened. */
	if (plugin_options.dump_folder)
		mkdir(plugin_options.dump_folder, 0777);

	register_pass_info position = { new stencil_pass, "omplower", 1, PASS_POS_INSERT_BEFORE };
	register_pass_info last = { make_stagger_pass(), "optimized", 1, PASS_POS_INSERT_AFTER };

	register_callback(plugin->base_name, PLUGIN_PRAGMAS, register_pragma, nullptr);
	register_callback(plugin->base_name, PLUGIN_FINISH_PARSE_FUNCTION, end_template_regions,
			  nullptr);
	register_callback(plugin->base_name, PLUGIN_FINISH_PARSE_FUNCTION, note_definition,
			  nullptr);
	register_callback(plugin->base_name, PLUGIN_FINISH_DECL, note_declaration, nullptr);
	register_callback(plugin->base_name, PLUGIN_PRE_GENERICIZE, mark_regions, nullptr);
	register_callback(plugin->base_name, PLUGIN_PRE_GENERICIZE, keep_for_search, nullptr);
	register_callback(plugin->base_name, PLUGIN_OVERRIDE_GATE, gate_kernel_pass, nullptr);
	register_callback(plugin->base_name, PLUGIN_FINISH, finish_file, nullptr);
	register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
	register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &last);
}
