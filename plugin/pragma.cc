/* Reads `#pragma stencil`, and marks the statement after it so that its extent survives into
 * GIMPLE. */
#include "front_end.h"

extern cpp_reader *parse_in __attribute__((weak));
extern cpp_ttype pragma_lex(tree *, location_t *) __attribute__((weak));
extern void c_register_pragma_with_expansion(const char *, const char *, pragma_handler_1arg)
	__attribute__((weak));
extern const char *pch_file __attribute__((weak));
extern stmt_tree current_stmt_tree() __attribute__((weak));

namespace {
const char marker_name[] = "__stencil_region";
std::vector<pragma> pragmas;
std::set<unsigned> functions_with_regions, functions_with_arrays;

std::vector<core::token> read_tokens(location_t where)
{
	std::vector<core::token> tokens;
	tree value;

	for (cpp_ttype type; (type = pragma_lex(&value, &where)) != CPP_EOF;) {
		core::token token = { core::token::TOKEN_MARK, cpp_type2name(type, 0), 0, where };

		if (type == CPP_NAME) {
			token.kind = core::token::TOKEN_WORD;
			token.text =
				core::arena_printf(lasting_arena, "%s", IDENTIFIER_POINTER(value));
		} else if (type == CPP_NUMBER && tree_fits_shwi_p(value)) {
			token.kind = core::token::TOKEN_NUMBER;
			token.value = tree_to_shwi(value);
			token.text = core::arena_printf(lasting_arena, "%ld", long(token.value));
		} else if (type > CPP_LAST_PUNCTUATOR) {
			token.text = type == CPP_NUMBER ? "number" : "literal";
		}
		tokens.push_back(token);
	}
	tokens.push_back({ core::token::TOKEN_END, "", 0, where });
	return tokens;
}

/* Named constants serve as numbers. */
void resolve_constants(std::vector<core::token> &tokens)
{
	std::string clause;
	int depth = 0;

	for (core::token &token : tokens) {
		tree decl = token.kind == core::token::TOKEN_WORD && depth
				    ? lookup_name(get_identifier(token.text))
				    : NULL_TREE;
		tree value = decl ? language().constant(decl) : NULL_TREE;

		depth += !strcmp(token.text, "(") - !strcmp(token.text, ")");
		if (!depth && token.kind == core::token::TOKEN_WORD)
			clause = token.text;
		if (value && tree_fits_shwi_p(value) && clause != "target" && clause != "comm" &&
		    clause != "nowait") {
			token.kind = core::token::TOKEN_NUMBER;
			token.value = tree_to_shwi(value);
		}
	}
}

bool names_variable(tree name)
{
	tree decl = lookup_name(name);

	return decl &&
	       (VAR_P(decl) || TREE_CODE(decl) == PARM_DECL || TREE_CODE(decl) == FIELD_DECL);
}

bool check_names(const core::clauses &clauses, core::log &log)
{
	bool ok = true;

	each (name, clauses.names) {
		if (names_variable(get_identifier(name->text)))
			continue;

		std::vector<const char *> visible;

		ht_forall(
			ident_hash,
			[](cpp_reader *, hashnode node, const void *list) {
				tree identifier = HT_IDENT_TO_GCC_IDENT(node);

				if (names_variable(identifier))
					static_cast<std::vector<const char *> *>(
						const_cast<void *>(list))
						->push_back(IDENTIFIER_POINTER(identifier));
				return 1;
			},
			&visible);
		core::add_remark(
			&log, core::REMARK_ERROR, name->where,
			core::arena_printf(log.arena,
					   "'%s' in '#pragma stencil' names no variable here%s",
					   name->text,
					   core::suggestion(log.arena, name->text, visible.data(),
							    int(visible.size()))));
		ok = false;
	}
	return ok;
}

bool can_stand_here(const pragma &found, core::log &log)
{
	location_t where = found.where;

	if (!cfun || !building_stmt_list_p())
		error_at(where,
			 "%<#pragma stencil%> must stand in a function, before a loop or a block");
	else if (POINTER_SIZE != 64)
		sorry_at(where, "%<#pragma stencil%> needs a 64-bit target");
	else if (is_nested(current_function_decl))
		refuse_function(log, found, core::REFUSE_NESTED_FUNCTION, nullptr);
	else if (language().in_constexpr())
		refuse_function(log, found, core::REFUSE_FUNCTION, "constexpr");
	else if (pch_file)
		refuse_function(log, found, core::REFUSE_FUNCTION, "in a precompiled header");
	else
		return true;
	if (log.remarks.count)
		report_unmarked(found, log);
	return false;
}

/* The argument is the pragma's number, or its complement at the end of a region. */
tree marker_call(location_t where, tree marker, int argument)
{
	return build_call_expr_loc(where, marker, 1, build_int_cst(integer_type_node, argument));
}

void handle_pragma(cpp_reader *)
{
	pragma found = { input_location, {}, 0, language().in_template(), false };
	core::log log = { lasting_arena, {} };
	std::vector<core::token> tokens = read_tokens(found.where);

	resolve_constants(tokens);

	bool ok = core::parse_clauses(tokens.data(), &found.clauses, &log);

	if (ok && found.clauses.is_routine) {
		if (cfun && building_stmt_list_p())
			error_at(
				found.where,
				"%<#pragma stencil routine%> must stand before a function%'s definition");
		else if (POINTER_SIZE == 64 && !pch_file)
			add_routine_mark(found);
		return;
	}
	ok = check_names(found.clauses, log) && ok && can_stand_here(found, log);
	print_remarks(log);
	if (!ok)
		return;
	each (path, found.clauses.residents)
		if (tree hold = hold_call(*path)) {
			add_stmt(hold);
			found.holds++;
		}
	each (path, found.clauses.communicators)
		if (tree use = communicator_call(*path))
			add_stmt(use);

	tree marker = language().declare_marker(
		marker_name,
		build_function_type_list(void_type_node, integer_type_node, NULL_TREE));
	tree call = marker_call(found.where, marker, int(pragmas.size()));

	TREE_NOTHROW(marker) = 1;
	add_stmt(found.in_template ? build1_loc(found.where, EXPR_STMT, void_type_node, call)
				   : call);
	pragmas.push_back(found);
	language().keep_next_scope();
}

/* The call to the marker that STMT consists of, or null. */
tree marker_in(tree stmt)
{
	while (stmt && (TREE_CODE(stmt) == CLEANUP_POINT_EXPR || TREE_CODE(stmt) == EXPR_STMT))
		stmt = TREE_OPERAND(stmt, 0);

	tree callee = stmt && TREE_CODE(stmt) == CALL_EXPR ? CALL_EXPR_FN(stmt) : NULL_TREE;

	if (callee && TREE_CODE(callee) == ADDR_EXPR)
		callee = TREE_OPERAND(callee, 0);
	return callee && TREE_CODE(callee) == FUNCTION_DECL && is_marker(callee) ? stmt : NULL_TREE;
}

int number_of(tree marker)
{
	return int(tree_to_shwi(tree_strip_any_location_wrapper(CALL_EXPR_ARG(marker, 0))));
}

/* From C99 on, `if` and `switch` have scopes of their own, which begin where they do. */
bool is_selection(tree scope)
{
	tree inner = expr_last(BIND_EXPR_BODY(scope));

	return inner && (TREE_CODE(inner) == COND_EXPR || TREE_CODE(inner) == SWITCH_STMT) &&
	       LOCATION_LOCUS(EXPR_LOCATION(scope)) == LOCATION_LOCUS(EXPR_LOCATION(inner));
}

bool is_loop_or_block(tree stmt)
{
	switch (TREE_CODE(stmt)) {
	case BIND_EXPR:
		return !is_selection(stmt);
	case FOR_STMT:
	case WHILE_STMT:
	case DO_STMT:
	case OMP_PARALLEL:
	case OMP_FOR:
	case OMP_SIMD:
		return true;
	default:
		return language().is_own_loop(stmt);
	}
}

/* The statement after the marker AT. Before C99, a `for` is its first clause and then the loop. */
tree_stmt_iterator end_of_region(tree_stmt_iterator at)
{
	location_t first = UNKNOWN_LOCATION;

	for (tsi_next(&at); !tsi_end_p(at); tsi_next(&at)) {
		tree stmt = tsi_stmt(at);

		if (TREE_CODE(stmt) == DEBUG_BEGIN_STMT)
			continue;
		if (first ? TREE_CODE(stmt) == FOR_STMT &&
				    linemap_location_before_p(line_table, EXPR_LOCATION(stmt),
							      first)
			  : is_loop_or_block(stmt))
			return at;
		if (first || !EXPR_HAS_LOCATION(stmt))
			break;
		first = EXPR_LOCATION(stmt);
	}
	return {};
}

tree_stmt_iterator end_marker_for(tree_stmt_iterator at, int number)
{
	while (!tsi_end_p(at) &&
	       !(marker_in(tsi_stmt(at)) && number_of(marker_in(tsi_stmt(at))) == ~number))
		tsi_next(&at);
	return at;
}

tree add_end_markers(tree *node, int *, void *)
{
	if (TREE_CODE(*node) != STATEMENT_LIST)
		return NULL_TREE;
	for (tree_stmt_iterator at = tsi_start(*node); !tsi_end_p(at); tsi_next(&at)) {
		tree marker = marker_in(tsi_stmt(at));
		int number = marker ? number_of(marker) : -1;

		if (number < 0 || pragmas[number].has_end_marker || !pragmas[number].in_template)
			continue;

		tree_stmt_iterator last = end_of_region(at);

		if (tsi_end_p(last))
			continue;

		tree end = copy_node(tsi_stmt(at));

		TREE_OPERAND(end, 0) =
			marker_call(EXPR_LOCATION(marker), get_callee_fndecl(marker), ~number);
		tsi_link_after(&last, end, TSI_SAME_STMT);
		pragmas[number].has_end_marker = true;
	}
	return NULL_TREE;
}

/* Replaces the marker AT, and the statements up to LAST, by a try statement. */
void wrap_region(tree_stmt_iterator at, tree_stmt_iterator last)
{
	tree marker = marker_in(tsi_stmt(at)), body = alloc_stmt_list();
	const pragma &source = pragmas[number_of(marker)];

	for (bool more = true; more;) {
		tree_stmt_iterator next = at;

		tsi_next(&next);
		more = next.ptr != last.ptr;
		if (more || !source.in_template)
			append_to_statement_list_force(tsi_stmt(next), &body);
		tsi_delink(&next);
	}
	*tsi_stmt_ptr(at) =
		build2_loc(source.where, TRY_FINALLY_EXPR, void_type_node, body, marker);
	TREE_SIDE_EFFECTS(tsi_stmt(at)) = 1;
}

void note_region(tree function, tree marker)
{
	const core::clauses &clauses = pragmas[number_of(marker)].clauses;

	functions_with_regions.insert(DECL_UID(function));
	if (clauses.residents.count || clauses.halos.count)
		functions_with_arrays.insert(DECL_UID(function));
}

void wrap_regions(tree list, tree function)
{
	for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at)) {
		tree marker = marker_in(tsi_stmt(at));

		if (!marker || number_of(marker) < 0)
			continue;

		tree_stmt_iterator last = pragmas[number_of(marker)].in_template
						  ? end_marker_for(at, number_of(marker))
						  : end_of_region(at);

		if (!tsi_end_p(last))
			wrap_region(at, last);
		note_region(function, marker);
	}
}

struct search {
	tree function;
	hash_set<tree> placed;
};

/* The variants of a constructor are copies of a body whose regions are already wrapped. */
tree find_markers(tree *node, int *, void *data)
{
	search &found = *static_cast<search *>(data);

	if (TREE_CODE(*node) == STATEMENT_LIST) {
		wrap_regions(*node, found.function);
	} else if (TREE_CODE(*node) == TRY_FINALLY_EXPR && marker_in(TREE_OPERAND(*node, 1))) {
		found.placed.add(TREE_OPERAND(*node, 1));
		note_region(found.function, marker_in(TREE_OPERAND(*node, 1)));
	} else if (marker_in(*node) == *node && !found.placed.contains(*node)) {
		error_at(EXPR_LOCATION(*node),
			 "%<#pragma stencil%> must stand before a loop or a block");
		if (!c_pragma_can_begin_body && !lang_GNU_CXX())
			inform(EXPR_LOCATION(*node),
			       "under this GCC, a body that begins with a pragma needs braces");
	}
	return NULL_TREE;
}
} // namespace

bool is_marker(tree callee)
{
	return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), marker_name);
}

bool has_c_front_end()
{
	return &parse_in;
}

void register_pragma(void *, void *)
{
	/* With -fdirectives-only, GCC 12 would drop a registered pragma from the output. */
	if (!flag_preprocess_only || !cpp_get_options(parse_in)->directives_only)
		c_register_pragma_with_expansion(nullptr, "stencil", handle_pragma);
}

void end_template_regions(void *function, void *)
{
	tree decl = static_cast<tree>(function);

	if (std::any_of(pragmas.begin(), pragmas.end(), [](const pragma &source) {
		    return source.in_template && !source.has_end_marker;
	    }))
		walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), add_end_markers, nullptr);
}

void mark_regions(void *function, void *)
{
	search found;

	found.function = static_cast<tree>(function);
	if (!pragmas.empty())
		walk_tree_without_duplicates(&DECL_SAVED_TREE(found.function), find_markers,
					     &found);
	find_observers(found.function);
}

bool has_region(tree function)
{
	return functions_with_regions.count(DECL_UID(function));
}

bool holds_arrays_or_halos(tree function)
{
	return functions_with_arrays.count(DECL_UID(function));
}

bool unit_has_regions()
{
	return !functions_with_regions.empty();
}

const pragma *pragma_of(gimple *stmt)
{
	if (gimple_code(stmt) != GIMPLE_TRY)
		return nullptr;

	gimple *cleanup = gimple_seq_last_stmt(gimple_try_cleanup(stmt));

	if (!cleanup || !is_gimple_call(cleanup) || !is_marker(gimple_call_fndecl(cleanup)))
		return nullptr;
	return &pragmas[tree_to_uhwi(gimple_call_arg(cleanup, 0))];
}
