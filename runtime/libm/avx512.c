/* Two registers hold a whole table, so the tables are short and the series long. */
#include "libm.h"

#ifdef __x86_64__
#include "avx512_tables.h"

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

#include "pairs.h"

/* X = 2^k * c * (1 + r), where C is a centre of the table and R is at most 1/32. */
VECTOR static struct pair logarithm(const double *x)
{
	words shifted = (words)load(x) + ((UINT64_C(1024) << 52) - LEAST_SIGNIFICAND);
	words entry = shifted >> (52 - ENTRY_BITS);
	reals k = exponent_of(shifted);
	reals significand = (reals)((shifted << 12 >> 12) + LEAST_SIGNIFICAND);
	struct pair ratio = multiply(significand, look_up(reciprocals, entry));
	reals r = ratio.high - 1, r2 = r * r, r4 = r2 * r2;

	/* The series from its third term on, over r^3. */
	reals first = fused(line(1.0 / 5, -1.0 / 6, r), r2, line(1.0 / 3, -1.0 / 4, r));
	reals second = fused(line(1.0 / 9, -1.0 / 10, r), r2, line(1.0 / 7, -1.0 / 8, r));
	reals third = fused(all(1.0 / 13), r2, line(1.0 / 11, -1.0 / 12, r));
	reals series = fused(fused(third, r4, second), r4, first);

	struct pair linear = add(fused(k, all(LN2_HIGH), look_up(logarithms_high, entry)), r);
	struct pair square = multiply(-0.5 * r, r), sum = add(linear.high, square.high);
	reals slope = fused(1 - r, r2, 1 - r);
	reals low = fused(k, all(LN2_LOW), look_up(logarithms_low, entry)) + linear.low +
		    (fused(ratio.low, slope, square.low) + sum.low);

	return add(sum.high, fused(r * r2, series, low));
}

/* X = n * step + r. The result is exp(X) over the power of two whose exponent *SCALE has. */
VECTOR static struct pair exponential(struct pair x, words *scale)
{
	reals shifted = line(0x1.8p52, STEPS_IN_ONE, x.high), n = shifted - 0x1.8p52;
	struct pair rest = add(fused(n, all(-STEP_HIGH), x.high), fused(n, all(-STEP_LOW), x.low));
	reals r = rest.high, r2 = r * r, power = look_up(powers_high, (words)shifted);

	/* The series from its third term on, over r^2. */
	reals first = fused(line(1.0 / 24, 1.0 / 120, r), r2, line(1.0 / 2, 1.0 / 6, r));
	reals second = fused(all(1.0 / 40320), r2, line(1.0 / 720, 1.0 / 5040, r));
	reals tail = fused(fused(second, r2 * r2, first), r2, fused(rest.low, r, rest.low));

	struct pair product = multiply(power, r), sum = add(power, product.high);
	reals low = fused(look_up(powers_low, (words)shifted), 1 + r, product.low) + sum.low;

	*scale = (words)shifted >> ENTRY_BITS << 52;
	return add(sum.high, fused(power, tail, low));
}

#include "functions.h"

const struct vector_library avx512_library = { FUNCTIONS };
#else
const struct vector_library avx512_library = { 0 };
#endif
