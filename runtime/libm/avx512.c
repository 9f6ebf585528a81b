#include "libm.h"

#ifdef __x86_64__
#include "tables.h"

#include <immintrin.h>

#define VECTOR __attribute__((target("avx512f")))

VECTOR static reals fused(reals a, reals b, reals c)
{
	return _mm512_fmadd_pd(a, b, c);
}

/* Only the low bits of ENTRY count. */
VECTOR static reals look_up(const double *table, words entry)
{
	return _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)entry,
				      _mm512_loadu_pd(table + ENTRIES / 2));
}

VECTOR static unsigned lanes_below(reals a, reals b)
{
	return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

#include "functions.h"

const struct vector_library avx512_library = { FUNCTIONS };
#else
const struct vector_library avx512_library = { 0 };
#endif
