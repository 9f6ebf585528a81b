/* What the parts of report=FILE.html share. Classes are those of report.html.in. */
#ifndef STENCIL_PAGE_H
#define STENCIL_PAGE_H

#include "format.h"

/* The height of each picture, in pixels. */
enum { SIDE = 132, MIDDLE = SIDE / 2 };

struct page {
	FILE *out;
	struct arena *arena;
	const struct report *report;
	/* Tells this part's anchors from those of the others. */
	const char *key;
};

/* page.c */
/* Every name and message passes through this. */
const char *html(const struct page *page, const char *text);
const char *anchor_at(const struct page *page, struct position at);
const char *link_to(const struct page *page, struct position at);
const char *plural_of(int64_t count);
/* Labels the axes of a square picture. DOWN may be NULL. */
void label_axes(const struct page *page, const char *across, const char *down);

/* page_verdict.c */
void print_verdict(const struct page *page, const struct region_summary *region);

/* page_source.c */
void print_sources(const struct page *page);
void print_remark(const struct page *page, const struct remark *remark);

/* draw_footprints.c */
void draw_footprints(const struct page *page, const struct region_summary *region);

/* draw_tiles.c: nothing if GROUP has none. */
void draw_tiles(const struct page *page, const struct tile_group *group);
void draw_halo(const struct page *page, const struct region_summary *region,
	       const struct tile_group *group);

#endif
