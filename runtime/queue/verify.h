/* STENCIL_VERIFY. The loops as written run on the program's memory, so its side effects happen
   once. The kernels run on copies, queued, tiled and probed as usual, and each flush compares
   the two.

   GCC may choose other multiply-adds for the loops as written than the kernels have, and no
   tolerance tells that from a fault. So such nests also run on second copies, in the portable
   kernel, whole and in order. A value is wrong if it differs from both.  */
#ifndef STENCIL_VERIFY_H
#define STENCIL_VERIFY_H

#include "claims.h"

/* One queue's. */
struct verifier {
	/* The loosest stencil_rounding since the last comparison; and up to the latest stage. */
	int64_t rounding, awaited_rounding;
	/* That stage's arguments, with the results of its replay. */
	stencil_word *replayed;
};

/* Points STAGE's arguments, its operands and its VIEWS at the copies. */
void redirect_to_shadows(struct verifier *verifier, struct context *context,
			 const struct stage *stage, struct stencil_view *views);
/* A fused nest has left CLAIM unstored. */
void skip_shadow(struct claim *claim);
/* Ends the program at the first difference. */
void compare_shadows(struct verifier *verifier, const struct context *context);
/* A copy keeps its address until then, so that one step's arguments can be held against another's.
 */
void free_shadow(struct claim *claim);
void compare_results(const struct verifier *verifier, const struct stencil_region *region,
		     const struct stage *stage, const stencil_word *written);

#endif
