/* The second entries of the program's routines, by their functions' addresses. */
#ifndef STENCIL_ROUTINES_H
#define STENCIL_ROUTINES_H

#include "base/base.h"

/* Null if FUNCTION is no routine. It takes no lock. */
const struct stencil_routine *find_routine(const void *function);

#endif
