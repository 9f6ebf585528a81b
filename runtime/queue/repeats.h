/* Remembers what came of laying a nest on the grid and claiming its memory. Most steps submit the
   nests of an earlier step with the same bounds and arrays, and then need neither again.  */
#ifndef STENCIL_REPEATS_H
#define STENCIL_REPEATS_H

#include "regrid.h"

enum { REPEAT_PAIRS = 512 };

struct repeat {
	/* The key, with the binding that bind gave. SOURCE is null until the rest is noted. */
	const struct stencil_nest *source;
	bool has_grid;
	struct grid earlier_grid;
	/* As the claims had them. */
	int64_t generation, epoch;
	struct grid grid;
	/* It has no arguments, uses or extents. */
	struct stage stage;
	int64_t work;
	int64_t field_capacity;
	/* By field. Two bindings follow: as bind gave it, and as regrid left it. */
	struct holding holdings[];
};

/* All zeros is an empty one. */
struct repeats {
	/* By hash, the later used first. Two nests of one step often share a hash. */
	struct repeat *at[REPEAT_PAIRS][2];
	/* The one that waits for note_repeat, or null. */
	struct repeat *open;
};

/* The earlier equal of SUBMISSION, if all that was found of it still holds. SUBMISSION and GRID are
   then as regrid would leave them. GRID is null where nests are not regridded.  */
struct repeat *find_repeat(struct repeats *repeats, struct grid *grid, struct claims *claims,
			   struct submission *submission);
/* For a submission that was none, once claim_memory has given its USES. Null if there is no memory.
 */
struct repeat *note_repeat(struct repeats *repeats, const struct grid *grid,
			   const struct claims *claims, const struct submission *submission,
			   const struct use *uses);
/* Must precede the end of any nest that has been submitted. */
void forget_repeats(struct repeats *repeats);

#endif
