/* What the runtime can tell of queued copies and sweeps. */
#ifndef STENCIL_COPY_BACK_H
#define STENCIL_COPY_BACK_H

#include "speculation.h"

/* The first field of NEST that has FLAG, or -1. */
int field_with(const struct stencil_nest *nest, int64_t flag);
stencil_word *base_in(const struct stage *stage, int field);
/* The one field of STAGE that has BASE, or -1. */
int field_at(const struct stage *stage, stencil_word base);
/* Whether NEST overwrites its box of FIELD, in any order, and stores nothing else. */
bool only_fills(const struct stencil_nest *nest, int field);
/* Whether STAGE copies one array to another of the same shape. */
bool read_copy(const struct context *context, const struct stage *stage, struct copy_back *copy);
/* Whether COPY is the one that the exchanged arrays make needless. */
bool is_owed(const struct speculation *speculation, const struct copy_back *copy);
/* False, with nothing done, unless the request is a copy and a sweep that allow it. */
bool run_without_copy(struct speculation *speculation, const struct request *request);
void undo_exchange(struct speculation *speculation, const struct context *context,
		   struct batch *batch);

#endif
