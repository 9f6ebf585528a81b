/* A second version of some of the user's statements, beside the first. */
#include "writer.h"

namespace {
typedef std::map<tree, tree> renaming;

tree invent_names(gimple_stmt_iterator *at, bool *, walk_stmt_info *info)
{
	auto &names = *static_cast<renaming *>(info->info);
	gimple *stmt = gsi_stmt(*at);
	tree result = gimple_get_lhs(stmt);

	if (auto *label = dyn_cast<glabel *>(stmt)) {
		names[gimple_label_label(label)] = create_artificial_label(gimple_location(stmt));
	} else if (auto *scope = dyn_cast<gbind *>(stmt)) {
		gimple_bind_set_vars(scope, NULL_TREE);
		gimple_bind_set_block(scope, NULL_TREE);
	} else if (result && TREE_CODE(result) == SSA_NAME) {
		names[result] = make_ssa_name(TREE_TYPE(result), stmt);
	}
	return NULL_TREE;
}

tree use_names(tree *node, int *, void *data)
{
	auto &names = *static_cast<renaming *>(static_cast<walk_stmt_info *>(data)->info);
	auto found = names.find(*node);

	if (found != names.end())
		*node = found->second;
	return NULL_TREE;
}
} // namespace

/* GCC's copy_gimple_seq_and_replace_locals would also replace the sizes of variable-length arrays,
   which are set outside the statements.  */
gimple_seq copy_statements(gimple *first, gimple *last)
{
	gimple_seq copy = nullptr;
	renaming names;
	walk_stmt_info info = {};

	for (gimple *stmt = first;; stmt = stmt->next) {
		if (!stmt)
			return nullptr;
		gimple_seq_add_stmt_without_update(&copy, gimple_copy(stmt));
		if (stmt == last)
			break;
	}
	info.info = &names;
	walk_gimple_seq(copy, invent_names, nullptr, &info);
	walk_gimple_seq(copy, nullptr, use_names, &info);
	return copy;
}
