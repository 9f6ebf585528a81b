/* Targets by name, for the clause and the plugin argument alike. */
#ifndef STENCIL_TARGETS_H
#define STENCIL_TARGETS_H

#include "clauses.h"

/* TARGET_UNSET, and an error in LOG, if NAME is none. */
enum target parse_target(const char *name, source_loc where, struct log *log);
/* The index of WORD in WORDS, or -1. */
int find_word(const char *word, const char *const *words, int count);

#endif
