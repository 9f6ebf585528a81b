/* Gives the core's report the compiler's names and places. */
#include "plugin.h"

extern cpp_reader *parse_in __attribute__((weak));

namespace {
core::position position_of(core::source_loc where)
{
	expanded_location place = expand_location(location_t(where));

	return { place.file ? place.file : main_input_filename, place.line, place.column };
}

core::report report;
bool is_judged;

core::report *whole_report()
{
	report.arena = lasting_arena;
	report.position_of = position_of;
	return &report;
}

void judge_once()
{
	if (!is_judged)
		core::judge_regions(whole_report());
	is_judged = true;
}
} // namespace

core::report *wanted_report()
{
	return plugin_options.json_report || plugin_options.html_report ? whole_report() : nullptr;
}

void report_function(tree function, const core::region &region, bool is_accepted)
{
	core::report_region(
		whole_report(), &region,
		{ function, fndecl_name(function), IDENTIFIER_POINTER(DECL_NAME(function)) },
		is_accepted);
}

void report_unmarked(const pragma &refused, core::log &log)
{
	exported function = {};

	if (!wanted_report() || !cfun)
		return;

	core::region region = region_in(function, refused.clauses);

	region.where = refused.where;
	region.log = &log;
	/* With no handle, since the function may be freed before the verdicts are printed. */
	core::report_region(whole_report(), &region, { nullptr, current_function_name(), "" },
			    false);
}

void print_verdicts()
{
	tree being_compiled = current_function_decl;

	judge_once();
	for (int i = 0; i < report.regions.count; i++) {
		core::log log = { lasting_arena, {} };

		current_function_decl = static_cast<tree>(
			core::tell_verdict(&report, i, plugin_options.report, &log));
		each (note, log.remarks) {
			/* A loop in a macro would otherwise add a note for each expansion. */
			location_t where = linemap_resolve_location(
				line_table, note->where, LRK_MACRO_EXPANSION_POINT, nullptr);

			if (plugin_options.report || note->is_urgent)
				inform(where, "stencil: %s", note->text);
			if (dump_enabled_p() && !note->is_urgent)
				dump_printf_loc(MSG_OPTIMIZED_LOCATIONS,
						dump_user_location_t::from_location_t(where),
						"stencil: %s\n", note->text);
		}
	}
	current_function_decl = being_compiled;
}

void finish_report()
{
	core::log log = { lasting_arena, {} };
	bool is_unread = (seen_error() && !report.regions.count) ||
			 (flag_syntax_only && (!plugin_options.suggest || unit_has_regions()));

	/* What an earlier compilation said then stands. */
	if (!wanted_report() || flag_preprocess_only || is_unread)
		return;
	judge_once();
	report.source = main_input_filename;
	report.output = aux_base_name ? aux_base_name : "";
	report.charset = cpp_get_options(parse_in)->input_charset;
	core::write_reports(&report, &plugin_options, &log);
	print_remarks(log);
}
