/* Routines. A function that a region may call gets a second entry: a clone whose whole body is read
   as a region, and which adds to its caller's queue. The function itself stays as it is.

       entry = stencil_call(frame, sweep, "sweep");     flushes unless it finds an entry
       (entry ? entry : sweep)(grid);

   Each file registers its entries by their functions' addresses. So the callee may be in any object
   or library, or behind a pointer, and one that was replaced or built without us is not found.  */
#include "plugin.h"

namespace {
/* They stay where they are, for the pointers that are handed out. */
std::list<second_entry> entries;
/* The helpers that some region calls as routines, so that others need not copy them. */
std::set<unsigned> shared_helpers;
/* The instructions in all copies of each helper so far. Past its allowance, a helper is called as
   a routine, or a library's deep tree of calls would be compiled once for each path through it.  */
std::map<unsigned, int64_t> copied_instrs;
const int copy_allowance = 3000, tiny_copy = 60;

/* Those that say how loops run, and so pass from a region to the helpers that it calls. */
core::clauses inherited(const core::clauses &given)
{
	core::clauses clauses = {};

	clauses.is_routine = true;
	clauses.target = given.target == default_target() ? core::TARGET_UNSET : given.target;
	clauses.reassociate = given.reassociate && !flag_associative_math;
	clauses.distribute = given.distribute && !plugin_options.distribute;
	clauses.chunks = given.chunks;
	clauses.tile_count = given.tile_count;
	clauses.grid_count = given.grid_count;
	std::copy_n(given.tile, core::MAX_TILE_SIZES, clauses.tile);
	std::copy_n(given.grid, core::MAX_GRID_AXES, clauses.grid);
	return clauses;
}

bool are_same(const core::clauses &a, const core::clauses &b)
{
	return a.target == b.target && a.reassociate == b.reassociate &&
	       a.distribute == b.distribute && a.chunks == b.chunks &&
	       std::equal(a.tile, a.tile + core::MAX_TILE_SIZES, b.tile) &&
	       std::equal(a.grid, a.grid + core::MAX_GRID_AXES, b.grid);
}

bool has_clauses(const core::clauses &clauses)
{
	return !are_same(inherited(clauses), {});
}

bool has_own_clauses(tree function)
{
	const pragma *mark = routine_mark_of(function);

	return mark && has_clauses(mark->clauses);
}

/* Whether a call that does not see FUNCTION's body may reach it. */
bool is_called_unseen(tree function)
{
	return is_address_taken(function) || cgraph_node::get(function)->forced_by_abi ||
	       (TREE_PUBLIC(function) && !DECL_COMDAT(function));
}

bool is_exported(tree function)
{
	return (plugin_options.routines || has_region(function) || routine_mark_of(function)) &&
	       is_called_unseen(function) && !routine_obstacle(function) && will_link(function);
}

/* For each copy that may give way to a call: its helper's distinct call statements. */
std::map<unsigned, std::set<call_place>> find_callers(const exported &function)
{
	std::map<unsigned, std::set<call_place>> callers;

	for (size_t i = 0; i < function.copies.size(); i++)
		if (function.listing.copies.at[i].holds_nest &&
		    !function.listing.copies.at[i].gains_by_place)
			callers[DECL_UID(function.copies[i].helper)].insert(
				function.copies[i].place);
	return callers;
}

/* A device's time tiles, and deep halos, hold only nests that were compiled together. */
bool has_entry_anyway(tree helper, const core::clauses &clauses)
{
	return shared_helpers.count(DECL_UID(helper)) || routine_mark_of(helper) ||
	       (is_exported(helper) && !has_clauses(clauses) &&
		clauses.target == core::TARGET_ON_CPU && !clauses.distribute);
}

/* Charges each copy to its helper, and marks those past the allowance. A region that the user
   asked for may have any helper once, and a device's any number of times.  */
std::vector<bool> find_bulky_copies(const exported &function, const core::region &region)
{
	std::vector<bool> is_bulky(function.copies.size());

	for (size_t i = 0; i < function.copies.size(); i++) {
		const core::copy &copy = function.listing.copies.at[i];
		int64_t &spent = copied_instrs[DECL_UID(function.copies[i].helper)];
		int size = copy.end - copy.begin;

		if (copy.begin < region.begin || copy.end > region.end || size <= tiny_copy)
			continue;
		is_bulky[i] =
			spent + size > copy_allowance && (spent || region.clauses.is_routine) &&
			region.clauses.target == core::TARGET_ON_CPU && !region.clauses.distribute;
		spent += size;
	}
	return is_bulky;
}

/* Spares most regions the survey. */
bool may_share(const exported &function, const core::clauses &clauses)
{
	std::set<unsigned> seen = function.recursive_helpers;

	for (const helper_copy &copy : function.copies)
		if (!is_library(copy.helper) && copy.has_loop &&
		    (!seen.insert(DECL_UID(copy.helper)).second ||
		     has_entry_anyway(copy.helper, clauses)))
			return true;
	return false;
}
} // namespace

const char *routine_obstacle(tree function)
{
	if (!is_own_function(function) || DECL_EXTERNAL(function))
		return "defined elsewhere";
	if (is_replaceable(function))
		return "weak";
	if (DECL_FUNCTION_VERSIONED(function) ||
	    lookup_attribute("target_clones", DECL_ATTRIBUTES(function)))
		return "multiversioned";
	if (MAIN_NAME_P(DECL_NAME(function)))
		return "'main'";
	if (DECL_STATIC_CONSTRUCTOR(function) || DECL_CXX_CONSTRUCTOR_P(function))
		return "a constructor";
	if (DECL_STATIC_DESTRUCTOR(function) || DECL_CXX_DESTRUCTOR_P(function))
		return "a destructor";
	if (TREE_THIS_VOLATILE(function))
		return "one that never returns";
	if (holds_arrays_or_halos(function))
		return "one with 'resident' or 'halo'";
	return obstacle_to_clone(function);
}

second_entry &second_entry_of(tree function, const core::clauses &of_caller)
{
	const pragma *mark = routine_mark_of(function);
	core::clauses clauses = inherited(has_own_clauses(function) ? mark->clauses
					  : has_region(function)    ? core::clauses{}
								    : of_caller);

	for (second_entry &known : entries)
		if (known.function == function && are_same(known.source.clauses, clauses))
			return known;

	second_entry added = {};

	added.function = function;
	added.clone = declare_clone(function);
	added.source.where = mark ? mark->where : DECL_SOURCE_LOCATION(function);
	added.source.clauses = clauses;
	added.is_asked_for = mark || shared_helpers.count(DECL_UID(function));
	entries.push_back(added);
	return entries.back();
}

void export_routines(const std::vector<tree> &functions)
{
	for (tree function : functions) {
		const pragma *mark = routine_mark_of(function);
		core::log log = { lasting_arena, {} };

		/* The answer is kept. Once rewritten, the function may hold an `asm` of ours. */
		if (has_region(function))
			routine_obstacle(function);
		if (is_exported(function))
			second_entry_of(function, {}).is_exported = true;
		/* An inline function that this file does not use stays external. */
		else if (mark && !DECL_EXTERNAL(function) && routine_obstacle(function))
			core::remark_refusal(
				&log,
				plugin_options.strict ? core::REMARK_ERROR : core::REMARK_WARNING,
				"stencil routine",
				{ core::REFUSE_FUNCTION, mark->where, routine_obstacle(function) });
		print_remarks(log);
	}
}

second_entry *next_second_entry()
{
	for (second_entry &entry : entries)
		if (!gimple_has_body_p(entry.clone))
			return &entry;
	return nullptr;
}

void choose_routine_calls(exported &function, core::region region, std::set<call_place> &chosen)
{
	/* Only nests that are compiled together can leave an array unstored. */
	if (!core::admits_routines(&region) || region.clauses.temporaries.count)
		return;

	std::vector<bool> is_bulky = find_bulky_copies(function, region);

	if (!may_share(function, region.clauses) &&
	    !std::count(is_bulky.begin(), is_bulky.end(), true))
		return;
	core::survey_copies(&region);

	auto callers = find_callers(function);

	for (size_t i = 0; i < function.copies.size(); i++) {
		const core::copy &facts = function.listing.copies.at[i];
		const helper_copy &copy = function.copies[i];
		unsigned id = DECL_UID(copy.helper);

		if (facts.begin < region.begin || facts.end > region.end || !facts.is_edited ||
		    !copy.can_join || routine_obstacle(copy.helper))
			continue;
		if (is_bulky[i]) {
			chosen.insert(copy.place);
			continue;
		}
		if (!facts.holds_nest || (facts.gains_by_place && !has_own_clauses(copy.helper)))
			continue;
		if (callers[id].size() > 1 || function.recursive_helpers.count(id))
			shared_helpers.insert(id);
		if (has_entry_anyway(copy.helper, region.clauses))
			chosen.insert(copy.place);
	}
}

void register_routines()
{
	core::arena *arena = core::arena_new();
	core::entry_list listed = {};

	for (const second_entry &entry : entries) {
		push(arena, listed, core::entry{ entry.clone, entry.clone, entry.kind });
		if (entry.is_exported)
			push(arena, listed,
			     core::entry{ own_address(entry.function), entry.clone, entry.kind });
	}
	if (listed.count)
		define_module(*core::list_entries(core::pool_new(arena), main_input_filename,
						  entries.front().source.where, listed));
	core::arena_free(arena);
}
