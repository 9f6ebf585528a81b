/* Divides a region into nests and the host skeleton around them. */
#ifndef STENCIL_SKELETON_H
#define STENCIL_SKELETON_H

#include "flow.h"
#include "ir/region.h"

struct skeleton {
	struct region *region;
	struct flow *flow;
	/* What came of reading each candidate, keyed by its last instruction. */
	struct table attempts;
	/* Likewise, those that were refused once untiled. */
	struct table keeps_blocks;
	/* What first_end_of_tiles has found. */
	struct table ends_of_tiles;
	/* Why there are no nests, if that lies with the whole region. */
	struct refusal first_refusal;
};

static inline const struct instr *instr_at(const struct skeleton *skeleton, int at)
{
	return &skeleton->region->listing->instrs.at[at];
}

/* Sets the region's nests, fences and refusals afresh. Nests that were read before are reused. */
void find_nests(struct skeleton *skeleton);
/* Makes find_nests look for nests inside NEST instead; or first, if it was untiled, read it as it
   stands. REFUSAL may have no reason.  */
void reject_nest(struct skeleton *skeleton, const struct nest *nest, struct refusal refusal);
/* Of the innermost loop around the instructions from BEGIN to before END. It may have no reason. */
struct refusal refusal_around(const struct skeleton *skeleton, int begin, int end);
/* Whether a call from the instruction BEGIN on may join as a routine. */
bool joins_after(const struct region *region, int begin);

/* gains.c */
bool may_be_nest(const struct skeleton *skeleton, const struct span *span);
/* Sets REFUSAL if not. */
bool has_gain(const struct region *region, const struct nest *nest, struct refusal *refusal);
/* Whether the nests from FIRST on, which lie in the host loop at SPAN, are worth their dispatch. If
   that loop is a sweep that was refused, they must be its rows or planes: not parts of one cell. */
bool keeps_inner_nests(struct skeleton *skeleton, const struct span *span, const struct span *outer,
		       int first, struct refusal refusal);
bool calls_heap(const struct skeleton *skeleton, int begin, int end, enum heap_call kind);

/* host_loops.c */
void add_fence(struct skeleton *skeleton, int at, enum fence fence);
enum fence fence_of(const struct skeleton *skeleton, const struct instr *instr);
/* For a loop that holds no nest. With EACH_STATEMENT they keep their fences, whatever that costs.
 */
void fence_host_loop(struct skeleton *skeleton, const struct span *loop, bool each_statement);

/* Gives the same fences to the loop of NEST as written, if it can have them. */
void fence_nest(struct skeleton *skeleton, struct nest *nest);

/* Gives a copy to each inner loop whose calls may turn out to be for single cells. The futures must
   be final.  */
void copy_calling_loops(struct skeleton *skeleton);

/* imports.c: once the fences are final. Sets the blocking calls, and marks the stray imports. */
void review_imports(struct skeleton *skeleton);

/* futures.c: once the nests and the fences are final. */
void find_futures(struct skeleton *skeleton);

/* Whether STMT is an error check that depends on what the nest loads or computes. */
bool checks_data(const struct stmt *stmt);
/* Whether the calls in LOOP, which has just been walked and holds no nest, may join. */
bool loop_joins_calls(const struct skeleton *skeleton, const struct span *loop,
		      const struct span *outer);
/* Whether NEST's outermost loop repeats sweeps, rather than being part of one. */
bool is_time_loop(struct arena *arena, const struct nest *nest);
/* The variables that the loop at SPAN steps outside its inner loops, and those that follow them. */
struct table moving_variables(const struct skeleton *skeleton, const struct span *span);
/* Whether E moves with one of the variables in MOVING, other than in a short cycle. */
bool moves(struct expr *e, struct table *moving);
/* Whether the counter of the host loop at SPAN picks the place at which each of its NESTS works. */
bool moves_through_grids(const struct skeleton *skeleton, const struct span *span,
			 struct nest *const *nests, int count);
/* For region.step_head, once the nests and the fences are final. */
int find_step_head(const struct skeleton *skeleton);
/* Whether NEST stores to anything but small local arrays. */
bool stores_to_grid(const struct region *region, const struct nest *nest);

#endif
