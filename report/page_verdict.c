/* The top of a region's card: the verdict, what to do next, and a row for each loop. */
#include "page.h"

#include <stdlib.h>

static void print_cell(const struct page *page, bool is_good, const char *text)
{
	fprintf(page->out, "<span class=\"%s\">%s</span>", is_good ? "yes" : "no", text);
}

static void print_row(const struct page *page, const struct loop_summary *loop, double heaviest)
{
	fprintf(page->out, "<span>%s</span><span><i style=\"width:%.0f%%\"></i></span>",
		link_to(page, page->report->position_of(loop->where)),
		100 * loop->weight / heaviest);
	if (!loop->is_accepted) {
		fprintf(page->out, "<span class=\"no whole\">left as written: %s</span>\n",
			html(page, loop->to_threads.cause));
		return;
	}
	print_cell(page, !loop->to_threads.cause, loop->to_threads.cause ? "one" : "all");
	print_cell(page, loop->lanes,
		   loop->lanes ? arena_printf(page->arena, "%d lanes", loop->lanes) : "scalar");
	print_cell(page, has_time_tiles(loop), has_time_tiles(loop) ? "yes" : "no");
	fprintf(page->out, "<span>%s</span>\n", html(page, loop->loops));
}

static int by_weight(const void *first, const void *second)
{
	const struct loop_summary *a = first, *b = second;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->where > b->where) - (a->where < b->where);
}

static void print_loops(const struct page *page, loop_list loops)
{
	if (!loops.count)
		return;
	qsort(loops.at, (size_t)loops.count, sizeof *loops.at, by_weight);
	fputs("<div class=\"loops\"><b>Loop</b><b>Weight, guessed</b><b>Threads</b><b>Vectors</b><b>Time tiles</b><b>Order</b>\n",
	      page->out);
	each (loop, loops)
		print_row(page, loop, loops.at->weight > 0 ? loops.at->weight : 1);
	fputs("</div>\n", page->out);
}

void print_verdict(const struct page *page, const struct region_summary *region)
{
	const struct verdict *verdict = &region->verdict;
	const struct obstacle *obstacle = &verdict->obstacle;

	if (verdict->summary)
		fprintf(page->out, "<p class=\"verdict\">%s.</p>\n", html(page, verdict->summary));
	if (obstacle->cause)
		fprintf(page->out,
			"<p class=\"next\"><b>Main obstacle,</b> at %s: %s.<br><b>Next:</b> %s.</p>\n",
			link_to(page, page->report->position_of(obstacle->where)),
			html(page, obstacle->cause),
			html(page,
			     obstacle->fix
				     ? obstacle->fix
				     : "no small edit is known; run with STENCIL_REPORT=2 to see what it costs"));
	else if (verdict->summary && region->is_accepted)
		fprintf(page->out, "<p class=\"next clear\"><b>Next:</b> %s.</p>\n",
			html(page, no_obstacle));
	print_loops(page, verdict->loops);
}
