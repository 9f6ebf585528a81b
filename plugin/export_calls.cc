/* Calls: helpers are copied in, the library's pure functions are expressions, and the rest are host
   statements.  */
#include "exporter.h"

using core::expr;

namespace {
const size_t max_call_depth = 16, max_sites = 2000000;
const int max_copy_in_routine = 5000, max_guess_depth = 2;

bool calls_printer(gcall *call)
{
	static const std::set<std::string> printers = { "printf",	 "fprintf", "puts",
							"fputs",	 "putchar", "fputc",
							"putc",		 "fflush",  "__printf_chk",
							"__fprintf_chk", "fwrite" };
	tree callee = gimple_call_fndecl(call);

	return callee && (DECL_IN_SYSTEM_HEADER(callee) || fndecl_built_in_p(callee)) &&
	       printers.count(callee_name(call));
}

/* The program's own printf. Nothing rests on this guess: if the call is reached, so are the loops
   as written.  */
bool seems_to_log(gcall *call)
{
	bool has_text = false;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++)
		has_text |= is_string_literal(gimple_call_arg(call, i));
	return has_text && !gimple_call_lhs(call) && stdarg_p(gimple_call_fntype(call));
}

/* Clock reads are left out: they wait for the queue, so that the program's timers tell the truth.
 */
bool only_prints(gcall *call)
{
	tree result = gimple_call_lhs(call);

	return calls_printer(call) && !passes_memory(call) && !prints_errno(call) &&
	       (!result || is_gimple_reg(result));
}

/* A number, a literal, or one of the library's manipulators. */
bool is_plain_output(tree arg)
{
	tree type = TYPE_MAIN_VARIANT(TREE_TYPE(arg));

	if (TREE_CODE(arg) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(arg, 0)) == FUNCTION_DECL)
		return is_library(TREE_OPERAND(arg, 0));
	if (TREE_CODE(type) == RECORD_TYPE)
		return VAR_P(arg) && DECL_ARTIFICIAL(arg) && TYPE_IDENTIFIER(type) &&
		       startswith(IDENTIFIER_POINTER(TYPE_IDENTIFIER(type)), "_Set");
	return is_gimple_val(arg) && !points_to_data(arg);
}

/* Whether the pointer STREAM is plainly to the base of a std::ofstream. */
bool is_file_stream(tree stream)
{
	gimple *source = TREE_CODE(stream) == SSA_NAME ? SSA_NAME_DEF_STMT(stream) : nullptr;

	if (source && gimple_assign_single_p(source))
		stream = gimple_assign_rhs1(source);
	if (TREE_CODE(stream) != ADDR_EXPR || TREE_CODE(TREE_OPERAND(stream, 0)) != COMPONENT_REF)
		return false;

	tree type = TYPE_MAIN_VARIANT(TREE_TYPE(TREE_OPERAND(TREE_OPERAND(stream, 0), 0)));

	return TYPE_IDENTIFIER(type) && id_equal(TYPE_IDENTIFIER(type), "basic_ofstream") &&
	       DECL_P(TYPE_NAME(type)) && DECL_IN_SYSTEM_HEADER(TYPE_NAME(type));
}

/* Against a constant other than zero, fmin and fmax are selections, which vectorise. */
expr *as_clamp(const char *name, expr *value, expr *limit, tree constant)
{
	bool is_max = startswith(name, "fmax");

	if ((!is_max && !startswith(name, "fmin")) || TREE_CODE(constant) != REAL_CST ||
	    real_zerop(constant) || real_isnan(TREE_REAL_CST_PTR(constant)))
		return nullptr;
	return core::choose(comparison(is_max ? GT_EXPR : LT_EXPR, value, limit), value, limit);
}

tree element_pointed_to(tree pointer)
{
	return strip_array_types(TREE_TYPE(TREE_TYPE(pointer)));
}
} // namespace

bool prints_errno(gcall *call)
{
	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		tree arg = gimple_call_arg(call, i);
		tree text =
			TREE_CODE(arg) == ADDR_EXPR ? get_base_address(TREE_OPERAND(arg, 0)) : arg;

		if (TREE_CODE(text) == STRING_CST && names_errno(text))
			return true;
	}
	return false;
}

/* As `std::cout << t << std::endl` does, or the same on a std::ofstream. */
bool exporter::prints_to_console(gcall *call)
{
	static const std::set<std::string> consoles = { "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog" };
	tree callee = gimple_call_fndecl(call), rest = gimple_call_lhs(call);

	if (!callee || !is_library(callee) || !gimple_call_num_args(call) ||
	    (strcmp(callee_name(call), "operator<<") != 0 &&
	     strcmp(callee_name(call), "flush") != 0))
		return false;

	tree stream = gimple_call_arg(call, 0),
	     object = TREE_CODE(stream) == ADDR_EXPR ? TREE_OPERAND(stream, 0) : stream;

	if (!console_streams.count(stream) && !is_file_stream(stream) &&
	    !(VAR_P(object) && DECL_EXTERNAL(object) && consoles.count(symbol_of(object))))
		return false;
	if (rest && (TREE_CODE(rest) == SSA_NAME || (VAR_P(rest) && DECL_ARTIFICIAL(rest))))
		console_streams.insert(rest);
	return (!rest || is_gimple_reg(rest)) &&
	       (gimple_call_num_args(call) == 1 || is_plain_output(gimple_call_arg(call, 1)));
}

bool exporter::export_pure_call(gcall *call)
{
	tree callee = gimple_call_fndecl(call), target = gimple_call_lhs(call);
	unsigned count = gimple_call_num_args(call);
	expr *args[core::MAX_OPERANDS] = {};
	core::type type;
	bool has_real = false;

	if (!count || count > core::MAX_OPERANDS ||
	    !to_core_type(gimple_call_return_type(call), &type) ||
	    type.kind == core::KIND_POINTER || (target && !is_gimple_reg(target)) ||
	    !builtin_decl_explicit_p(DECL_FUNCTION_CODE(callee)))
		return false;
	for (unsigned i = 0; i < count; i++) {
		args[i] = value_of(gimple_call_arg(call, i));
		if (!args[i] || args[i]->type.kind == core::KIND_POINTER)
			return false;
		has_real |= args[i]->type.kind == core::KIND_REAL;
	}

	const char *name = callee_name(call);

	/* The mathematical functions only set errno, but for lgamma, which sets signgam. */
	if (has_real ? strstr(name, "gamma") && !startswith(name, "tgamma")
		     : !(gimple_call_flags(call) & ECF_CONST) || strstr(name, "constant_p") ||
			       strstr(name, "acc_"))
		return false;
	if (target) {
		expr *clamp = count == 2 && !keeps_flags()
				      ? as_clamp(name, args[0], args[1], gimple_call_arg(call, 1))
				      : nullptr;

		add_assign(value_of(target),
			   clamp ? clamp
				 : core::call(type, name, DECL_FUNCTION_CODE(callee), args));
	}
	return true;
}

/* A loop that counts up must read each byte before it overwrites it. */
void exporter::assume_upward_copy(expr *to, expr *from, expr *bytes)
{
	expr *gap = core::minus(core::widen(to), core::widen(from));
	core::instr &assumption = add(core::INSTR_ASSUME);

	assumption.address = gap;
	assumption.value =
		core::negation(core::within(gap, core::number(pool, 1), core::widen(bytes)));
}

bool exporter::export_builtin(gcall *call)
{
	tree target = gimple_call_lhs(call);
	expr *variable = target && is_gimple_reg(target) ? leaf_of(target) : nullptr;
	built_in_function code = DECL_FUNCTION_CODE(gimple_call_fndecl(call));

	switch (code) {
	/* No valid program gets here, so control may as well go on. */
	case BUILT_IN_UNREACHABLE:
	case BUILT_IN_PREFETCH:
		return true;
	case BUILT_IN_EXPECT:
	case BUILT_IN_ASSUME_ALIGNED: {
		expr *value = value_of(gimple_call_arg(call, 0));

		if (variable && value)
			add_assign(variable, value);
		return !target || (variable && value);
	}
	case BUILT_IN_STACK_SAVE:
		add(core::INSTR_DECLARE).result = variable;
		return true;
	case BUILT_IN_STACK_RESTORE:
		add(core::INSTR_RELEASE).fence = core::FENCE_FLUSH;
		return true;
CASE_BUILT_IN_ALLOCA : {
	if (!variable || !gimple_call_alloca_for_var_p(call))
		return false;

	expr *array = new_stack_array(variable);

	add(core::INSTR_DECLARE).result = array;
	add_assign(variable, array);
	return true;
}
	case BUILT_IN_MEMCPY:
	case BUILT_IN_MEMMOVE:
	case BUILT_IN_MEMSET: {
		tree to = gimple_call_arg(call, 0), from = gimple_call_arg(call, 1);
		expr *address = value_of(to), *source = value_of(from),
		     *bytes = value_of(gimple_call_arg(call, 2));
		int first = listing.instrs.count;
		bool is_exported = !target && address && source && bytes &&
				   (code != BUILT_IN_MEMSET || integer_zerop(from));

		if (is_exported && code == BUILT_IN_MEMMOVE)
			assume_upward_copy(address, source, bytes);
		is_exported = is_exported &&
			      export_copy(address, code != BUILT_IN_MEMSET ? source : nullptr,
					  bytes, element_pointed_to(to));

		name_transfers(first, name_in_source(to).text, name_in_source(from).text);
		return is_exported;
	}
	case BUILT_IN_GOMP_BARRIER:
		add_host(call, core::REFUSE_OPENMP, "barrier", core::FENCE_FLUSH).is_barrier = true;
		return true;
	default:
		return export_pure_call(call) || export_complex_call(call);
	}
}

call_place exporter::place_of(gcall *call)
{
	return { callers.empty() ? 0 : DECL_UID(callers.back()),
		 get_pure_location(gimple_location(call)) };
}

bool exporter::is_nowait(gcall *call)
{
	if (!region_clauses || !can_touch_operands(call) || gimple_call_noreturn_p(call))
		return false;
	each (name, region_clauses->nowaits)
		if (!strcmp(name->text, callee_name(call)))
			return true;
	return false;
}

/* A cleanup may run as an exception passes, after which nothing has a fence. */
void exporter::describe_callee(core::instr &host, gcall *call)
{
	if (!region_depth && !scope_depth)
		return;
	host.callee = is_nowait(call) ? core::CALLS_NOWAIT : kind_of_callee(call);
	if (result.routine_calls.count(place_of(call)) && core::may_join(&host))
		host.callee = core::CALLS_ROUTINE;
	if (host.callee == core::CALLS_MESSAGE || host.callee == core::CALLS_STRINGS)
		host.fence = core::FENCE_TOUCH;
	if (cleanup_depth && core::may_join(&host))
		host.callee = core::CALLS_USER;
	host.may_sweep =
		passes_memory(call) || !gimple_call_lhs(call) || host.callee >= core::CALLS_ROUTINE;
}

/* Most functions of a build become routines, so each must not repeat all that lies below it. */
bool exporter::is_too_large(gcall *call, tree helper)
{
	return result.routine && !is_library(helper) && can_redirect(call) &&
	       call_tree_of(helper).statements > max_copy_in_routine &&
	       call_tree_of(helper).has_loop && !routine_obstacle(helper);
}

bool exporter::export_helper(gcall *call, tree callee)
{
	bool is_wanted =
		region_depth || scope_depth || !callers.empty() || result.copied_calls.count(call);

	if (std::count(callers.begin(), callers.end(), callee))
		result.recursive_helpers.insert(DECL_UID(callee));
	if (!is_wanted || result.routine_calls.count(place_of(call)) ||
	    (cleanup_depth && !is_library(callee) && !DECL_ARTIFICIAL(callee)) ||
	    callers.size() == max_call_depth || result.sites.size() > max_sites ||
	    std::count(callers.begin(), callers.end(), callee) || is_too_large(call, callee) ||
	    obstacle_to_copy(pool->arena, call, callee).reason)
		return false;

	gbind *copy = inline_copy(call, callee);
	int outer = caller;
	const char *outer_receiver = receiver;

	if (cleanup_depth)
		suit_to_cleanup(copy);
	result.sites[site].copy = copy;
	caller = site;
	if (callers.empty())
		receiver = TREE_CODE(TREE_TYPE(callee)) == METHOD_TYPE
				   ? object_text(gimple_call_arg(call, 0))
				   : nullptr;
	else if (!is_library(callers.back()))
		receiver = nullptr;

	int index = listing.copies.count, labels_before = listing.labels.count;

	push(pool->arena, listing.copies,
	     core::copy{ callee_name(call), where, listing.instrs.count, 0,
			 int(gimple_call_num_args(call)), false, false, false });
	result.copies.push_back({ callee, place_of(call), false, can_redirect(call) });
	callers.push_back(callee);
	if (!library_call && is_library(callee))
		library_call = call;
	export_scope(copy);
	add(core::INSTR_RELEASE);
	listing.copies.at[index].end = listing.instrs.count;
	/* Each copy has a label at its end, and a loop has three more. */
	result.copies[index].has_loop = listing.labels.count > labels_before + 3;
	callers.pop_back();
	if (library_call == call)
		library_call = nullptr;
	caller = outer;
	receiver = outer_receiver;
	return true;
}

/* Virtual calls and those of std::function are everywhere in C++, and mostly reach other files. So
   their targets are read only for a nest, as imports are.  */
bool exporter::is_guessed_late(gcall *call)
{
	return is_virtual_call(call) || (gimple_call_fn(call) && !gimple_call_fndecl(call) &&
					 !callers.empty() && is_library(callers.back()));
}

bool exporter::is_chosen()
{
	return result.imports.calls.count(result.sites[site].key);
}

bool exporter::export_indirect_call(gcall *call)
{
	bool is_late = is_guessed_late(call);
	bool is_wanted = is_late ? is_chosen() || (guess_depth && guess_depth < max_guess_depth)
				 : region_depth || scope_depth || !callers.empty() ||
					   result.copied_calls.count(call);
	gcall *otherwise;
	gbind *copy = is_wanted && !is_offer && !cleanup_depth && !last_resorts.count(call)
			      ? direct_calls(call, &otherwise, result.hidden)
			      : nullptr;
	int outer = caller, first = listing.instrs.count;
	/* Its calls are wanted as this one is. */
	int &depth = scope_depth && !region_depth ? scope_depth : region_depth;

	if (!copy)
		return false;
	last_resorts.insert(otherwise);
	result.sites[site].copy = copy;
	caller = site;
	depth++;
	guess_depth += is_late;
	export_scope(copy);
	guess_depth -= is_late;
	depth--;
	caller = outer;
	/* What passes the operands has the call's own place. */
	for (int at = first; at < listing.instrs.count; at++)
		listing.instrs.at[at].is_opaque |=
			gimple_location(result.sites[listing.instrs.at[at].site].stmt) ==
			gimple_location(call);
	if (is_late && !guess_depth)
		push(pool->arena, listing.imports,
		     core::import{ site, first, listing.instrs.count, {}, false, {} });
	return true;
}

core::refusal exporter::obstacle_in_helper(gcall *call, tree helper)
{
	core::refusal found = obstacle_to_copy(pool->arena, call, helper);

	if (is_library(helper))
		return obstacle_in_call(pool->arena, call);
	if (std::count(callers.begin(), callers.end(), helper))
		return { core::REFUSE_RECURSIVE, 0, nullptr };
	if (found.reason)
		return found;
	if (!sure_helper_of(call))
		return { core::REFUSE_WEAK, 0, nullptr };
	if (callers.size() == max_call_depth)
		return { core::REFUSE_LIMIT, 0, "16 helpers that call each other" };
	if (result.sites.size() > max_sites)
		return { core::REFUSE_LIMIT, 0,
			 "2000000 statements in a function and its helpers" };
	if (is_too_large(call, helper))
		return { core::REFUSE_LIMIT, 0,
			 "5000 statements in a routine's helper that has loops" };
	return { cleanup_depth ? core::REFUSE_CLEANUP : core::REFUSE_HELPER, 0, nullptr };
}

void exporter::add_host_call(gcall *call, core::refusal obstacle, core::fence fence)
{
	tree callee = gimple_call_fndecl(call);

	if (!gimple_call_nothrow_p(call))
		add_throw();

	if (library_call &&
	    (callee ? is_library(callee) && TREE_CODE(TREE_TYPE(callee)) == METHOD_TYPE
		    : is_guessed_late(call) && !is_virtual_call(call) && !last_resorts.count(call)))
		obstacle = obstacle_in_call(pool->arena, library_call);

	bool is_direct = callee || gimple_call_internal_p(call);
	const char *name = is_direct ? callee_name(call) : name_of_target(call);
	core::instr &host = add_host(call, obstacle.reason, name, fence);

	host.name = obstacle.subject;
	host.odds_of_sweeping = odds_of_sweeping(call);
	describe_callee(host, call);
	if (!is_offer && host.callee != core::CALLS_NOWAIT)
		host.linkage = linkage_of(call);
	host.has_guesses = is_guessed_late(call);
	if (result.imports.refusals.count(result.sites[site].key))
		host.refusal = result.imports.refusals[result.sites[site].key];
	host.returns = gimple_call_noreturn_p(call) && !cfun->calls_setjmp;
	host.prints = calls_printer(call) || seems_to_log(call) || !strcmp(name, "operator<<") ||
		      !strcmp(name, "perror");
	host.is_unexpected =
		gimple_call_noreturn_p(call) || !strcmp(name, "MPI_Abort") ||
		(last_resorts.count(call) && (may_serve_cell(call) || is_guessed_late(call)));
}

bool exporter::export_heap_call(gcall *call)
{
	if (is_runtime_call(call, "stencil_must_clear")) {
		add_host(call, core::REFUSE_CALL, "calloc", core::FENCE_NONE).heap =
			core::HEAP_MUST_CLEAR;
		return true;
	}
	if (!region_depth || scope_depth ||
	    !uses_heap(call, !callers.empty() && is_library(callers.back())))
		return false;
	if (gimple_call_builtin_p(call, BUILT_IN_CALLOC) && call != bare_calloc) {
		int outer = caller;

		result.sites[site].copy = calloc_with_clearing(call, &bare_calloc);
		caller = site;
		export_scope(result.sites[site].copy);
		caller = outer;
		return true;
	}

	expr *operand = value_of(gimple_call_arg(call, 0));

	/* A product that could wrap is no size that a nest takes. */
	if (call == bare_calloc && operand) {
		expr *size = value_of(gimple_call_arg(call, 1));
		expr *most = core::integer(pool, operand->type, INT32_MAX);

		operand = size ? core::multiply(core::binary(core::OP_MIN, operand, most),
						core::binary(core::OP_MIN, size, most))
			       : nullptr;
	}
	add_host_call(call, obstacle_in_call(pool->arena, call), core::FENCE_TOUCH);

	core::instr &host = listing.instrs.at[listing.instrs.count - 1];

	host.callee = core::CALLS_HEAP;
	host.value = operand;
	if (operand && (host.result || !gimple_call_lhs(call)))
		host.heap = host.result ? core::HEAP_ALLOCATES : core::HEAP_FREES;
	return true;
}

void exporter::export_call(gcall *call)
{
	tree target = gimple_call_lhs(call);

	if (export_heap_call(call))
		return;
	if (gimple_call_internal_p(call, IFN_ANNOTATE) && target) {
		add_assign(value_of(target), value_of(gimple_call_arg(call, 0)));
	} else if (gimple_call_internal_p(call, IFN_ASAN_MARK)) {
		add(core::INSTR_RELEASE).fence = core::FENCE_FLUSH;
	} else if (is_nowait(call)) {
		add_host_call(call, { core::REFUSE_CALL, 0, nullptr }, core::FENCE_OUTPUT);
	} else if (prints_to_console(call)) {
		add_host_call(call, obstacle_in_call(pool->arena, call), core::FENCE_OUTPUT);
	} else if (export_indirect_call(call) || export_vector_assignment(call) ||
		   export_foreign_call(call)) {
		return;
	} else if (tree helper = helper_of(call)) {
		if (!(is_offer || sure_helper_of(call)) || !export_helper(call, helper))
			add_host_call(call, obstacle_in_helper(call, helper), core::FENCE_FLUSH);
	} else if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL) || !export_builtin(call)) {
		/* Each use of errno asks for its address, and queued calls of libm may set it. */
		bool is_const =
			(gimple_call_flags(call) & ECF_CONST || draws_random_numbers(call)) &&
			!passes_memory(call) && strcmp(callee_name(call), errno_function) != 0 &&
			(!target || is_gimple_reg(target)) &&
			(!flag_exceptions || gimple_call_nothrow_p(call));

		add_host_call(call, obstacle_in_call(pool->arena, call),
			      is_const		  ? core::FENCE_NONE
			      : only_prints(call) ? core::FENCE_OUTPUT
						  : core::FENCE_FLUSH);
	}
}
