/* Reads `#pragma stencil`, and marks the statement after it so that its extent survives into
 * GIMPLE. */
#include "plugin.h"

/* The link-time optimiser loads the plugin too, and has no front end. Nor has C++ all of C's. */
extern cpp_reader *parse_in __attribute__((weak));
extern cpp_ttype pragma_lex(tree *, location_t *) __attribute__((weak));
extern void c_register_pragma_with_expansion(const char *, const char *, pragma_handler_1arg)
	__attribute__((weak));
extern void keep_next_level() __attribute__((weak));
extern tree add_stmt(tree) __attribute__((weak));
extern tree lookup_name(tree) __attribute__((weak));
extern stmt_tree current_stmt_tree() __attribute__((weak));

namespace {
const char marker_name[] = "__stencil_region";
std::vector<pragma> pragmas;
std::set<unsigned> functions_with_regions;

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

/* Constants of enumerations serve as numbers. */
void resolve_constants(std::vector<core::token> &tokens)
{
	int depth = 0;

	for (core::token &token : tokens) {
		tree decl = token.kind == core::token::TOKEN_WORD && depth
				    ? lookup_name(get_identifier(token.text))
				    : NULL_TREE;

		depth += !strcmp(token.text, "(") - !strcmp(token.text, ")");
		if (decl && TREE_CODE(decl) == CONST_DECL && tree_fits_shwi_p(DECL_INITIAL(decl)) &&
		    !(depth == 1 && !strcmp((&token)[-2].text, "target"))) {
			token.kind = core::token::TOKEN_NUMBER;
			token.value = tree_to_shwi(DECL_INITIAL(decl));
		}
	}
}

bool names_variable(tree name)
{
	tree decl = lookup_name(name);

	return decl && (VAR_P(decl) || TREE_CODE(decl) == PARM_DECL);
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
	else if (decl_function_context(current_function_decl))
		core::remark_refusal(&log, severity_of_refusal(found.clauses), "stencil region",
				     { core::REFUSE_NESTED_FUNCTION, where, nullptr });
	else
		return true;
	return false;
}

bool names_halo(const std::vector<core::token> &tokens)
{
	return std::any_of(tokens.begin(), tokens.end(),
			   [](const core::token &token) { return !strcmp(token.text, "halo"); });
}

void handle_pragma(cpp_reader *)
{
	pragma found = { input_location, {} };
	core::log log = { lasting_arena, {} };
	std::vector<core::token> tokens = read_tokens(found.where);

	if (!keep_next_level) {
		emit_diagnostic(
			plugin_options.strict || names_halo(tokens) ? DK_ERROR : DK_WARNING,
			found.where, 0,
			"%<#pragma stencil%> is not implemented for C++ yet; the region is left as written");
		return;
	}
	resolve_constants(tokens);

	bool ok = core::parse_clauses(tokens.data(), &found.clauses, &log);

	ok = check_names(found.clauses, log) && ok && can_stand_here(found, log);
	print_remarks(log);
	if (!ok)
		return;
	each (path, found.clauses.residents)
		if (tree hold = hold_call(*path))
			add_stmt(hold);
	each (path, found.clauses.communicators)
		if (tree use = communicator_call(*path))
			add_stmt(use);

	tree marker =
		build_fn_decl(marker_name, build_function_type_list(void_type_node,
								    integer_type_node, NULL_TREE));

	add_stmt(build_call_expr_loc(found.where, marker, 1,
				     build_int_cst(integer_type_node, pragmas.size())));
	pragmas.push_back(found);
	/* So that the next block or loop is one statement, even if it declares nothing. */
	keep_next_level();
}

bool is_marker(tree callee)
{
	return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), marker_name);
}

bool is_marker_call(tree stmt)
{
	return TREE_CODE(stmt) == CALL_EXPR && is_marker(get_callee_fndecl(stmt));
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
		return true;
	default:
		return false;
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

/* The scope of `resident` is no region, and needs only to end its holds. */
tree cleanup_for(tree marker)
{
	int holds = pragmas[tree_to_uhwi(CALL_EXPR_ARG(marker, 0))].clauses.residents.count;

	return holds ? runtime_call(EXPR_LOCATION(marker), "stencil_release",
				    { build_int_cst(long_long_integer_type_node, holds) })
		     : marker;
}

void wrap_regions(tree list, hash_set<tree> &placed)
{
	for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at)) {
		tree marker = tsi_stmt(at), body = NULL_TREE;
		tree_stmt_iterator last =
			is_marker_call(marker) ? end_of_region(at) : tree_stmt_iterator{};

		if (tsi_end_p(last))
			continue;
		for (bool more = true; more;) {
			tree_stmt_iterator next = at;

			tsi_next(&next);
			more = next.ptr != last.ptr;
			append_to_statement_list_force(tsi_stmt(next), &body);
			tsi_delink(&next);
		}
		*tsi_stmt_ptr(at) = build2_loc(EXPR_LOCATION(marker), TRY_FINALLY_EXPR,
					       void_type_node, body, cleanup_for(marker));
		placed.add(marker);
	}
}

tree find_markers(tree *node, int *, void *data)
{
	auto &placed = *static_cast<hash_set<tree> *>(data);

	if (TREE_CODE(*node) == STATEMENT_LIST)
		wrap_regions(*node, placed);
	else if (is_marker_call(*node) && !placed.contains(*node))
		error_at(EXPR_LOCATION(*node),
			 "%<#pragma stencil%> must stand before a loop or a block");
	return NULL_TREE;
}
} // namespace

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

void mark_regions(void *function, void *)
{
	static size_t marked;
	tree decl = static_cast<tree>(function);
	hash_set<tree> placed;

	if (marked == pragmas.size())
		return;
	marked = pragmas.size();
	walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), find_markers, &placed);
	functions_with_regions.insert(DECL_UID(decl));
}

bool has_region(tree function)
{
	return functions_with_regions.count(DECL_UID(function));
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
