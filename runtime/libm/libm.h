/* exp, log and pow in vectors, by Tang's table-driven methods, with the bits of the C library.

   glibc's results are within 0.52 of a last place. So where the true value is further than 0.03 of
   one from a tie, they are the nearest double. The vectors compute over 60 bits, which shows that
   in 15 lanes of 16. The library gets the others, and all unusual arguments.  */
#ifndef STENCIL_LIBM_H
#define STENCIL_LIBM_H

#include "base/base.h"

typedef double reals __attribute__((vector_size(8 * STENCIL_LIBM_LANES)));
typedef uint64_t words __attribute__((vector_size(8 * STENCIL_LIBM_LANES)));

/* Sets STENCIL_LIBM_LANES of RESULTS. Returns a bit for each lane that is left to the library. */
typedef unsigned vector_function(double *results, const double *x, const double *y);

struct vector_library {
	vector_function *functions[STENCIL_LIBM_FUNCTIONS];
};

extern const struct vector_library avx2_library, avx512_library;

#endif
