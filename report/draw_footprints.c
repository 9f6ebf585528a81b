/* What a nest reads of each array around its points: cells on a plane, or dots in space. */
#include "page.h"

#include <stdlib.h>
#include <string.h>

enum { FARTHEST_DRAWN = 12 };

/* The nest's axes that a picture shows: those with an offset, and the innermost. */
struct view {
	int axis[MAX_RANK], count;
	int64_t radius;
};

static struct view view_of(const struct nest_summary *nest, const struct array_use *array)
{
	struct view view = { 0 };
	unsigned shown = 0;

	each (load, array->loads)
		for (int a = 0; a < nest->axis_count; a++) {
			shown |= load->along[a] ? 1U << a : 0;
			view.radius = llabs(load->along[a]) > view.radius ? llabs(load->along[a])
									  : view.radius;
		}
	for (int a = MAX_RANK - 1; a >= 0; a--)
		if (a < nest->axis_count && __builtin_popcount(shown) < 2)
			shown |= 1U << a;
	for (int a = 0; a < nest->axis_count; a++)
		if (shown >> a & 1)
			view.axis[view.count++] = a;
	return view;
}

static void draw_cell(const struct page *page, const char *kind, int64_t x, int64_t y, double size)
{
	fprintf(page->out,
		"<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\"/>",
		kind, MIDDLE + ((double)x - 0.45) * size, MIDDLE + ((double)y - 0.45) * size,
		0.9 * size, 0.9 * size);
}

static void draw_plane(const struct page *page, const struct nest_summary *nest,
		       const struct array_use *array, struct view view)
{
	int across = view.axis[view.count - 1], down = view.axis[0];
	int64_t columns = view.radius < 2 ? 2 : view.radius, rows = view.count > 1 ? columns : 0;
	double size = 100.0 / (double)(2 * columns + 1);

	for (int64_t y = -rows; y <= rows; y++)
		for (int64_t x = -columns; x <= columns; x++)
			draw_cell(page, "unused", x, y, size);
	each (load, array->loads)
		draw_cell(page, "load", load->along[across], rows ? load->along[down] : 0, size);
	draw_cell(page, "point", 0, 0, size);
	label_axes(page, nest->axes[across], rows ? nest->axes[down] : NULL);
}

static void draw_space(const struct page *page, const struct nest_summary *nest,
		       const struct array_use *array, struct view view)
{
	/* Where each axis points. */
	static const double right[] = { 0, 0.58, 1 }, down[] = { -1, -0.4, 0 };
	double extent = 1, size = 2.5 + 5.5 / (double)view.radius,
	       *x = make_many(page->arena, double, array->loads.count),
	       *y = make_many(page->arena, double, array->loads.count);

	for (int i = 0; i < array->loads.count; i++) {
		for (int a = 0; a < 3; a++) {
			x[i] += right[a] * (double)array->loads.at[i].along[view.axis[a]];
			y[i] += down[a] * (double)array->loads.at[i].along[view.axis[a]];
		}
		for (int sign = -1; sign <= 1; sign += 2) {
			extent = sign * x[i] > extent ? sign * x[i] : extent;
			extent = sign * y[i] > extent ? sign * y[i] : extent;
		}
	}
	fprintf(page->out, "<g transform=\"translate(%d %d)\">", MIDDLE, MIDDLE);
	for (int a = 0; a < 3; a++)
		fprintf(page->out,
			"<path class=\"axis\" d=\"M%.1f %.1fL%.1f %.1f\"/><text x=\"%.1f\" y=\"%.1f\">%s</text>",
			-52 * right[a], -52 * down[a], 52 * right[a], 52 * down[a],
			(a == 1 ? 70 : 59) * right[a], (a == 1 ? 70 : 59) * down[a] + 4,
			html(page, nest->axes[view.axis[a]]));
	for (int i = 0; i < array->loads.count; i++)
		fprintf(page->out, "<circle class=\"load\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>",
			42 * x[i] / extent, 42 * y[i] / extent, size);
	fprintf(page->out, "<circle class=\"point\" r=\"%.1f\"/></g>", size);
}

static void draw_footprint(const struct page *page, const struct nest_summary *nest,
			   const struct array_use *array)
{
	static const char *const caveats[] = { [PATTERN_FIXED] = "",
					       [PATTERN_INTERIOR] = ", away from the borders",
					       [PATTERN_IRREGULAR] =
						       ", and others at computed places" };
	struct view view = view_of(nest, array);

	if (!view.radius)
		return;
	fputs("<figure><h4>Footprint</h4>", page->out);
	if (view.count <= 3 && view.radius <= FARTHEST_DRAWN) {
		fprintf(page->out, "<svg class=\"footprint\" width=\"%d\" height=\"%d\">", SIDE,
			SIDE);
		(view.count == 3 ? draw_space : draw_plane)(page, nest, array, view);
		fputs("</svg>", page->out);
	} else {
		fprintf(page->out, "<p>%d axes, up to %ld cells away</p>", view.count,
			(long)view.radius);
	}
	fprintf(page->out,
		"\n<figcaption>%s reads %d cell%s of <code>%s</code>%s</figcaption></figure>\n",
		link_to(page, nest->at), array->loads.count, plural_of(array->loads.count),
		html(page, array->name), caveats[array->pattern]);
}

/* A helper's nest looks the same in each copy. */
static bool is_first_copy(const struct region_summary *region, const struct nest_summary *nest)
{
	each (group, region->groups)
		each (other, group->nests)
			if (other->at.line == nest->at.line &&
			    other->at.column == nest->at.column &&
			    !strcmp(other->at.file, nest->at.file))
				return other == nest;
	return true;
}

void draw_footprints(const struct page *page, const struct region_summary *region)
{
	each (group, region->groups)
		each (nest, group->nests)
			each (array, nest->arrays)
				if (is_first_copy(region, nest))
					draw_footprint(page, nest, array);
}
