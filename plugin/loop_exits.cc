/* Gives each loop an exit label of its own. GCC lets `if (a && b) for (...)` skip the loop by
   jumping to its exit, and a nest must be entered only at its start.

       if (!a) goto out;                         if (!a) goto out;
       top: ...                          ->      top: ...
       if (i < n) goto top; else goto out;       if (i < n) goto top; else goto exit;
       out:                                      exit: out:  */
#include "plugin.h"

namespace {
std::vector<tree *> targets_of(gimple *stmt)
{
	if (gimple_code(stmt) == GIMPLE_COND)
		return { gimple_op_ptr(stmt, 2), gimple_op_ptr(stmt, 3) };
	if (gimple_code(stmt) == GIMPLE_GOTO)
		return { gimple_op_ptr(stmt, 0) };
	return {};
}
} // namespace

void separate_loop_exits(gimple_seq statements)
{
	/* Places are counted in jumps. */
	std::vector<tree *> jumps;
	std::map<tree, size_t> place_of_label, first_jump_to;
	size_t head = SIZE_MAX;

	for (gimple_stmt_iterator at = gsi_start(statements); !gsi_end_p(at); gsi_next(&at)) {
		gimple *stmt = gsi_stmt(at);
		auto *label = dyn_cast<glabel *>(stmt);
		tree name = label ? gimple_label_label(label) : NULL_TREE;

		if (is_gimple_debug(stmt))
			continue;
		if (head != SIZE_MAX && first_jump_to.count(name) && first_jump_to[name] < head) {
			tree exit = create_artificial_label(gimple_location(stmt));

			for (size_t i = head; i < jumps.size(); i++)
				if (*jumps[i] == name)
					*jumps[i] = exit;
			gsi_insert_before_without_update(&at, gimple_build_label(exit),
							 GSI_SAME_STMT);
		}
		if (name)
			place_of_label[name] = jumps.size();
		head = SIZE_MAX;
		for (tree *target : targets_of(stmt)) {
			if (place_of_label.count(*target))
				head = place_of_label[*target];
			first_jump_to.emplace(*target, jumps.size());
			jumps.push_back(target);
		}
	}
}
