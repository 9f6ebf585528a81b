/* What the runtime can tell of queued copies and sweeps. */
#ifndef STENCIL_COPY_BACK_H
#define STENCIL_COPY_BACK_H

#include "internal.h"

/* The first field of NEST that has FLAG, or -1. */
int field_with(const struct stencil_nest *nest, int64_t flag);
stencil_word *base_in(const struct stage *stage, int field);
/* The one field of STAGE that has BASE, or -1. */
int field_at(const struct stage *stage, stencil_word base);
/* Whether NEST overwrites its box of FIELD, in any order, and stores nothing else. */
bool only_fills(const struct stencil_nest *nest, int field);
/* Whether STAGE copies one array to another of the same shape. */
bool read_copy(struct stencil_frame *frame, const struct stage *stage, struct copy_back *copy);
/* Whether COPY is the one that the exchanged arrays make needless. */
bool is_owed(const struct stencil_frame *frame, const struct copy_back *copy);

#endif
