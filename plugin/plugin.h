/* What the parts of the plugin share. */
#ifndef STENCIL_PLUGIN_H
#define STENCIL_PLUGIN_H

#include "gcc.h"

/* plugin.cc */
extern "C" __attribute__((visibility("default"))) void stencil_start(plugin_name_args *plugin);
extern const plugin_name_args *plugin_identity;
extern core::options plugin_options;
/* For what lasts as long as the compilation. */
extern core::arena *lasting_arena;
core::target default_target();
/* Kernels get the file's options, and the loops as written the function's. */
bool uses_x87();
void print_remarks(const core::log &log);
/* Says that the region is left wholly as written, because of the function that holds it. */
void refuse_function(core::log &log, const struct pragma &source, core::reason reason,
		     const char *subject);

/* pragma.cc. A region is the body of a try statement whose cleanup is a call to a marker. */
struct pragma {
	location_t where;
	core::clauses clauses;
	/* The arrays of `resident` that are held. */
	int holds;
	/* In a template a second marker ends the region, since an instance may lose its scope. */
	bool in_template, has_end_marker;
};

bool has_c_front_end();
void register_pragma(void *, void *);
void end_template_regions(void *function, void *);
void mark_regions(void *function, void *);
bool has_region(tree function);
bool unit_has_regions();
/* The pragma whose region STMT is, or null. */
const pragma *pragma_of(gimple *stmt);

/* Whether CALLEE only marks a region. */
bool is_marker(tree callee);

/* Whether FUNCTION has a `resident` scope or a `halo` region. */
bool holds_arrays_or_halos(tree function);

/* marks.cc */
void add_routine_mark(const pragma &source);
void note_definition(void *function, void *);
void note_declaration(void *declared, void *);
void check_routine_marks();
bool unit_has_routine_marks();
/* The `#pragma stencil routine` before FUNCTION, or null. */
const pragma *routine_mark_of(tree function);

/* observers.cc */
const char errno_function[] = "__errno_location";
/* For each function of the file, as it is parsed. */
void find_observers(tree function);
/* Whether STRING, as a format, prints errno. */
bool names_errno(tree string);
/* Whether the current function's kernels must keep the floating-point flags; and errno. */
bool keeps_flags();
bool keeps_errno();

/* operands.cc: the front end's expressions for what clauses name. Null after a diagnostic. */
/* Looks inside anonymous members and base classes too. */
tree member_of(tree whole, tree name);
/* A call to a function of the runtime that returns nothing. */
tree runtime_call(location_t where, const char *name, std::vector<tree> args);
tree string_of(const std::string &text);
tree hold_call(const core::path &path);
tree communicator_call(const core::path &path);

/* symbols.cc */
/* The name by which the linker knows DECL. */
const char *symbol_of(tree decl);
/* Whether the linker may drop DECL for something that differs. */
bool is_replaceable(tree decl);
/* Whether another library may take the place of FUNCTION, as one may under -fPIC. */
bool may_be_interposed(tree function);
/* A name for FUNCTION that stays this file's even then. */
tree own_address(tree function);
/* Gives DECL its own name as its symbol, which C++ would mangle. */
tree with_plain_symbol(tree decl);
/* The external function with this symbol, which is declared if it has not been. */
tree external_function(const char *symbol, tree result, std::vector<tree> params);
/* What a variable always holds, or null. */
tree constant_contents(tree decl);
/* A name for the public SYMBOL, whose address is null if the program has none. Null if this file
   has its own meaning for that symbol.  */
tree weak_reference(const char *symbol, bool is_function);
/* Makes a static VARIABLE public under a second name, which is visible wherever LIKE is. */
void define_alias(const char *symbol, tree variable, tree like);
/* A public array of the addresses of DECLS, likewise. */
void define_addresses(const char *symbol, const std::vector<tree> &decls, tree like);

/* types.cc. False for a type that kernels do not have. */
/* Whether VALUE is the real or the imaginary part of a register. */
bool is_complex_part(tree value);
bool to_core_type(tree type, core::type *result);
tree to_tree_type(core::type type);

/* helpers.cc */
void ensure_gimple(tree function);
/* Whether FUNCTION is inside another, as GNU C allows. */
bool is_nested(tree function);
/* Whether FUNCTION comes from a system header, as those of the C++ library do. */
bool is_library(tree function);
/* The function whose body in this file FUNCTION runs, or null. */
tree definition_of(tree function);
/* Whether FUNCTION is the user's, with its body in this file. */
bool is_own_function(tree function);
/* Whether it is the one through which a std::function calls what it holds. */
bool is_function_invoker(tree function);
/* The function of this file that CALL runs, or null. The library's count only if they call nothing
   but each other and pure built-in functions.  */
tree helper_of(gcall *call);
/* The same, unless another library may take its place. */
tree sure_helper_of(gcall *call);
/* Whether all that FUNCTION calls is helpers, pure built-in or virtual functions, `delete`, and
   those that never return.
 */
bool is_self_contained(tree function);
/* A function with all its helpers copied in. */
struct call_tree {
	int64_t statements;
	bool has_loop;
};
call_tree call_tree_of(tree function);
/* Hands back the functions that were turned into GIMPLE early, once no more copies are needed. */
void settle_helpers();

/* copyable.cc */
/* What keeps CALLEE from being copied in place of CALL; or no reason. */
core::refusal obstacle_to_copy(core::arena *arena, gcall *call, tree callee);
/* What FUNCTION is, if that keeps it from having a second entry; or null. */
const char *obstacle_to_clone(tree function);

/* copies.cc */
/* Adds an assignment to TO, which may be the result of a call that BODY stands for. */
void assign_result(gimple_seq *body, tree to, tree from, location_t where);
/* Statements for the current function that do what CALL does. */
gbind *inline_copy(gcall *call, tree callee);
/* For a copy that is to stand in a cleanup. */
void suit_to_cleanup(gbind *copy);
/* A local function of FUNCTION's type and options. */
tree declare_clone(tree function);
/* Gives CLONE a copy of FUNCTION's body, inside a try statement, which it returns. */
gtry *define_clone(tree clone, tree function);

/* call_targets.cc. None unless CALL's target is in doubt. */
std::vector<tree> guessed_targets(gcall *call);
/* Statements that do what CALL does, or null. HIDDEN gains the assignments that pass its operands.
 */
gbind *direct_calls(gcall *call, gcall **otherwise, std::vector<gimple *> &hidden);
bool is_address_taken(tree function);
/* Whether the program still links if FUNCTION is kept, though the file may have no use for it. */
bool will_link(tree function);

/* A statement of the function, or of a copy of a helper. */
struct site {
	gimple *stmt;
	/* The site of the call whose copy holds it, or -1. */
	int caller;
	/* For a call: the copy that the listing has in its place. */
	gbind *copy;
	/* The same in each export of the function, whatever it imports; or -1. */
	int key;
};

struct marked_region {
	gtry *stmt;
	const pragma *source;
	int begin, end;
	bool in_construct, in_region;
};

/* A call statement, however often it is copied: the helper that holds it, or zero; and its place.
 */
typedef std::pair<unsigned, location_t> call_place;

struct helper_copy {
	tree helper;
	call_place place;
	bool has_loop, can_join;
};

struct import_choices {
	/* By their sites' keys: the calls to import; and why others were imported in vain. */
	std::set<int> calls;
	std::map<int, core::refusal> refusals;
	/* The public variables that the function names itself, by symbol. */
	std::map<std::string, tree> variables;
	bool is_revised;
};

/* The current function as a listing, with what the listing's numbers stand for. */
struct exported {
	core::listing listing;
	std::vector<site> sites;
	std::vector<tree> variables, objects;
	std::vector<marked_region> regions;
	/* Given by the caller: calls outside regions whose helpers are to be copied in too. */
	std::set<gimple *> copied_calls;
	/* The same: calls of helpers that are to stay, as calls of routines. */
	std::set<call_place> routine_calls;
	import_choices imports;
	/* The same, for a routine: its body, as a region. */
	gtry *routine_body;
	const pragma *routine;
	/* GCC must not see through these, or it would fold calls of libm that the plain build
	 * makes. */
	std::vector<gimple *> hidden;
	/* As a region's. */
	bool is_quiet;
	/* As the listing's. */
	std::vector<helper_copy> copies;
	std::set<unsigned> recursive_helpers;
};

/* routines.cc */
struct second_entry {
	tree function, clone;
	pragma source;
	/* Other files find it; the user's pragma or region asks for it, rather than a flag. */
	bool is_exported, is_asked_for;
	core::stencil_routine_kind kind;
};

/* Why FUNCTION can be no routine, after "its function is"; or null. */
const char *routine_obstacle(tree function);
/* Its clone may still lack a body. */
second_entry &second_entry_of(tree function, const core::clauses &of_caller);
/* Gives entries to those of the file's FUNCTIONS that calls may reach unseen. */
void export_routines(const std::vector<tree> &functions);
/* One whose clone has no body yet, or null. */
second_entry *next_second_entry();
/* Adds to CHOSEN the calls in REGION whose copies should give way to routines. */
void choose_routine_calls(exported &function, core::region region, std::set<call_place> &chosen);
void register_routines();

/* offers.cc */
/* Defines the records of the helpers among FUNCTIONS; or prints their offers, if asked to. */
void make_offers(const std::vector<tree> &functions);
std::string record_name(core::offer &offer);
/* Whether FUNCTION is compiled with the file's options. */
bool has_plain_options(tree function);

/* other_files.cc. Null if no other file is found to offer it. */
const core::offer *find_offer(const core::linkage *call);
/* Whether it would be found under the `routines` argument, which is not given. */
bool would_be_offered(const core::linkage &call);

/* imports.cc */
bool may_be_imported(gcall *call);
/* Whether CHOICES have changed, so that the function must be compiled again. MODULE may be null. */
bool revise_imports(const exported &function, const core::region &region,
		    const core::module *module, import_choices &choices);

/* callees.cc */
const char *callee_name(gcall *call);
bool is_virtual_call(gcall *call);
/* The virtual function that CALLEE selects, as the static type has it; or null. */
tree virtual_function(tree callee);
bool is_string_literal(tree arg);
/* Whether ARG is a pointer to anything but a string literal or a stream. */
bool points_to_data(tree arg);
bool passes_memory(gcall *call);
/* Whether it returns a value, or is given an index or a computed address. */
bool may_serve_cell(gcall *call);
/* Whether its operands let a routine take the callee's place. */
bool can_redirect(gcall *call);
/* For a call that stays. */
core::callee kind_of_callee(gcall *call);
bool is_runtime_call(gimple *stmt, const char *name);

/* duplicate.cc: with labels and temporaries of its own. It must follow the original, whose scopes
   declare the variables of both. Null if LAST is not in FIRST's sequence.  */
gimple_seq copy_statements(gimple *first, gimple *last);

/* fences.cc */
class writer;
void touch(writer &out, tree frame, tree ref, int writes);
/* Whether STMT is an assignment or a call, and the bytes of all its operands are known. */
bool can_touch_operands(gimple *stmt);
void avoid_plt(tree function);
tree address_of_function(writer &out, tree function);

/* messages.cc */
/* Whether CALL is to a function of MPI that touches only what its arguments name. */
bool passes_message(gcall *call);
void fence_message(writer &out, tree frame, gcall *call);

/* export_calls.cc: whether a format of CALL has %m. */
bool prints_errno(gcall *call);

/* export_vectors.cc */
bool is_vector_of_numbers(tree type);

/* stagger.cc */
opt_pass *make_stagger_pass();

/* heap.cc: whether the runtime may make CALL, which allocates or frees. */
bool uses_heap(gcall *call, bool is_in_library);
/* Statements that do what a CALL of calloc does, with the zeros of a used block as a loop. */
gbind *calloc_with_clearing(gcall *call, gcall **allocation);
/* What replaces CALL. NAMES are as for stencil_call. */
gbind *heap_call(tree frame, gcall *call, tree names);

/* strings.cc */
bool touches_only_strings(gcall *call);
void fence_strings(writer &out, tree frame, gcall *call);

/* obstacles.cc: for a call that is not to a helper. Its subject is null if the call is indirect. */
core::refusal obstacle_in_call(core::arena *arena, gcall *call);
bool draws_random_numbers(gcall *call);
/* A guess from its arguments and its name, which only chooses what a message names. */
int odds_of_sweeping(gcall *call);

/* plugin.cc: a region with these clauses under the user's options, but for its place and log. */
core::region region_in(exported &function, const core::clauses &clauses);

/* report.cc. Null if no file is asked for. */
core::report *wanted_report();
/* For a pragma that is refused as it is parsed, and so never marks a region. */
void report_unmarked(const pragma &refused, core::log &log);
void report_function(tree function, const core::region &region, bool is_accepted);
/* Once every region and routine has been compiled. */
void print_verdicts();
void finish_report();

/* suggest.cc: before any function is lowered. */
void suggest_regions();
void keep_for_search(void *function, void *);

/* export.cc */
void export_function(core::pool *pool, exported &result);

/* export_imports.cc: what CALL does, with SELF as its operands. False if it cannot be copied. */
bool export_offer(core::pool *pool, gcall *call, exported &result, core::linkage &self);

/* loop_exits.cc */
void separate_loop_exits(gimple_seq statements);

/* module.cc: defines the routines and data, and returns the variable of the stencil_region. */
tree define_module(const core::module &module);
bool has_defined_module();
/* For the current function, DECL: -O1 at most, which takes a fifth of the time of -O3. */
void optimise_lightly(tree decl);
unsigned available_isas();
void gate_kernel_pass(void *runs, void *);
core::contraction contraction_in_force();

/* futures.cc: the slots of one region's variables. */
class future_slots {
public:
	/* ENTER gets the code that precedes the region. */
	future_slots(exported &function, const core::region &region, writer &enter, tree frame);
	/* Empties the slots that the instructions from BEGIN to before END use. */
	void resolve_within(writer &out, int begin, int end);
	/* STMT is the one that EDIT precedes. */
	void write(writer &out, const core::future_edit &edit, gimple *stmt);
	/* Returns the label, for the caller to place after CALL, to which control goes if that is
	 * put off. */
	tree print_later(writer &out, gcall *call);
	/* The slot of VARIABLE must be empty. */
	void receive(writer &out, core::expr *variable, tree future);
	/* Empties them all. */
	void close(writer &out);

private:
	exported &function;
	const core::region &region;
	tree frame, slots = NULL_TREE, expected = NULL_TREE;
	std::map<core::expr *, int> numbers;

	tree future_of(writer &out, core::expr *e);
	tree future_in(writer &out, tree operand);
	tree slot_of(writer &out, core::expr *variable);
	tree value_of(writer &out, core::expr *e);
	void copy(writer &out, core::expr *variable, core::expr *source);
	void derive(writer &out, const core::future_edit &edit);
	void ask(writer &out, core::expr *variable, const char *name, std::vector<tree> args);
};

/* The variables of a rewritten region. */
struct host_frame {
	tree descriptor, frame;
	/* Null, or the points of the least nest that would enter the region; zero once one has. */
	tree least;
	/* Null, or the copy of its one nest that runs when it is not entered. */
	gimple_seq small_loops;
};

/* late_entry.cc. E is a variable, an object or a cell, perhaps with a constant offset. */
tree write_address(writer &out, const exported &function, const core::expr *e);
bool may_enter_late(const core::region &region, const core::module &module);
/* Null unless REGION is just one short nest, which starts no team. */
gimple_seq copy_lone_nest(const exported &function, const core::region &region,
			  const core::module &module);
/* Sets the frame and the least of HOST. */
void enter_unless_small(writer &out, host_frame &host);
/* Undoes that test, if it precedes this call of stencil_enter. */
void always_enter(gcall *entry);
/* These two return the label, for the caller to place, to which control goes if it is not entered.
 */
tree unless_entered(writer &out, const host_frame &host);
tree enter_if_large(writer &out, const host_frame &host, const exported &function,
		    const core::dispatch &dispatch);

/* rewrite.cc: puts a module's dispatches and its region's fences into the current function. */
class rewriter {
public:
	explicit rewriter(exported &function) : function(function)
	{
	}
	void add_region(const marked_region &marked, const core::region &region,
			const core::module &module);
	/* With no MODULE it has no nests, and uses its caller's frame. */
	void add_routine(const marked_region &marked, const core::region &region,
			 const core::module *module);
	void add_scope(const marked_region &marked, const core::region &scope);
	/* For a region that stays as written, which may yet use resident arrays. */
	void add_recall(const marked_region &marked);
	/* Also removes the markers of the regions that stay as written. */
	void apply();

private:
	struct edit {
		gimple_seq before, after;
		gbind *replacement;
		/* What runs first as an exception leaves it. Later code on that way has no fences.
		 */
		gimple_seq on_throw;
		/* Both the statement and what precedes it use this. */
		tree variable;
		/* Its fence itself tells a profile whose it is. */
		bool names_statement;
	};

	exported &function;
	std::map<gimple *, edit> edits;
	/* The regions that start teams, with their frames. */
	std::vector<std::pair<gbind *, tree>> teams;

	edit &edit_at(int site);
	/* fences.cc */
	void add_fences(tree frame, const core::region &region, future_slots *slots = nullptr);
	void add_fence(tree frame, const core::region &region, const core::host_fence &fence);
	void add_loop_copy(tree frame, const core::host_fence &fence, future_slots *slots);
	void add_call_fence(writer &out, tree frame, const core::region &region,
			    const core::host_fence &fence);
	void guard_fences(const host_frame &host, const core::region &region);
	void add_future_edit(future_slots &slots, const core::future_edit &change);
	void add_skeleton(const marked_region &marked, writer &enter, const host_frame &host,
			  const core::region &region, const core::module &module);
	void add_step(const host_frame &host, int head);
	/* ENTER precedes the statements of MARKED, and LEAVE follows them however they end. */
	void enclose(const marked_region &marked, writer &enter, writer &leave);
	tree submit(writer &out, tree frame, tree descriptor, int number, tree words,
		    const core::dispatch &dispatch);
	void add_dispatch(const host_frame &host, int number, const core::dispatch &dispatch,
			  future_slots &slots);
	void add_check(writer &out, tree frame, tree descriptor, int number,
		       const core::dispatch &check);
	static tree edit_stmt(gimple_stmt_iterator *at, bool *handled, walk_stmt_info *info);
};

#endif
