/* Each value is two registers, since the long chain of operations on one leaves most units idle. */
#include "libm.h"

#ifdef __x86_64__
#include "tables.h"

#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,fma")))

union halves {
	reals whole;
	__m256d at[2];
};

#define HALF(values, i) ((union halves){ values }.at[i])
#define JOIN(low, high) ((union halves){ .at = { low, high } }.whole)

VECTOR static reals fused(reals a, reals b, reals c)
{
	return JOIN(_mm256_fmadd_pd(HALF(a, 0), HALF(b, 0), HALF(c, 0)),
		    _mm256_fmadd_pd(HALF(a, 1), HALF(b, 1), HALF(c, 1)));
}

VECTOR static __m256d look_up_half(const double *table, __m256i entry)
{
	entry &= ENTRIES - 1;
	return (__m256d){ table[entry[0]], table[entry[1]], table[entry[2]], table[entry[3]] };
}

/* Only the low bits of ENTRY count. */
VECTOR static reals look_up(const double *table, words entry)
{
	return JOIN(look_up_half(table, (__m256i)HALF((reals)entry, 0)),
		    look_up_half(table, (__m256i)HALF((reals)entry, 1)));
}

VECTOR static unsigned half_below(__m256d a, __m256d b)
{
	return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

VECTOR static unsigned lanes_below(reals a, reals b)
{
	return half_below(HALF(a, 0), HALF(b, 0)) | half_below(HALF(a, 1), HALF(b, 1)) << 4;
}

#include "functions.h"

const struct vector_library avx2_library = { FUNCTIONS };
#else
const struct vector_library avx2_library = { 0 };
#endif
