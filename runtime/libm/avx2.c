#include "libm.h"

#ifdef __x86_64__
#include "tables.h"

#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,fma")))

enum { LANES = 4 };
typedef double reals __attribute__((vector_size(8 * LANES)));
typedef uint64_t words __attribute__((vector_size(8 * LANES)));

VECTOR static reals fused(reals a, reals b, reals c)
{
	return _mm256_fmadd_pd(a, b, c);
}

/* Only the low bits of ENTRY count. */
VECTOR static reals look_up(const double *table, words entry)
{
	entry %= ENTRIES;
	return (reals){ table[entry[0]], table[entry[1]], table[entry[2]], table[entry[3]] };
}

VECTOR static unsigned lanes_below(reals a, reals b)
{
	return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

#include "functions.h"

const struct vector_library avx2_library = LIBRARY;
#else
const struct vector_library avx2_library = { 0 };
#endif
