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
} // namespace

core::report *wanted_report()
{
	report.arena = lasting_arena;
	report.position_of = position_of;
	return plugin_options.json_report || plugin_options.html_report ? &report : nullptr;
}

void report_unmarked(const pragma &refused, core::log &log)
{
	core::report *wanted = wanted_report();
	exported function = {};

	if (!wanted || !cfun)
		return;

	core::region region = region_in(function, refused.clauses);

	region.where = refused.where;
	region.log = &log;
	core::report_region(wanted, &region, current_function_name(), false);
}

void finish_report()
{
	core::log log = { lasting_arena, {} };
	bool is_unread = (seen_error() && !report.regions.count) ||
			 (flag_syntax_only && (!plugin_options.suggest || unit_has_regions()));

	/* What an earlier compilation said then stands. */
	if (!wanted_report() || flag_preprocess_only || is_unread)
		return;
	report.source = main_input_filename;
	report.output = aux_base_name ? aux_base_name : "";
	report.charset = cpp_get_options(parse_in)->input_charset;
	core::write_reports(&report, &plugin_options, &log);
	print_remarks(log);
}
