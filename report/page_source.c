/* The source files, with each remark beside its line. Long stretches with none are folded. */
#include "page.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_BEFORE = 3, LINES_AFTER = 14, SHORTEST_FOLD = 4 };

/* A place that the page links to. REMARK may be NULL. */
struct mark {
	struct position at;
	const struct remark *remark;
	int order;
};

typedef LIST(struct mark) mark_list;

static void add_mark(const struct page *page, mark_list *marks, struct position at,
		     const struct remark *remark)
{
	int order = marks->count;

	push(page->arena, *marks, (struct mark){ at, remark, order });
}

static int compare_marks(const void *first, const void *second)
{
	const struct mark *a = first, *b = second;
	int files = strcmp(a->at.file, b->at.file);

	return files			  ? files
	       : a->at.line != b->at.line ? a->at.line - b->at.line
					  : a->order - b->order;
}

static mark_list find_marks(const struct page *page)
{
	mark_list marks = { 0 };

	each (region, page->report->regions) {
		if (!is_shown(region))
			continue;
		add_mark(page, &marks, region->at, NULL);
		if (region->verdict.obstacle.cause)
			add_mark(page, &marks,
				 page->report->position_of(region->verdict.obstacle.where), NULL);
		each (line, region->verdict.lines)
			add_mark(page, &marks, line->at, &line->remark);
		each (note, region->remarks)
			add_mark(page, &marks, note->at, &note->remark);
	}
	each (note, page->report->suggestions)
		add_mark(page, &marks, note->at, &note->remark);
	if (marks.count)
		qsort(marks.at, (size_t)marks.count, sizeof *marks.at, compare_marks);
	return marks;
}

void print_remark(const struct page *page, const struct remark *remark)
{
	const char *kind =
		remark->severity != REMARK_DECISION || remark->fix ? "refusal" : "decision";
	size_t length =
		strlen(remark->text) - (remark->fix ? strlen("; ") + strlen(remark->fix) : 0);

	fprintf(page->out, "<p class=\"%s\">%s", kind,
		html(page, arena_printf(page->arena, "%.*s", (int)length, remark->text)));
	if (remark->fix)
		fprintf(page->out, "<br><b>Fix:</b> %s", html(page, remark->fix));
	fputs("</p>\n", page->out);
}

/* The copies of a helper often get the same remarks. */
static bool is_repeated(mark_list marks, const struct mark *mark)
{
	for (const struct mark *earlier = marks.at; earlier < mark; earlier++)
		if (earlier->remark && !strcmp(earlier->remark->text, mark->remark->text))
			return true;
	return false;
}

static bool is_detail(const struct remark *remark)
{
	return remark->severity == REMARK_DECISION && !remark->is_brief && !remark->is_urgent;
}

static void print_remarks_of_line(const struct page *page, mark_list marks)
{
	bool has_details = false;

	each (mark, marks)
		if (mark->remark && !is_detail(mark->remark) && !is_repeated(marks, mark))
			print_remark(page, mark->remark);
	each (mark, marks)
		if (mark->remark && is_detail(mark->remark) && !is_repeated(marks, mark)) {
			if (!has_details)
				fputs("<details><summary>details</summary>\n", page->out);
			has_details = true;
			print_remark(page, mark->remark);
		}
	fputs(has_details ? "</details>" : "", page->out);
}

/* From FIRST to before END. Those that the file lacks, as when it cannot be read, are blank. */
static void print_lines(const struct page *page, line_list lines, int first, int end)
{
	fputs("<pre>", page->out);
	for (int line = first; line < end; line++)
		fprintf(page->out, "<span data-line=\"%d\">%s</span>\n", line,
			line > 0 && line <= lines.count
				? escape_for_html(page->arena, lines.at[line - 1],
						  page->report->charset)
				: "");
	fputs("</pre>", page->out);
}

static void print_unmarked(const struct page *page, line_list lines, int first, int end, int lead)
{
	end = end <= lines.count ? end : lines.count + 1;
	if (end - lead - first >= SHORTEST_FOLD) {
		fprintf(page->out, "<details class=\"fold\"><summary>lines %d to %d</summary>",
			first, end - lead - 1);
		print_lines(page, lines, first, end - lead);
		fputs("</details>\n", page->out);
		first = end - lead;
	}
	if (first < end)
		print_lines(page, lines, first, end);
}

/* MARKS are all in one file. */
static void print_source(const struct page *page, mark_list marks)
{
	line_list lines = read_lines(page->arena, marks.at->at.file);
	const struct mark *end = marks.at + marks.count;
	int printed = 1;

	fprintf(page->out, "<section class=\"card source\"><h4>%s%s</h4>\n",
		html(page, marks.at->at.file), lines.count ? "" : " (cannot be read)");
	for (struct mark *mark = marks.at, *next = mark; mark < end; mark = next) {
		int line = mark->at.line;

		while (next < end && next->at.line == line)
			next++;

		int limit = next < end && next->at.line <= lines.count ? next->at.line
								       : lines.count + 1;

		print_unmarked(page, lines, printed, line, LINES_BEFORE);
		printed = limit <= line ? line + 1
			  : limit - line < LINES_AFTER + SHORTEST_FOLD + LINES_BEFORE
				  ? limit
				  : line + LINES_AFTER;
		fprintf(page->out, "<div class=\"marked\" id=\"%s\">", anchor_at(page, mark->at));
		print_lines(page, lines, line, printed);
		fputs("<div>\n", page->out);
		print_remarks_of_line(page, (mark_list){ mark, (int)(next - mark), 0 });
		fputs("</div></div>\n", page->out);
	}
	print_unmarked(page, lines, printed, lines.count + 1, 0);
	fputs("</section>\n", page->out);
}

void print_sources(const struct page *page)
{
	mark_list marks = find_marks(page);

	for (int first = 0, end = 0; first < marks.count; first = end) {
		while (end < marks.count && !strcmp(marks.at[end].at.file, marks.at[first].at.file))
			end++;
		print_source(page, (mark_list){ marks.at + first, end - first, 0 });
	}
}
