/* Plans as plain data, which outlives them. The formats only spell it. */
#ifndef STENCIL_SUMMARY_H
#define STENCIL_SUMMARY_H

#include "forecast.h"
#include "report.h"

/* The steps in a time tile that the estimate of traffic assumes, where no clause gives them. */
enum { ASSUMED_STEPS = 8 };

struct located_remark {
	struct position at;
	struct remark remark;
};

/* From a nest's point, along each of its axes. */
struct offset {
	int64_t along[MAX_RANK];
};

struct array_use {
	const char *name;
	/* Its number within a step, and across steps. */
	int id, group;
	int64_t element_bytes;
	bool read, written;
	/* It has an element for each point of the nest. */
	bool spans_nest;
	/* False if the merged nest keeps it in registers or scratch memory. */
	bool in_memory;
	/* The least regular of its loads. Those that are irregular are not listed. */
	enum pattern pattern;
	LIST(struct offset) loads;
};

struct nest_summary {
	struct position at;
	/* The counters that move its main access, in the order of the subscripts. */
	const char *axes[MAX_RANK];
	int axis_count;
	/* Bit A: tiles divide axis A. */
	unsigned cut_axes;
	LIST(struct array_use) arrays;
	/* On the axes of its group. */
	int64_t shift[MAX_RANK];
	/* The number of its merged nest, or -1. */
	int merge;
};

/* The cells around a tile that one step needs of an array. */
struct halo {
	const char *array;
	int id;
	/* Otherwise each tile computes these cells for itself. */
	bool in_memory;
	int64_t below[MAX_RANK], above[MAX_RANK];
};

/* Nests that share tiles. */
struct tile_group {
	LIST(struct nest_summary) nests;
	/* The first of the nests with most axes, to which the halos refer. */
	const struct nest_summary *deepest;
	int rank;
	unsigned cut_axes;
	const char *axes[MAX_RANK];
	/* The steps in a time tile, or 1. */
	int64_t steps;
	bool is_time_tiled;
	int64_t skew[MAX_RANK], tile[MAX_RANK];
	LIST(struct halo) halos;
};

struct region_summary {
	struct position at;
	const char *function, *target;
	/* "distribute", "halo" or NULL. */
	const char *ranks;
	bool is_accepted;
	LIST(struct tile_group) groups;
	LIST(struct located_remark) remarks;
	/* Estimated bytes to and from memory, for each point and step. */
	double traffic_before, traffic_after;
};

/* footprints.c */
struct nest_summary summarise_nest(const struct report *report, struct array_numbers *numbers,
				   const struct sweep *sweep);
void find_halos(struct arena *arena, struct tile_group *group);
/* traffic.c */
void estimate_traffic(struct region_summary *region);

#endif
