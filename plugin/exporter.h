/* Writes the current function's high GIMPLE as a listing. */
#ifndef STENCIL_EXPORTER_H
#define STENCIL_EXPORTER_H

#include "plugin.h"

/* An integer or real constant, or null. */
core::expr *constant_of(core::pool *pool, tree value);
core::expr *comparison(tree_code code, core::expr *a, core::expr *b);

struct scalar {
	int64_t offset;
	core::type type;
};

/* Appends those of a TYPE at OFFSET. False if they are too many, or it has other parts. */
bool flatten(tree type, int64_t offset, std::vector<scalar> &scalars);
bool is_packed(const scalar &part, tree whole);

/* The real part, and the imaginary one. */
typedef std::array<core::expr *, 2> complex_value;

class exporter {
public:
	exporter(core::pool *pool, exported &result);
	void run();
	bool run_offer(gcall *call, core::linkage &self);

private:
	/* A declaration's leaf before an OpenMP construct made it private. */
	typedef std::vector<std::pair<tree, core::expr *>> hidden_names;

	/* A name of the source, and what stands between it and a member. */
	struct source_name {
		const char *text, *link;
	};

	exported &result;
	core::listing &listing;
	core::pool *pool;
	std::map<tree, core::expr *> leaves;
	std::map<tree, std::vector<tree>> complex_parts;
	std::map<tree, int> labels;
	std::map<tree, source_name> source_names;
	std::map<const core::object *, core::expr *> imported_constants;
	/* The listing is for other files, whose options for linking may differ. */
	bool is_offer = false;
	std::vector<int> computed_jumps;
	/* The helpers whose copies enclose the current statement. */
	std::vector<tree> callers;
	/* What the user calls the object whose method is being copied in, or null. */
	const char *receiver = nullptr;
	std::set<tree> unused_temporaries;
	/* Indirect calls that remain for the targets that have not been guessed. */
	std::set<gimple *> last_resorts;
	/* The call within the copy that stands for one of calloc. */
	gcall *bare_calloc = nullptr;
	/* The user's call of the library that is being copied in, which is what a message names. */
	gcall *library_call = nullptr;
	/* The temporaries that pass std::cout, or its like, along a chain of insertions. */
	std::set<tree> console_streams;
	/* The label at which an exception would be caught, or -1. */
	int handler = -1;
	/* The late guesses around the current statement. */
	int guess_depth = 0, key_count = 0;
	int site = -1, caller = -1, sequence = 0, sequence_count = 0;
	/* Those of the outermost region around the current statement, or null. */
	const core::clauses *region_clauses = nullptr;
	int region_depth = 0, scope_depth = 0, construct_depth = 0, cleanup_depth = 0;
	location_t where = UNKNOWN_LOCATION;
	/* What the last operand that could not be exported was; null for a volatile one. */
	const char *obstacle = nullptr;

	/* export.cc */
	core::instr &add(core::instr_kind kind);
	void add_assign(core::expr *variable, core::expr *value);
	void add_label(int label);
	int new_label();
	int label_of(tree label);
	void add_branch(core::expr *condition, int yes, int no);
	/* Control may go on, or to LABEL. */
	void add_fork(int label);
	/* Opens a loop whose test is at the bottom; the caller adds its body, and closes it. */
	int open_loop();
	void close_loop(int head, core::expr *counter, core::expr *next, core::expr *condition);
	core::instr &add_host(gimple *stmt, core::reason reason, const char *subject,
			      core::fence fence);
	void export_sequence(gimple_seq statements);
	void export_stmt(gimple *stmt);
	void export_scope(gbind *bind);
	void export_switch(gswitch *stmt);
	void note_mentions(core::expr *e, int at);

	/* export_try.cc */
	void declare_temporaries(gimple_stmt_iterator at);
	void export_try(gtry *stmt);
	void export_region(gtry *stmt, const pragma *source);
	int open_region();
	void close_region(int open);
	void export_rewritten_region(gtry *stmt);
	void export_finally(gtry *stmt);
	void export_handlers(gtry *stmt);
	void add_throw();

	/* export_values.cc */
	core::expr *new_variable(core::type type, tree decl);
	core::expr *new_object(tree decl, bool automatic);
	/* The memory of a variable-length array, which only POINTER names. */
	core::expr *new_stack_array(core::expr *pointer);
	/* A variable for a register, and an object's address for anything else; or null. */
	core::expr *new_leaf(tree decl);
	core::expr *leaf_of(tree decl);
	core::expr *unsupported(const char *what);
	core::expr *unsupported_type(tree type);
	core::expr *value_of(tree value);
	core::expr *operation(tree_code code, tree type, tree a, tree b, tree c);
	core::expr *address_of(tree ref);

	/* export_names.cc: texts are null where nothing is known. */
	source_name name_in_source(tree ref);
	source_name name_of_member(tree ref);
	void pass_name(gassign *stmt);
	const char *array_name(tree ref);
	/* Of an indirect call; never null. */
	const char *name_of_target(gcall *call);

	/* export_complex.cc */
	/* What has a leaf: DECL, or the two parts of a complex register. */
	std::vector<tree> places_of(tree decl);
	bool complex_value_of(tree value, complex_value &parts);
	core::expr *complex_comparison(tree_code code, tree a, tree b);
	bool complex_operation(gassign *stmt, complex_value &result);
	bool export_complex(gassign *stmt);
	bool export_complex_call(gcall *call);

	/* export_memory.cc */
	/* The source text of a member or a variable, or null. */
	const char *member_text(tree ref);
	const char *object_text(tree pointer);
	bool export_assign(gassign *stmt);
	void add_volatile(gimple *stmt);
	/* Names the arrays of the loads and the stores from the instruction FIRST on. */
	void name_transfers(int first, const char *to, const char *from);
	core::instr &add_transfer(core::expr *address, core::expr *result, core::expr *value,
				  core::fence fence);
	bool export_access(tree ref, core::expr *result, core::expr *value);
	bool export_aggregate(tree to, tree from);
	/* A loop that copies BYTES from FROM, or zeroes them if that is null. */
	bool export_copy(core::expr *to, core::expr *from, core::expr *bytes, tree element);

	/* export_calls.cc */
	void export_call(gcall *call);
	bool export_builtin(gcall *call);
	bool prints_to_console(gcall *call);
	bool export_pure_call(gcall *call);
	bool is_too_large(gcall *call, tree helper);
	bool export_helper(gcall *call, tree helper);
	bool is_guessed_late(gcall *call);
	bool is_chosen();
	bool export_indirect_call(gcall *call);
	void assume_upward_copy(core::expr *to, core::expr *from, core::expr *bytes);
	bool export_heap_call(gcall *call);
	call_place place_of(gcall *call);
	bool is_nowait(gcall *call);
	void describe_callee(core::instr &host, gcall *call);
	core::refusal obstacle_in_helper(gcall *call, tree helper);
	void add_host_call(gcall *call, core::refusal obstacle, core::fence fence);

	/* export_imports.cc */
	/* Appends the scalars of OPERAND to VALUES, with the loads that they need. */
	bool read_operand(tree operand, core::expr_list &values);
	/* Appends a new variable for each, if write_operand can set them. */
	bool make_scalars(tree operand, core::expr_list &variables);
	void write_operand(tree operand, core::expr *const *values);
	/* Without its operands. Null if CALL cannot be imported. */
	core::linkage *linkage_of(gcall *call);
	bool read_operands(gcall *call, core::linkage &linkage);
	core::expr *imported_object(const core::offer &offer, int number);
	bool import_helper(const core::linkage &linkage);
	bool export_foreign_call(gcall *call);

	/* export_vectors.cc */
	bool export_vector_assignment(gcall *call);
	void export_vector_copy(core::expr *to, core::expr *from, tree element,
				const char *const *names);
	core::expr *load_vector(core::expr *address, const char *name, core::expr **bytes);

	/* export_omp.cc */
	bool guards_own_scalars(int open);
	void export_construct(gimple *stmt);
	void export_clauses(gimple *stmt, int open, hidden_names &hidden);
	void privatise(tree decl, hidden_names &hidden);
	void export_last_steps(gomp_for *loop, core::expr *ran);
	/* The value that each real sum or product of STMT's clauses had before it, by clause. */
	std::map<tree, core::expr *> open_reductions(gimple *stmt);
	void close_reductions(gimple *stmt, std::map<tree, core::expr *> before);
	/* Loads what the clause names into RESULT, or stores VALUE in it. */
	void move_reduced(tree clause, core::expr *result, core::expr *value);
	void export_truth_reductions(gimple *stmt);
	void release_at_end(gimple *construct);
	core::expr *snapshot(tree value);
	core::expr *loop_bound(tree bound);
	bool export_omp_loops(gomp_for *loop);
};

#endif
