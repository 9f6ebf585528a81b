/* Why a call cannot be part of a nest: the one reason that applies, in the source's own names. */
#include "plugin.h"

namespace {
/* A reserved name comes from a macro of the C library, such as isalpha. */
const char *name_as_written(gcall *call)
{
	const char *name = callee_name(call);

	for (location_t where = gimple_location(call); startswith(callee_name(call), "__") &&
						       from_macro_expansion_at(where) &&
						       in_system_header_at(where);) {
		const line_map *map = linemap_lookup(line_table, where);

		name = linemap_map_get_macro_name(linemap_check_macro(map));
		where = linemap_unwind_toward_expansion(line_table, where, &map);
	}
	return name;
}

const char *with_class(core::arena *arena, gcall *call)
{
	tree owner = DECL_CONTEXT(gimple_call_fndecl(call));

	if (!owner || !TYPE_P(owner) || !TYPE_IDENTIFIER(owner))
		return callee_name(call);
	return core::arena_printf(arena, "%s::%s", IDENTIFIER_POINTER(TYPE_IDENTIFIER(owner)),
				  callee_name(call));
}

bool has_word(const char *name, std::initializer_list<const char *> words)
{
	return std::any_of(words.begin(), words.end(),
			   [&](const char *word) { return strcasestr(name, word); });
}
} // namespace

bool draws_random_numbers(gcall *call)
{
	static const std::set<std::string> names = {
		"rand", "rand_r", "random", "drand48", "erand48", "lrand48", "mrand48", "arc4random"
	};
	tree callee = gimple_call_fndecl(call);

	return callee && is_library(callee) && !definition_of(callee) &&
	       names.count(callee_name(call));
}

core::refusal obstacle_in_call(core::arena *arena, gcall *call)
{
	tree callee = gimple_call_fndecl(call);
	const char *name = callee_name(call);

	if (startswith(name, "UBSAN_") || strstr(name, "__ubsan_"))
		return { core::REFUSE_SANITIZER, 0, name };
	if (startswith(name, "__atomic_") || startswith(name, "__sync_"))
		return { core::REFUSE_ATOMIC, 0, name };
	if (!callee && !gimple_call_internal_p(call))
		return { is_virtual_call(call) ? core::REFUSE_VIRTUAL : core::REFUSE_POINTER_CALL,
			 0, nullptr };
	if (callee && is_library(callee) && DECL_DECLARED_INLINE_P(callee) && lang_GNU_CXX())
		return { core::REFUSE_LIBRARY, 0, with_class(arena, call) };
	if (!callee || is_library(callee) || fndecl_built_in_p(callee))
		return { draws_random_numbers(call) ? core::REFUSE_RANDOM
						    : core::REFUSE_SYSTEM_CALL,
			 0, name_as_written(call) };
	return { passes_memory(call) || !gimple_call_lhs(call) ? core::REFUSE_SWEEP_ELSEWHERE
							       : core::REFUSE_CALL,
		 0, name };
}

int odds_of_sweeping(gcall *call)
{
	tree param =
		gimple_call_fntype(call) ? TYPE_ARG_TYPES(gimple_call_fntype(call)) : NULL_TREE;
	const int most = 4;
	int odds = 0;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		tree arg = gimple_call_arg(call, i), type = param ? TREE_VALUE(param) : NULL_TREE;

		if (points_to_data(arg))
			odds += type && POINTER_TYPE_P(type) && TYPE_READONLY(TREE_TYPE(type)) ? 1
											       : 2;
		else if (POINTER_TYPE_P(TREE_TYPE(arg)))
			odds -= 3;
		param = param ? TREE_CHAIN(param) : NULL_TREE;
	}
	odds = std::min(odds, most);
	if (has_word(callee_name(call),
		     { "print", "write", "save", "dump", "output", "log", "timer", "clock" }))
		return odds + core::ODDS_OF_OUTPUT - most;
	if (has_word(callee_name(call), { "swap", "exchange", "halo", "bound", "check" }))
		odds -= most + 1;
	return odds;
}
