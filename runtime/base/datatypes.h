/* The program's own MPI, which libstencil is not linked with. */
#ifndef STENCIL_DATATYPES_H
#define STENCIL_DATATYPES_H

#include "locate.h"

enum { MOST_LAYOUTS = 2 };

/* Whether only its calls of MPI let other ranks see the program's memory, and we can ask it. */
bool only_passes_messages(void);
/* Fills LAYOUTS, which together hold all bytes of COUNT items of DATATYPE at ADDRESS. Returns how
   many there are, or zero if MPI does not say.  */
int lay_out_message(const void *address, int64_t count, intptr_t datatype, struct strided *layouts);

#endif
