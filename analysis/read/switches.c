/* A call that kernels cannot make need not refuse a sweep, if a switch of the whole run guards it.

       if (model->has_weirs && weir[c])                 runs only if !model->has_weirs:
	   q[c] = weir_flow(model, c);          ->          q[c] = h[c + 1] - h[c];
       else
	   q[c] = h[c + 1] - h[c];

   The nest assumes that the switch is off, as it does that an error check passes.  */
#include "reader.h"

static bool stays_in_turn(const struct reader *reader, int label)
{
	int at = reader->region->listing->labels.at[label];

	return at > reader->innermost->head && at < reader->innermost->end;
}

int read_switch(struct reader *reader, const struct instr *branch, struct expr *test)
{
	if (!reader->innermost || test->varies || test->op == OP_INTEGER ||
	    !stays_in_turn(reader, branch->label) || !stays_in_turn(reader, branch->other_label))
		return -1;

	const struct run_switch *known = table_get(&reader->lessons->switches, branch);

	if (!known) {
		push(reader->arena, reader->switches,
		     (struct run_switch){ .branch = branch, .test = test });
		return -1;
	}
	assume_passing(reader, known->calls_if ? negation(test) : test);
	if (known->call)
		reader->nest->avoided_call = known->call;
	return known->calls_if ? branch->other_label : branch->label;
}

/* A loop around whole sweeps had better stay skeleton, where they may join. Under `halo`, the
   callee might need ghosts that no nest shows.  */
static bool serves_cell(const struct reader *reader, const struct instr *call)
{
	return call->callee && call->callee < CALLS_ROUTINE && reader->frame->loop->depth > 1 &&
	       (call->result || !call->may_sweep) && !reader->region->clauses.halos.count;
}

void blame_switch(struct reader *reader, const struct instr *call)
{
	for (int i = serves_cell(reader, call) ? reader->switches.count : 0; i--;) {
		struct run_switch *found = &reader->switches.at[i];

		found->calls_if = implies(nest_condition(reader), found->test);
		if (!found->calls_if && !implies(nest_condition(reader), negation(found->test)))
			continue;
		found->call = call;
		table_put(reader->arena, &reader->lessons->switches, found->branch, found);
		reader->lessons->learned = true;
		return;
	}
}
