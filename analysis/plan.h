/* What we proved about a region's nests, and what we chose. Lowerings only spell it. */
#ifndef STENCIL_PLAN_H
#define STENCIL_PLAN_H

#include "dependences.h"
#include "ir/poly.h"
#include "ir/region.h"
#include "stencil_runtime.h"

enum { MAX_RANK = STENCIL_MAX_RANK };
/* A count of ranks that shrinks to any job. */
enum { ALL_RANKS = INT32_MAX };

/* LOW <= x <= HIGH, if BOUNDED. */
struct offsets {
	int64_t low, high;
	bool bounded;
};

struct member {
	int64_t offset;
	struct type type;
};

/* An array as one nest sees it. The nest's fields share no memory that it writes, and distinct
   subscripts of one are distinct elements: both are checked at run time.  */
struct field {
	const char *name;
	struct expr *base;
	/* In bytes. Zero where the nest does not know it, and only uses subscript 0. */
	struct expr *stride[MAX_RANK];
	int rank;
	/* Bit D: subscript D selects a row pointer. */
	unsigned tables;
	LIST(struct member) members;
	const struct private_array *private_array;
	bool read, written, speculative;
	/* It is private, but for the last iteration, which uses the program's own at BASE. */
	bool outlives;
	/* Holds the subscripts of all accesses: LOW <= s < HIGH. */
	struct expr *low[MAX_RANK], *high[MAX_RANK];

	/* What BASE stands for in the whole region. It only guides choices: see meaning.h. */
	struct expr *meaning;
	/* BASE changes from step to step; and some nest of its phase seems to write the array. */
	bool rotates, is_updated;
	/* A `temp` clause names it. */
	bool temporary;
	/* As STENCIL_HALO and STENCIL_UNTRACKED. */
	bool has_ghosts, is_untracked;
	/* On the axes of its sweep. */
	struct stencil_footprint footprint;
};

enum pattern {
	PATTERN_FIXED,
	/* The offsets hold away from the borders, where subscripts wrap or are clamped. */
	PATTERN_INTERIOR,
	PATTERN_IRREGULAR,
};

/* Where a load lies from the nest's anchor, along each subscript of the anchor that moves. */
struct neighbour {
	enum pattern pattern;
	int64_t offset[MAX_RANK];
};

struct access {
	struct stmt *stmt;
	struct field *field;
	const struct poly *subscript[MAX_RANK];
	struct member member;
	/* Carries the fits under which the subscripts give the statement's address. */
	const struct poly *fits;
	/* The parts of the nest that need it, as bits. */
	uint32_t parts;
	struct isl_map *relation;
	struct neighbour neighbour;
	/* For a subscript from a neighbour table: its equal, which needs no table in mid-row. */
	struct expr *regular[MAX_RANK];
};

/* A subscript's part that only running the nest's loads can tell. Bind finds its range first. */
struct inspection {
	struct expr *value, *low, *high;
	struct stmt *stmt;
	/* It is the failure of an assumption instead. */
	bool must_be_zero;
	/* Bit D: it depends on the counter at depth D. One iteration of any other loop tells all.
	 */
	unsigned counters;
};

/* Where a nest lies on one axis of its phase's grid: at LOOP's counter plus OFFSET; or, with no
   loop, at the coordinate that each part gives.  */
struct axis {
	struct loop *loop;
	struct expr *offset, *low, *high;
	/* It lies at minus the counter, so that tiles follow a downward loop whose order matters.
	 */
	bool mirrored;
};

/* Stores that lie at one place on the axes that have no loop, such as one edge of a border. In a
   perimeter, that place moves with the counters.  */
struct part {
	const struct poly *coordinate[MAX_RANK];
};

/* No access that leaps along an axis has its point, or its element, between BELOW and ABOVE. The
   footprints leave those accesses out. Null where there are none.  */
struct seam {
	struct expr *below, *above;
};

/* How a nest's ordered scalars can be left for later: see tapes.c. */
struct tape {
	/* All the statements on them lie in one LOOP. Each of its iterations takes a place. */
	struct loop *loop;
	stmt_list statements;
	/* What those take from the rest of the nest, a track for each; and the bytes of a place. */
	expr_list terms;
	int64_t bytes;
	/* It does those statements. Its fields are the tracks. */
	struct sweep *player;
};

struct sweep {
	struct nest *nest;
	struct refusal refusal;
	/* A pass has rewritten the nest, so its analysis must begin again. */
	bool is_stale;
	LIST(struct field *) fields;
	LIST(struct access *) accesses;
	/* By statement. Loads of row pointers have none, as their fields' accesses include them. */
	struct table access_of;

	struct model *model;
	/* Asked through dependences.h. */
	LIST(struct dependence) dependences;
	struct table facts_of;
	/* The outer loops that enclose every store and update. */
	struct loop *band[MAX_LOOP_DEPTH];
	int band_depth;
	/* Its accumulators need the points in order. */
	bool ordered;
	/* Or NULL. */
	struct tape *tape;
	bool interchanged;
	/* Its parts run along different axes: see perimeters.c. */
	bool is_perimeter;
	/* Set by the lowering. Its deepest loops run in vectors; then of this many lanes at most.
	 */
	bool has_vector_core;
	/* As its descriptor has them. */
	bool has_scattered_lanes, has_wavefront, has_reciprocals, may_speculate;
	int64_t line_lanes, line_axes;
	int lanes;
	LIST(struct inspection) inspections;
	/* The run-time check that bounds and subscripts do not wrap. */
	struct expr *safe;

	struct phase *phase;
	int axis_count;
	struct axis axis[MAX_RANK];
	LIST(struct part) parts;
	struct seam seam[MAX_RANK];
	unsigned free_axes, seam_axes;
	/* Holds when parts depend on each other, which only very thin grids bring about. A
	   perimeter then runs as written.  */
	struct expr *whole;
	/* Of which it is the fused nest, or on the CPU a member; or NULL. */
	struct fusion *fusion;

	/* Where it has a process grid of its own: the ranks for each loop of the band. Else zeros.
	 */
	int64_t ranks[MAX_RANK];
	/* The `local` block that holds it, or NULL. */
	const struct placement *group;
	enum stencil_ghosts ghosts;
};

/* A decision, for the report. */
struct note {
	source_loc where;
	const char *text;
};

typedef LIST(struct note) note_list;

/* A fused nest's INPUT is a member's VALUE, or the base of its FIELD. */
struct fusion_link {
	struct expr *input, *value;
	const struct field *field;
	int member;
	/* Of stencil_link_flag. */
	unsigned flags;
};

/* One sweep that does the work of several neighbours in the plan, or of one in a better way. They
   stay in the plan, as they run wherever it may not.  */
struct fusion {
	struct sweep *sweep;
	struct sweep **members;
	int member_count;
	LIST(struct fusion_link) links;
	note_list notes;
};

/* Sweeps that lie on one grid, and so can share tiles. The runtime decides which do. */
struct phase {
	LIST(struct sweep *) sweeps;
	int rank;
	unsigned free_axes;
	bool repeats;
	/* Otherwise its axes are the loops of its only sweep. */
	bool is_on_grid;
	/* The arrays that its sweeps write, by meaning and kind; those that rotate count as one. */
	struct table written;
	/* From the tile clause. */
	int64_t tile_steps, tile[MAX_RANK];
	struct stencil_grid grid;
	/* Those of the free axes that only ranks may cut, since they are summed over. */
	unsigned summed_axes;
};

struct plan {
	/* As its module is. */
	bool is_crowded;
	struct region *region;
	struct pool *pool;
	struct arena *arena;
	struct isl_ctx *isl;
	struct skeleton *skeleton;
	struct meanings *meanings;
	/* Keyed by nest. */
	struct table sweep_of;
	/* A nest has gone back to the skeleton, so the region must be read again. */
	bool is_stale;
	/* No dumps are wanted, or one could not be written. */
	bool skips_dumps;
	/* One for each of the region's nests. */
	LIST(struct sweep *) sweeps;
	LIST(struct phase *) phases;
	/* As they suit the CPU, and as they suit the region's device. */
	LIST(struct fusion *) fusions, device_fusions;
	/* Under `halo`, from the values at the pragma: LOW <= s < HIGH. */
	struct expr *owned_low[MAX_RANK], *owned_high[MAX_RANK];
	/* Why nests were not fused, or levels not cached. */
	note_list notes;
	/* The strides of each array, as the nest that shows most of them has them. */
	struct table shapes;
	/* ISL's objects, which end with the plan. */
	LIST(struct kept) kept;
};

/* A box that holds elements which a tile may write, or may read before it writes them. */
struct reach {
	const struct field *field;
	/* Of stencil_reach_flag. */
	unsigned flags;
	/* LOW <= s < HIGH, where PRESENT holds. */
	struct expr *present, *low[MAX_RANK], *high[MAX_RANK];
};

/* The reaches of the tile from LOW to before HIGH on the sweep's grid, loads first. */
struct survey {
	struct expr *low[MAX_RANK], *high[MAX_RANK];
	LIST(struct reach) reaches;
};

/* NULL if the whole region stays as written. Either way its log has what the user should hear. */
struct plan *plan_region(struct region *region);
void free_plan(struct plan *plan);

/* The axes on which a tile may hold only a part of the sweep. */
static inline unsigned cut_axes(const struct sweep *sweep)
{
	return sweep->free_axes | sweep->phase->summed_axes;
}

/* As a stencil_nest's. */
bool runs_in_slabs(const struct sweep *sweep);
/* Whether it sweeps a grid whose steps then share time tiles, and threads, as a pipeline. */
bool runs_in_pipeline(const struct sweep *sweep);
/* perimeters.c: the axes, on a grid of RANK, along which it updates thin layers at both ends. */
unsigned sponge_axes(const struct sweep *sweep, int rank);
/* A new statement that runs in every iteration of LOOP, to ask the model about those. */
struct stmt *stmt_in(struct loop *loop);
/* At least as many iterations as LOOP ever has in one run. */
struct expr *most_trips(struct sweep *sweep, struct loop *loop);
struct survey survey_sweep(struct plan *plan, struct sweep *sweep);
/* The least and greatest that VALUE can be in STMT, whatever the sizes are. */
struct offsets measure_offsets(const struct sweep *sweep, const struct poly *value,
			       struct stmt *stmt);
/* ACCESS's subscript along AXIS, minus the coordinate of the point in PART; or NULL. */
const struct poly *offset_from_point(const struct sweep *sweep, const struct access *access,
				     int part, int axis);
/* Of the sweep's box on its grid. */
bool runs_every_point(const struct sweep *sweep);
/* Whether SWEEP writes FIELD, but uses it only under conditions, as in an absorbing layer. */
bool is_strip(const struct sweep *sweep, const struct field *field);
/* And the nest's loops are just those of the grid. */
bool is_plain_sweep(const struct sweep *sweep);
/* perimeters.c: the loop with which COORDINATE moves, by SIGN for each count; or NULL. */
struct loop *loop_of_coordinate(const struct sweep *sweep, const struct poly *coordinate,
				int *sign);
/* twins.c: as a stencil_field's. */
int64_t twins_of(const struct sweep *sweep, const struct field *field);
/* As a stencil_nest's. */
bool may_scatter(const struct sweep *sweep);
/* The file DIR/SOURCE.LINE.NAME, or NULL if no dumps are wanted or it cannot be written. */
FILE *open_dump(struct region *region, const char *name);

#endif
