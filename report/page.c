/* report=FILE.html: a card for each region, and then the source. */
#include "page.h"

#include <string.h>

const char *html(const struct page *page, const char *text)
{
	return escape_for_html(page->arena, text, "UTF-8");
}

const char *plural_of(int64_t count)
{
	return count == 1 ? "" : "s";
}

const char *anchor_at(const struct page *page, struct position at)
{
	const char *file = "";

	for (const char *c = at.file; *c && strcmp(at.file, page->report->source) != 0; c++)
		file = arena_printf(page->arena, "%s%02x", file, (unsigned char)*c);
	return arena_printf(page->arena, "%s-%s-%d", page->key, file, at.line);
}

const char *link_to(const struct page *page, struct position at)
{
	const char *file = strrchr(at.file, '/') ? strrchr(at.file, '/') + 1 : at.file;
	bool is_elsewhere = strcmp(at.file, page->report->source) != 0;

	return arena_printf(page->arena, "<a href=\"#%s\">%s%s%d</a>", anchor_at(page, at),
			    is_elsewhere ? html(page, file) : "line", is_elsewhere ? ":" : "&nbsp;",
			    at.line);
}

void label_axes(const struct page *page, const char *across, const char *down)
{
	fprintf(page->out, "<text x=\"%d\" y=\"%d\">%s &rarr;</text>", MIDDLE,
		down ? SIDE - 4 : MIDDLE + 28, html(page, across));
	if (down)
		fprintf(page->out,
			"<text x=\"7\" y=\"%d\">%s</text><text x=\"7\" y=\"%d\">&darr;</text>",
			MIDDLE - 3, html(page, down), MIDDLE + 11);
}

static void print_bar(const struct page *page, const char *kind, const char *label, double bytes,
		      double most)
{
	fprintf(page->out,
		"<span>%s</span><span><i class=\"%s\" style=\"width:%.1f%%\"></i></span><b>%.4g bytes</b>\n",
		label, kind, 100 * bytes / most, bytes);
}

static void print_traffic(const struct page *page, const struct region_summary *region)
{
	int64_t steps = 1;

	if (region->traffic_before <= 0)
		return;
	each (group, region->groups)
		steps = group->steps > steps ? group->steps : steps;
	fputs("<div><h4>Memory traffic <em>estimate</em></h4>\n<div class=\"bars\">\n", page->out);
	print_bar(page, "before", "as written", region->traffic_before, region->traffic_before);
	print_bar(page, "after", "with the plugin", region->traffic_after, region->traffic_before);
	fputs("</div>\n<p class=\"aside\">For each point and step, on a CPU, with grids far larger than its caches",
	      page->out);
	if (steps > 1)
		fprintf(page->out, " and %ld steps in a time tile", (long)steps);
	fputs(". Nothing was measured.</p></div>\n", page->out);
}

/* The time levels of one array share its name. */
static bool is_listed(const struct nest_summary *nest, const struct array_use *array, bool written)
{
	each (use, nest->arrays)
		if ((written ? use->written : use->read) && !strcmp(use->name, array->name))
			return use == array;
	return false;
}

static void print_arrays(const struct page *page, const struct nest_summary *nest, bool written)
{
	each (array, nest->arrays)
		if (is_listed(nest, array, written))
			fprintf(page->out, " <code%s>%s</code>",
				array->in_memory ? "" : " class=\"saved\"",
				html(page, array->name));
}

static void draw_group(const struct page *page, const struct tile_group *group)
{
	const struct nest_summary *last = &group->nests.at[group->nests.count - 1];

	fprintf(page->out, "<div class=\"group\"><small>%s</small>\n",
		group->is_time_tiled	 ? "in time tiles"
		: group->nests.count > 1 ? "in shared tiles"
					 : "alone");
	each (nest, group->nests) {
		if (nest->merge >= 0 && (nest == group->nests.at || nest[-1].merge != nest->merge))
			fputs("<div class=\"merge\"><small>fused into one nest</small>\n",
			      page->out);
		fprintf(page->out, "<div class=\"nest\">%s<br>", link_to(page, nest->at));
		print_arrays(page, nest, false);
		fputs(" &rarr;", page->out);
		print_arrays(page, nest, true);
		fputs("</div>\n", page->out);
		if (nest->merge >= 0 && (nest == last || nest[1].merge != nest->merge))
			fputs("</div>\n", page->out);
	}
	fputs("</div>\n", page->out);
}

static void draw_nests(const struct page *page, const struct region_summary *region)
{
	bool saves = false;

	fputs("<div><h4>Nests</h4>\n<div class=\"groups\">\n", page->out);
	each (group, region->groups) {
		draw_group(page, group);
		each (nest, group->nests)
			each (array, nest->arrays)
				saves |= !array->in_memory;
	}
	fprintf(page->out, "</div>\n%s</div>\n",
		saves ? "<p class=\"aside\">An <code class=\"saved\">array</code> like this stays in registers or scratch memory.</p>"
		      : "");
}

static void print_heading(const struct page *page, const struct region_summary *region)
{
	fprintf(page->out, "<h3>%s at %s, in <code>%s</code>\n",
		region->is_routine ? "Routine" : "Region", link_to(page, region->at),
		html(page, region->function));
	fputs(region->is_accepted ? "<span class=\"badge good\">accepted</span>\n"
				  : "<span class=\"badge bad\">left as written</span>\n",
	      page->out);
	fprintf(page->out, "<span class=\"badge\">target(%s)</span>\n", region->target);
	if (region->ranks)
		fprintf(page->out, "<span class=\"badge\">%s</span>\n", region->ranks);
	fputs("</h3>\n", page->out);
}

/* They are folded where they would bury the next region's verdict. */
static void print_pictures(const struct page *page, const struct region_summary *region)
{
	enum { FEW_NESTS = 8 };
	int nests = 0;

	each (group, region->groups)
		nests += group->nests.count;
	if (!nests)
		return;
	fprintf(page->out,
		"<details class=\"pictures\"%s><summary>Tiles and footprints</summary>\n<div class=\"overview\">\n",
		nests <= FEW_NESTS && !region->is_routine && !region->calls.count ? " open" : "");
	draw_nests(page, region);
	print_traffic(page, region);
	fputs("</div>\n<div class=\"figures\">\n", page->out);
	draw_footprints(page, region);
	each (group, region->groups) {
		draw_halo(page, region, group);
		draw_tiles(page, group);
	}
	fputs("</div></details>\n", page->out);
}

static void print_region(const struct page *page, const struct region_summary *region)
{
	fputs("<section class=\"card\">\n", page->out);
	print_heading(page, region);
	print_verdict(page, region);
	each (note, region->remarks)
		if (note->remark.severity != REMARK_DECISION) {
			fprintf(page->out, "<div class=\"problem\">%s", link_to(page, note->at));
			print_remark(page, &note->remark);
			fputs("</div>\n", page->out);
		}
	print_pictures(page, region);
	fputs("</section>\n", page->out);
}

static void print_count(const struct page *page, int count, const char *noun)
{
	if (count)
		fprintf(page->out, "%d %s%s, ", count, noun, plural_of(count));
}

static void print_part(FILE *out, const struct report *report, const char *key)
{
	const struct page *page = &(struct page){ out, report->arena, report, key };
	int regions = 0, routines = 0;

	each (region, report->regions)
		*(region->is_routine ? &routines : &regions) += is_shown(region);
	/* A file with only routines is folded, and so sorts after the others. */
	fprintf(out, "\n<article><details%s><summary><h2>%s</h2> <small data-key=\"%s\">",
		regions || report->suggestions.count ? " open" : "", html(page, report->source),
		key);
	print_count(page, regions, "region");
	print_count(page, routines, "routine");
	print_count(page, report->suggestions.count, "suggestion");
	fprintf(out, "compiled as %s</small></summary>\n", html(page, report->output));
	each (region, report->regions)
		if (is_shown(region))
			print_region(page, region);
	print_sources(page);
	fputs("</details>\n</article>", out);
}

const struct format html_format = { .skeleton = html_skeleton,
				    .signature = "<!DOCTYPE html>\n<!-- gcc-stencil-report -->\n",
				    .same_version =
					    "<!DOCTYPE html>\n<!-- gcc-stencil-report -->\n",
				    .part_begins = "\n<article>",
				    .part_ends = "\n</article>",
				    .between_parts = "",
				    .print_part = print_part };
