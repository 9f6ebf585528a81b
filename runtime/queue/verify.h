/* STENCIL_VERIFY. The loops as written run on the program's memory, so its side effects happen
   once. The kernels run on copies, queued, tiled and speculated as usual, and each flush compares
   the two.  */
#ifndef STENCIL_VERIFY_H
#define STENCIL_VERIFY_H

#include "claims.h"

/* Points STAGE's arguments, its operands and its VIEWS at the copies. */
void redirect_to_shadows(struct context *context, const struct stage *stage,
			 struct stencil_view *views);
/* A fused nest has left CLAIM unstored. */
void skip_shadow(struct claim *claim);
/* Ends the program at the first difference. */
void compare_shadows(const struct context *context);
/* A copy keeps its address until then, so that one step's arguments can be held against another's.
 */
void free_shadow(struct claim *claim);
void compare_results(const struct stencil_region *region, const struct stencil_nest *nest,
		     const stencil_word *generated, const stencil_word *written);

#endif
