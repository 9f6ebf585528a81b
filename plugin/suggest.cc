/* -fplugin-arg-stencil-suggest. Reading a function gimplifies it and its helpers out of turn, which
   would renumber labels and constants. So the search runs in a copy of the compiler's process.  */
#include "plugin.h"

namespace {
bool wants_reasons()
{
	return plugin_options.report || wanted_report();
}

location_t written_at(location_t where)
{
	return linemap_resolve_location(line_table, where, LRK_MACRO_EXPANSION_POINT, nullptr);
}

/* Whether a pragma before the macros that WHERE comes from, if any, would stand before it. */
bool begins_its_macros(location_t where)
{
	for (where = get_pure_location(where); from_macro_expansion_at(where);) {
		const line_map *map = linemap_lookup(line_table, where);

		if (where != map->start_location)
			return false;
		where = get_pure_location(linemap_unwind_toward_expansion(line_table, where, &map));
	}
	return true;
}

/* The function's own statement that the instruction comes from. */
gimple *own_stmt(const exported &function, int at)
{
	int site = function.listing.instrs.at[at].site;

	while (function.sites[site].caller >= 0)
		site = function.sites[site].caller;
	return function.sites[site].stmt;
}

/* Where LOOP's keyword or directive is. Unknown for a helper's loop, a `goto` or a `memcpy`. */
location_t keyword_of(const exported &function, const core::statement &loop)
{
	const core::instr *head = &function.listing.instrs.at[loop.begin];
	const site &source = function.sites[head[head->kind == core::INSTR_JUMP].site];
	auto *label = dyn_cast<glabel *>(source.stmt);

	if (source.caller >= 0)
		return UNKNOWN_LOCATION;
	if (head->kind == core::INSTR_OPEN)
		return gimple_location(source.stmt);
	return label && DECL_ARTIFICIAL(gimple_label_label(label))
		       ? DECL_SOURCE_LOCATION(gimple_label_label(label))
		       : UNKNOWN_LOCATION;
}

bool is_first_clause(const exported &function, int at, location_t keyword)
{
	core::instr_kind kind = function.listing.instrs.at[at].kind;
	location_t where = gimple_location(own_stmt(function, at));

	return kind != core::INSTR_LABEL && kind != core::INSTR_JUMP &&
	       kind != core::INSTR_BRANCH && kind != core::INSTR_CLOSE && where &&
	       linemap_location_before_p(line_table, keyword, where);
}

std::vector<core::statement> statements_of(const exported &function)
{
	core::statement_list loops = core::find_loops(&function.listing);
	std::vector<core::statement> statements;

	for (const marked_region &marked : function.regions)
		statements.push_back({ marked.source->where, marked.begin, marked.end, true, {} });
	each (loop, loops) {
		location_t keyword = keyword_of(function, *loop);

		if (!keyword || !begins_its_macros(keyword) ||
		    in_system_header_at(written_at(keyword)))
			continue;
		while (loop->begin > 1 && is_first_clause(function, loop->begin - 1, keyword))
			loop->begin--;
		loop->where = written_at(keyword);
		statements.push_back(*loop);
	}
	std::stable_sort(statements.begin(), statements.end(),
			 [](auto &a, auto &b) { return a.begin < b.begin; });
	return statements;
}

void note_helpers(const exported &function, core::statement &statement)
{
	std::set<tree> helpers;

	for (int at = statement.begin; at < statement.end; at++)
		for (int site = function.listing.instrs.at[at].site; site >= 0;
		     site = function.sites[site].caller) {
			gimple *stmt = function.sites[site].stmt;

			if (is_gimple_call(stmt) && is_own_function(gimple_call_fndecl(stmt)))
				helpers.insert(gimple_call_fndecl(stmt));
		}
	for (tree helper : helpers)
		push(lasting_arena, statement.helpers, helper);
}

void search_function(core::search &search, tree decl)
{
	core::arena *arena = core::arena_new();
	exported outline = {}, function = {};

	ensure_gimple(decl);
	push_cfun(DECL_STRUCT_FUNCTION(decl));
	export_function(core::pool_new(arena), outline);
	for (const core::statement &statement : statements_of(outline))
		for (int at = statement.begin; at < statement.end; at++)
			function.copied_calls.insert(own_stmt(outline, at));
	export_function(core::pool_new(arena), function);

	std::vector<core::statement> statements = statements_of(function);
	core::region model = region_in(function, {});

	model.file = main_input_filename;
	for (core::statement &statement : statements)
		note_helpers(function, statement);
	if (!cfun->has_nonlocal_label)
		core::appraise_function(&search, &model, decl,
					{ statements.data(), int(statements.size()), 0 });
	pop_cfun();
	core::arena_free(arena);
}

core::advice_list search_file()
{
	core::search search = { lasting_arena, {} };
	std::map<unsigned, tree> in_source_order;
	cgraph_node *node;

	plugin_options.dump_folder = nullptr;
	FOR_EACH_FUNCTION(node)
	{
		node->definition |= flag_syntax_only && DECL_SAVED_TREE(node->decl);
	}
	FOR_EACH_DEFINED_FUNCTION(node)
	{
		if (is_own_function(node->decl) && !is_nested(node->decl))
			in_source_order[node->order] = node->decl;
	}
	for (auto &entry : in_source_order)
		search_function(search, entry.second);
	return core::choose_pragmas(&search, wants_reasons());
}

/* OUT gets the findings; or, if the search fails, the compiler's last words. */
[[noreturn]] void search_in_copy(FILE *out)
{
	dup2(fileno(out), STDERR_FILENO);

	core::advice_list advice = search_file();

	/* The compiler itself will give the warnings of gimplifying. */
	rewind(out);
	if (ftruncate(fileno(out), 0))
		_exit(1);
	each (item, advice) {
		/* Locations with ranges may be the copy's own. */
		item->where = get_pure_location(location_t(item->where));
		fwrite(item, sizeof *item, 1, out);
		fwrite(item->text, strlen(item->text) + 1, 1, out);
	}
	_exit(fflush(out) != 0);
}

std::string read_text(FILE *in)
{
	std::string text;

	for (int c; (c = getc(in)) > 0;)
		text += char(c);
	return text;
}

/* AT is in the same function as WHERE. Long lines and headers divide a file among several maps. */
location_t location_of(core::position at, location_t where)
{
	const line_map_ordinary *map = linemap_check_ordinary(linemap_lookup(line_table, where)),
				*last = LINEMAPS_LAST_ORDINARY_MAP(line_table);
	const char *file = map->to_file;

	while (map->reason == LC_RENAME && int(map->to_line) > at.line &&
	       !strcmp(map[-1].to_file, file))
		map--;
	while (map < last && map[1].reason == LC_RENAME && int(map[1].to_line) <= at.line &&
	       !strcmp(map[1].to_file, file))
		map++;
	return int(map->to_line) > at.line
		       ? UNKNOWN_LOCATION
		       : linemap_position_for_line_and_column(line_table, map, at.line, at.column);
}

void tell(const core::advice &advice)
{
	location_t where = advice.where;
	expanded_location start = expand_location(where);
	core::position at = { start.file, start.line, start.column };
	core::arena *arena = core::arena_new();
	rich_location place(line_table, where);
	core::line_list lines = core::read_lines(arena, at.file);
	const char *pragma = advice.proposes ? core::find_insertion(lines, &at) : nullptr;
	core::position braces[2];
	bool needs_braces =
		pragma && !lang_GNU_CXX() && core::find_braces(arena, lines, at, braces);

	if (needs_braces)
		place.add_fixit_insert_before(location_of(braces[0], where), " {");
	if (pragma)
		place.add_fixit_insert_before(location_of(at, where), pragma);
	if (needs_braces)
		place.add_fixit_insert_before(location_of(braces[1], where), " }");
	inform(&place, "stencil: %s", advice.text);
	if (core::report *report = wanted_report())
		core::report_suggestion(report, where, advice.text);
	core::arena_free(arena);
}
} // namespace

/* Under -fsyntax-only, C++ tells the call graph of no function. */
void keep_for_search(void *function, void *)
{
	if (plugin_options.suggest && flag_syntax_only)
		cgraph_node::get_create(static_cast<tree>(function));
}

void suggest_regions()
{
	FILE *findings = tmpfile();
	tree being_compiled = current_function_decl;
	int status = 0;
	bool has_proposed = false;

	fflush(nullptr);

	pid_t copy = findings ? fork() : -1;

	if (!copy)
		search_in_copy(findings);
	if (copy < 0 || waitpid(copy, &status, 0) < 0)
		fatal_error(UNKNOWN_LOCATION, "cannot start the search for stencil loops: %m");
	rewind(findings);
	for (core::advice advice; !status && fread(&advice, sizeof advice, 1, findings);) {
		std::string text = read_text(findings);

		advice.text = text.c_str();
		has_proposed |= advice.proposes;
		current_function_decl = static_cast<tree>(advice.function);
		tell(advice);
	}
	current_function_decl = NULL_TREE;
	if (status)
		warning_at(UNKNOWN_LOCATION, 0, "the search of %qs for stencil loops failed: %s",
			   main_input_filename, read_text(findings).c_str());
	else if (!has_proposed)
		inform(UNKNOWN_LOCATION, "stencil: no %sloop in %qs would gain from the pragma",
		       unit_has_regions() ? "other " : "", main_input_filename);
	current_function_decl = being_compiled;
	fclose(findings);
}
