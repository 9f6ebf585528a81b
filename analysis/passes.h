/* The analyses that driver/passes.c runs. One that returns false leaves a refusal in the sweep. */
#ifndef STENCIL_PASSES_H
#define STENCIL_PASSES_H

#include "plan.h"

/* sweeps.c: divides the region into nests and skeleton, and gives each nest a sweep. */
void read_region(struct plan *plan);
/* Gives SWEEP's nest back to the skeleton, which then looks for nests inside it. */
void reject_sweep(struct plan *plan, const struct sweep *sweep);
/* What is wrong with SWEEP or its nest; or NULL, as it always should be. */
const char *verify_sweep(const struct sweep *sweep);
/* fields.c: records the strides that NEST shows, for the nests that show fewer. */
void learn_shapes(struct plan *plan, struct nest *nest);
/* fields.c: turns addresses into fields and subscripts. */
bool find_fields(struct plan *plan, struct sweep *sweep);
void add_to_field(struct arena *arena, struct field *field, struct access *access);
/* split_counter.c */
bool split_counter(struct plan *plan, struct sweep *sweep);
/* rings.c */
bool bound_rings(struct plan *plan, struct sweep *sweep);
/* unflatten.c */
bool unflatten_loop(struct plan *plan, struct sweep *sweep);
/* tables.c: the first moves a neighbour table's load out to the loop that it follows. */
bool hoist_table_loads(struct plan *plan, struct sweep *sweep);
bool find_regular_tables(struct plan *plan, struct sweep *sweep);
/* As split_at_seam, for an OFFSET that comes from such a table. */
bool split_table_at_seam(struct sweep *sweep, int axis, const struct poly *coordinate,
			 const struct poly *offset, struct offsets *near);
/* contract.c: marks the sums that are multiply-adds. */
bool contract_products(struct plan *plan, struct sweep *sweep);
/* guards.c: bounds the subscripts, and derives the checks that make the model true. */
bool derive_guards(struct plan *plan, struct sweep *sweep);
/* scratch.c */
bool find_scratch_rows(struct plan *plan, struct sweep *sweep);
/* dependences.c */
bool find_dependences(struct plan *plan, struct sweep *sweep);
/* hoisted_checks.c: whether the nest's error checks may run before it. */
bool check_hoisting(struct plan *plan, struct sweep *sweep);
/* threads.c */
bool check_threads(struct plan *plan, struct sweep *sweep);
/* interchange.c */
bool interchange_loops(struct plan *plan, struct sweep *sweep);
/* Whether the order that read/untile.c has given the points is as good as the source's. */
bool check_untiling(struct plan *plan, struct sweep *sweep);
/* Whether the loops may stand in any order. */
bool may_interchange(const struct sweep *sweep);
/* Whether they are perfectly nested, but for loads, and have bounds that do not vary. */
bool is_rectangular(const struct sweep *sweep);
/* Moves the loads of the outer loops into the innermost, and their assumptions to the top. CHANGES
   gets the loads' new results.  */
void sink_loads(struct plan *plan, struct sweep *sweep, struct table *changes);
/* align.c */
bool align_stores(struct plan *plan, struct sweep *sweep);
/* phases.c */
void form_phases(struct plan *plan);
/* A lone store that shares no tiles goes back to the host. */
void drop_lone_points(struct plan *plan);
/* Whether NAME in a clause stands for the array with this MEANING. */
bool is_called(struct expr *meaning, const struct path *name);
/* Fields with one meaning are one array only if this is equal too. */
int64_t kind_of(const struct field *field);
/* Whether A and B seem to be one array within a step; or may be, once the buffers have rotated. */
bool seem_same_array(const struct field *a, const struct field *b);
bool may_rotate_into(const struct field *a, const struct field *b);
/* Gives the fused nest a phase, and adds it to the plan; unless that would end time tiles. */
bool place_fusion(struct plan *plan, struct fusion *fusion);
void place_device_fusion(struct plan *plan, struct fusion *fusion);
/* fuse/fuse.c */
void fuse_sweeps(struct plan *plan);
/* steps.c: false too if something that runs at every step ends the tiles. */
bool steps_share_tiles(const struct plan *plan, const struct phase *phase);
/* The first instruction that does so, in PHASE's loop or else in the one that holds AT; or -1. It
   is asked only once the fences are final.  */
int first_end_of_tiles(const struct plan *plan, int at, const struct phase *phase);
bool has_stores(const struct sweep *sweep);
/* Whenever it runs. PHASE may be NULL. */
bool ends_tiles_of(const struct sweep *sweep, const struct phase *phase);
/* The innermost loop of the region that begins before AT and holds it, or NULL. */
const struct span *loop_holding(const struct plan *plan, int at);
/* Whether AT runs in each iteration of that; or failing that, in each entry. */
bool runs_at_each_turn(const struct plan *plan, int at);
/* Lets the host run the loops over listed cells, whose boxes say little of what they touch. */
void fence_lists(struct plan *plan);
void follow_results(struct plan *plan);
void find_imports(struct plan *plan);
/* Chooses the loop by whose steps the ranks of a program with its own exchange keep time. */
void mark_steps(struct plan *plan);
/* The outermost one around NEST, or the whole of a routine. */
const struct span *host_loop_of(const struct plan *plan, const struct nest *nest);
/* Whether the instruction AT runs in each iteration of the loop that holds it. */
bool is_at_each_step(const struct plan *plan, int at);

/* ranks/grids.c: before the phases, and after them. Errors are in the log. */
void ask_for_grids(struct plan *plan);
void place_on_ranks(struct plan *plan);
/* Whether the user may have given ranks to NEST's loops, which must then keep their order. */
bool has_loop_grid(const struct region *region, const struct nest *nest);
/* ranks/sums.c: whether all that LOOP's iterations share is sums that may be regrouped. */
bool only_sums(const struct plan *plan, const struct sweep *sweep, const struct loop *loop);
/* ranks/local.c: gives the group's nests one grid, or says why they clash. */
void join_group(struct plan *plan, const struct placement *group);
/* ranks/halos.c */
void derive_halos(struct plan *plan);
int moving_subscripts(const struct access *access);
/* ranks/owned.c */
void find_owned_box(struct plan *plan);

/* placement.c: lays the sweep on a grid of RANK axes. False if it has no field of that rank. */
bool place_on_grid(struct plan *plan, struct sweep *sweep, int rank);
/* Takes the sweep's own loops as the axes. */
void place_alone(struct plan *plan, struct sweep *sweep);
/* The access that decides the order of the axes: a write if there is one, and as deep as any. */
struct access *anchor_of(const struct sweep *sweep, int rank);
/* The loop of the band whose counter is the only thing that varies in SUBSCRIPT, or NULL. */
struct loop *loop_along(const struct sweep *sweep, const struct poly *subscript);

/* tapes.c */
void find_tapes(struct plan *plan);

/* footprints.c: on the axes on which the sweep has just been placed. */
void measure_footprints(struct sweep *sweep);
/* Gives each load its place around the anchor, for the report. */
void find_neighbours(struct plan *plan);

/* seams.c: the values that OFFSET takes away from the ends of COORDINATE's range. */
struct offsets interior_offsets(struct sweep *sweep, const struct poly *coordinate,
				const struct poly *offset, struct stmt *stmt);
/* Only the CPU's tiles, within one process, know about seams. */
bool may_have_seams(const struct region *region);
void widen_seam(struct seam *seam, struct expr *below, struct expr *above);
/* Whether an access at OFFSET from COORDINATE is NEAR, but for a few points that it then adds to
   the sweep's seam.  */
bool split_at_seam(struct sweep *sweep, int axis, const struct poly *coordinate,
		   const struct poly *offset, struct stmt *stmt, struct offsets *near);

/* placement.c: whether FIELD is a scratch row that outlives SWEEP, and bars it from shared tiles.
 */
bool keeps_off_grid(const struct plan *plan, const struct sweep *sweep, const struct field *field);

#endif
