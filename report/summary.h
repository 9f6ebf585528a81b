/* Plans as plain data, which outlives them. The formats only spell it. */
#ifndef STENCIL_SUMMARY_H
#define STENCIL_SUMMARY_H

#include "forecast.h"
#include "obstacles.h"
#include "report.h"

/* The steps in a time tile that the estimate of traffic assumes, where no clause gives them. */
enum { ASSUMED_STEPS = 8 };

struct located_remark {
	struct position at;
	struct remark remark;
	/* It is the line of an accepted loop, which only a verdict has. */
	bool is_loop;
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

/* A loop of the source. One that is left as written has its refusal as TO_THREADS. */
struct loop_summary {
	source_loc where;
	/* A guess at its accesses in one entry. */
	double weight;
	bool is_accepted, is_fused;
	/* Some loop of the skeleton holds it. */
	bool is_repeated;
	/* Which of its loops are parallel. */
	const char *loops;
	/* The line of the first nest that it is merged with, or zero. */
	int lanes, fused_with;
	/* Its rows overlap in time, though none is parallel. */
	bool has_wavefront;
	struct obstacle to_threads, to_arithmetic, to_vectors, to_time_tiles;
};

/* A call that may join the region. */
struct call_summary {
	const char *callee;
	double frequency;
	bool is_repeated;
	/* From the other statements of its step; and from itself, if it is no routine. */
	struct obstacle to_time_tiles, unless_routine;
};

typedef LIST(struct loop_summary) loop_list;

struct verdict {
	/* NULL for a routine. */
	const char *summary;
	struct obstacle obstacle;
	/* It gains next to nothing, and no warning says so. */
	bool is_silent_loss;
	/* With those of its routines, each once. The lines are in the order of the source. */
	loop_list loops;
	LIST(struct located_remark) lines;
};

struct region_summary {
	struct position at;
	source_loc where;
	/* Its function, with any scope and without; and the compiler's handle for that. */
	const char *function, *name, *target;
	void *handle;
	bool is_routine, is_asked_for;
	loop_list loops;
	LIST(struct call_summary) calls;
	/* Some region of the file reaches it; and the latest to be judged that does. */
	bool is_called;
	const struct region_summary *judged_with;
	struct verdict verdict;
	/* "distribute", "halo" or NULL. */
	const char *ranks;
	bool is_accepted;
	LIST(struct tile_group) groups;
	LIST(struct located_remark) remarks;
	/* Estimated bytes to and from memory, for each point and step; or zero. */
	double traffic_before, traffic_after;
};

/* A routine that has nothing of its own to tell is not. */
static inline bool is_shown(const struct region_summary *region)
{
	return !region->is_routine || region->groups.count || region->verdict.lines.count ||
	       (region->is_asked_for && region->remarks.count);
}

/* footprints.c */
struct nest_summary summarise_nest(const struct report *report, struct array_numbers *numbers,
				   const struct sweep *sweep);
void find_halos(struct arena *arena, struct tile_group *group);
/* loops.c */
void summarise_loops(const struct report *report, const struct plan *plan,
		     struct region_summary *summary);
/* verdict.c */
extern const char no_obstacle[];
bool has_time_tiles(const struct loop_summary *loop);
/* Its cause and its fix. */
const char *obstacle_text(struct arena *arena, struct obstacle obstacle);
/* traffic.c */
bool has_regular_steps(const struct plan *plan);
void estimate_traffic(struct region_summary *region);

#endif
