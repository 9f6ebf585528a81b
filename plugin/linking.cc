/* GCC drops an inline function that nothing uses, and with it names that no file need define. A
   second entry or a guessed call would keep that function. GCC has not yet found out what is used
   when our pass runs, so this follows the names from the same roots.  */
#include "plugin.h"

namespace {
/* Functions and static variables, with all that their definitions name. */
struct closure {
	std::set<tree> members;
	std::vector<tree> unread;
	/* These are not entered. */
	const closure *known;

	void add(tree decl);
	void read_definitions();
};

void closure::add(tree decl)
{
	if (TREE_CODE(decl) == FUNCTION_DECL && definition_of(decl))
		decl = definition_of(decl);
	if (!(known && known->members.count(decl)) && members.insert(decl).second)
		unread.push_back(decl);
}

tree add_name(tree *node, int *, void *data)
{
	if (VAR_OR_FUNCTION_DECL_P(*node) && (!VAR_P(*node) || is_global_var(*node)))
		static_cast<closure *>(static_cast<walk_stmt_info *>(data)->info)->add(*node);
	return NULL_TREE;
}

void closure::read_definitions()
{
	while (!unread.empty()) {
		tree decl = unread.back();
		walk_stmt_info info = {};

		info.info = this;
		unread.pop_back();
		if (VAR_P(decl) && !DECL_EXTERNAL(decl))
			walk_tree_without_duplicates(&DECL_INITIAL(decl), add_name, &info);
		else if (!VAR_P(decl) && gimple_body(decl))
			walk_gimple_seq(gimple_body(decl), nullptr, add_name, &info);
		else if (!VAR_P(decl))
			walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), add_name, &info);
	}
}

closure find_used()
{
	closure used = {};
	symtab_node *node;

	FOR_EACH_SYMBOL(node)
	{
		if (node->needed_p())
			used.add(node->decl);
	}
	used.read_definitions();
	return used;
}

bool may_be_missing(tree decl)
{
	return DECL_EXTERNAL(decl) && (VAR_P(decl) || !definition_of(decl)) && !is_library(decl) &&
	       !DECL_ARTIFICIAL(decl) && !DECL_IS_UNDECLARED_BUILTIN(decl);
}
} // namespace

bool will_link(tree function)
{
	static const closure used = find_used();
	closure added = { {}, {}, &used };

	added.add(function);
	added.read_definitions();
	return std::none_of(added.members.begin(), added.members.end(), may_be_missing);
}
