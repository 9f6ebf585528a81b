/* The plan in words: warnings, the notes of `report`, and the files of `dump`. */
#ifndef STENCIL_NOTES_H
#define STENCIL_NOTES_H

#include "analysis/plan.h"

/* refusals.c: says what is left as written, and why. */
void tell_refusals(struct plan *plan);
/* notes.c */
void explain_plan(struct plan *plan);
/* notes_ranks.c */
void explain_ranks(struct plan *plan);

/* dumps.c */
void dump_listing(FILE *out, struct plan *plan);
void dump_region(FILE *out, struct plan *plan);
void dump_model(FILE *out, struct plan *plan);
void dump_phases(FILE *out, struct plan *plan);
void dump_fusions(FILE *out, struct plan *plan);
/* paths.c */
void dump_tiles(FILE *out, struct plan *plan);

/* Such as "'i' parallel, 'j' vector". */
const char *loops_text(struct arena *arena, const struct sweep *sweep);
int line_of_sweep(const struct sweep *sweep);
/* VALUES on the free axes of PHASE. */
const char *vector_text(struct arena *arena, const struct phase *phase, const int64_t *values);
const char *dependence_name(const struct dependence *dependence);

#endif
