/* Writes GIMPLE for the current function, in a scope of its own. */
#ifndef STENCIL_WRITER_H
#define STENCIL_WRITER_H

#include "plugin.h"

tree memory_at(tree type, tree address, int64_t offset);

class writer {
public:
	location_t where;
	/* What a profile calls the statement whose accesses are being fenced, or a null pointer. */
	tree statement = null_pointer_node;

	explicit writer(location_t where) : where(where)
	{
	}
	/* The scope with all that has been written. */
	gbind *finish();

	/* writer.cc */
	tree variable(tree type, const char *name = nullptr);
	/* The address of new memory on the stack. */
	tree array(int64_t bytes, unsigned alignment);
	void add(gimple *stmt);
	tree compute(tree type, tree_code code, tree a, tree b = NULL_TREE, tree c = NULL_TREE);
	/* EXPRESSION is a whole right-hand side. */
	tree evaluate(tree expression);
	/* Between vectors, it keeps the bits. */
	tree cast(tree type, tree value);
	void set(tree variable, tree value);
	tree address_of(tree ref);
	tree load(tree type, tree address, int64_t offset = 0);
	void store(tree address, int64_t offset, tree value);
	/* A function of libstencil. Null if RESULT is void. */
	tree call(const char *name, tree result, std::vector<tree> args);
	tree internal_call(internal_fn function, tree type, const std::vector<tree> &args);
	tree new_label();
	void place(tree label);
	void jump(tree label);
	/* Goes on if CONDITION holds. Returns the label, for the caller to place, to which it goes
	 * if not. */
	tree unless(tree condition);

	/* write_vectors.cc */
	void assembly(const std::string &text, tree output, const std::vector<tree> &inputs);
	/* Sets VARIABLE in a register, so that GCC cannot tell where its value came from. */
	void pin(tree variable, tree value);

private:
	gimple_seq body = nullptr;
	tree variables = NULL_TREE;
};

/* The options of the function whose region a routine belongs to. */
struct user_options {
	int level;
	const char *target;
	bool fast_math;
};

/* write_code.cc */
class code_writer : public writer {
public:
	code_writer(const core::routine &routine, tree region, user_options user)
		: writer(routine.where), region(region), user(user),
		  is_vectorised(routine.needs_vectoriser)
	{
	}
	void bind(core::expr *local, tree decl);
	void write(const core::block &block);

private:
	tree region;
	user_options user;
	/* By GCC. */
	bool is_vectorised;
	std::map<core::expr *, tree> locals;
	/* The values that have been computed on every way here, and the locals that they use. */
	std::map<core::expr *, tree> known;
	std::vector<core::expr *> known_in_order;
	std::set<core::expr *> used;
	int times_forgotten = 0;

	void forget();
	void forget_since(size_t kept);
	tree local(core::expr *e);
	/* The variable of E, which is about to change. */
	tree target(core::expr *e);
	tree value(core::expr *e);
	tree new_value(core::expr *e, tree type);
	tree operation(core::expr *e, tree type, tree a, tree b);
	tree multiply_add(core::expr *sum, tree type);
	tree rare_selection(core::expr *e);
	tree selection(core::expr *e);
	tree division(core::expr *e, tree type, tree a, tree b);
	tree library_call(core::expr *e, tree type);
	void write_branch(const core::block &block);
	void write_if(const core::code &code);
	void write_loop(const core::code &loop);
	void write(const core::code &code);

	/* write_vectors.cc */
	void write_pin(const core::code &code);
	tree lacks_lane(tree a, tree b, int lanes);
	tree any_lane(core::expr *mask);
	tree instruction(core::expr *e, tree type);
	/* Null if E is spelled as it is for scalars. */
	tree vector_value(core::expr *e, tree type);
	void write_join(const core::code &code);
	void write_masked_load(const core::code &code);
	void write_extending_load(const core::code &code);
	void write_truncating_store(const core::code &code);
	void write_special_store(const core::code &code);
};

#endif
