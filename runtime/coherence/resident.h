/* The arrays that enclosing `resident` clauses name. */
#ifndef STENCIL_RESIDENT_H
#define STENCIL_RESIDENT_H

#include "base/buffer.h"

void note_if_resident(const struct stencil_view *view);
bool is_resident(const struct buffer *buffer);
bool has_holds(void);
/* Whether this thread is inside a scope. */
bool is_in_scope(void);

/* Under STENCIL_VERIFY, a call that a scope trusts is watched, but for the regions in it. */
/* A region has used BUFFER. */
void note_for_watch(const struct buffer *buffer);
/* Code with fences has taken over. Returns the call that was trusted, for stencil_trust; or null.
 */
const char *end_trust(void);

#endif
