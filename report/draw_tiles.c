/* Sketches of a group's tiles and halos. Shifts and widths are in proportion; sizes are not. */
#include "page.h"

#include <stdlib.h>

enum {
	/* The tiles along one axis, in pixels: a row for each nest of each step. */
	TILE = 63,
	ROW = 4 * TILE,
	/* After which the colours repeat. */
	PERIOD = 3 * TILE,
	WIDEST_SHIFT = 7,
	MOST_ROWS = 12,
	MARGIN = 18,
	/* The halo's picture. */
	HALO_SIDE = 100,
	WIDEST_LAYER = 10,
	MOST_LAYERS = 36,
};

static const char *axis_name(const struct page *page, const struct tile_group *group, int d)
{
	return group->axes[d] ? html(page, group->axes[d])
			      : arena_printf(page->arena, "axis %d", d);
}

/* LAG is in pixels. */
static void draw_row(const struct page *page, int64_t lag, double y, double height)
{
	for (int64_t x = 0, end = 0; x < ROW; x = end) {
		int64_t place = (x + lag) % PERIOD + PERIOD;

		end = x + TILE - place % TILE;
		end = end < ROW ? end : ROW;
		fprintf(page->out,
			"<rect class=\"tile%ld\" x=\"%ld\" y=\"%.1f\" width=\"%ld\" height=\"%.1f\"/>",
			(long)(place % PERIOD / TILE), (long)(MARGIN + x), y, (long)(end - x - 1),
			height - 1);
	}
}

static void describe_tiles(const struct page *page, const struct tile_group *group, int axis)
{
	const char *cut = NULL;
	bool is_chosen = false;

	for (int d = 0; d < group->rank; d++) {
		if (!(group->cut_axes >> d & 1))
			continue;
		cut = arena_printf(
			page->arena, "%s%s<code>%s</code>%s", cut ? cut : "", cut ? ", " : "",
			axis_name(page, group, d),
			group->tile[d] ? arena_printf(page->arena, " by %ld", (long)group->tile[d])
				       : "");
		is_chosen |= !group->tile[d];
	}
	fprintf(page->out, "\n<figcaption>From %s, cut along %s%s. ",
		link_to(page, group->nests.at->at), cut,
		is_chosen ? " in sizes chosen at run time" : "");
	if (group->is_time_tiled)
		fprintf(page->out, "A colour is a tile, which moves %ld cell%s a step.",
			(long)group->skew[axis], plural_of(group->skew[axis]));
	else
		fputs("A colour is a tile.", page->out);
	fputs("</figcaption>", page->out);
}

void draw_tiles(const struct page *page, const struct tile_group *group)
{
	if (!group->cut_axes || group->deepest->axis_count < group->rank - 1)
		return;

	int axis = __builtin_ctz(group->cut_axes), nests = 0;
	int64_t *shifts = make_many(page->arena, int64_t, group->nests.count);
	int64_t widest = group->skew[axis] ? llabs(group->skew[axis]) : 1;

	each (nest, group->nests)
		if (!nests || nest->merge < 0 || nest->merge != nest[-1].merge)
			shifts[nests++] = nest->shift[axis];
	for (int n = 0; n < nests; n++)
		widest = llabs(shifts[n]) > widest ? llabs(shifts[n]) : widest;

	int steps = !group->is_time_tiled   ? 1
		    : nests < 2		    ? 8
		    : nests < MOST_ROWS / 2 ? MOST_ROWS / nests
					    : 2;

	if (steps > group->steps)
		steps = (int)group->steps;

	double height = 100.0 / (steps * nests);

	fprintf(page->out,
		"<figure class=\"wide\"><h4>%s</h4><svg class=\"tiles\" width=\"%d\" height=\"%d\">",
		group->is_time_tiled ? "Time tiles" : "Tiles", MARGIN + ROW, SIDE);
	for (int row = 0; row < steps * nests; row++)
		draw_row(page,
			 (row / nests * group->skew[axis] + shifts[row % nests]) * WIDEST_SHIFT /
				 widest,
			 16 + row * height, height);
	fprintf(page->out, "<text x=\"%d\" y=\"%d\">%s &rarr;</text>", MARGIN + ROW / 2, SIDE - 3,
		axis_name(page, group, axis));
	if (steps * nests > 1)
		fprintf(page->out,
			"<text transform=\"translate(4 %d) rotate(90)\">%s &rarr;</text>", MIDDLE,
			steps == 1 ? "nests" : "steps");
	fputs("</svg>", page->out);
	describe_tiles(page, group, axis);
	fputs("</figure>\n", page->out);
}

static struct halo widest_halo(const struct tile_group *group)
{
	struct halo widest = { 0 };

	each (halo, group->halos)
		for (int a = 0; a < MAX_RANK; a++) {
			widest.below[a] =
				halo->below[a] > widest.below[a] ? halo->below[a] : widest.below[a];
			widest.above[a] =
				halo->above[a] > widest.above[a] ? halo->above[a] : widest.above[a];
		}
	return widest;
}

/* The innermost axis that has a halo, other than TAKEN; or else the innermost. -1 if there is none.
 */
static int axis_to_show(const struct halo *halo, int count, int taken)
{
	for (int a = count - 1; a >= 0; a--)
		if (a != taken && halo->below[a] + halo->above[a])
			return a;
	return taken == count - 1 ? count - 2 : count - 1;
}

static void draw_layers(const struct page *page, const struct halo *halo, int across, int down)
{
	/* Left, right, top and bottom. */
	const int64_t widths[] = { halo->below[across], halo->above[across],
				   down < 0 ? 0 : halo->below[down],
				   down < 0 ? 0 : halo->above[down] };
	int64_t widest = 1;

	for (int i = 0; i < COUNT(widths); i++)
		widest = widths[i] > widest ? widths[i] : widest;

	double layer = widest > 2 ? 2.4 * WIDEST_LAYER / (double)widest : WIDEST_LAYER;
	double width = HALO_SIDE - 2 * layer * (double)widest, height = down < 0 ? 24 : width;

	for (int64_t k = widest; k >= 0; k -= k > MOST_LAYERS ? k - MOST_LAYERS : 1) {
		double out[COUNT(widths)];

		for (int i = 0; i < COUNT(widths); i++)
			out[i] = layer * (double)(widths[i] < k ? widths[i] : k);
		fprintf(page->out,
			"<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
			k ? "layer" : "own", (SIDE - width) / 2 - out[0],
			(SIDE - height) / 2 - out[2], width + out[0] + out[1],
			height + out[2] + out[3]);
	}
}

static void describe_halo(const struct page *page, const struct nest_summary *nest,
			  const struct halo *halo)
{
	const char *separator = ":";

	fprintf(page->out, "<br><code>%s</code>", html(page, halo->array));
	for (int a = 0; a < nest->axis_count; a++) {
		long below = (long)halo->below[a], above = (long)halo->above[a];

		if (!below && !above)
			continue;
		fprintf(page->out, "%s %s", separator, html(page, nest->axes[a]));
		if (below)
			fprintf(page->out, "&nbsp;%s%ld", below == above ? "&plusmn;" : "&minus;",
				below);
		if (above && above != below)
			fprintf(page->out, "&nbsp;+%ld", above);
		separator = ",";
	}
}

void draw_halo(const struct page *page, const struct region_summary *region,
	       const struct tile_group *group)
{
	if (!group->halos.count)
		return;

	const struct nest_summary *nest = group->deepest;
	struct halo widest = widest_halo(group);
	int first = axis_to_show(&widest, nest->axis_count, -1),
	    second = axis_to_show(&widest, nest->axis_count, first);
	int across = first > second ? first : second, down = first + second - across;
	const char *owner = region->ranks ? "rank" : "tile";

	fprintf(page->out, "<figure class=\"halo\"><h4>Halo</h4><svg width=\"%d\" height=\"%d\">",
		SIDE, SIDE);
	draw_layers(page, &widest, across, down);
	label_axes(page, nest->axes[across], down < 0 ? NULL : nest->axes[down]);
	fprintf(page->out,
		"<text class=\"inside\" x=\"%d\" y=\"%d\">%s</text></svg>\n<figcaption>A step needs, from other %ss:",
		MIDDLE, MIDDLE + 4, owner, owner);
	each (halo, group->halos)
		describe_halo(page, nest, halo);
	fputs("</figcaption></figure>\n", page->out);
}
