/* Each value is two registers, since the long chain of operations on one leaves most units idle.
   Each lane loads its own entry, so the tables are long and the series short.  */
#include "libm.h"

#ifdef __x86_64__
#include "avx2_tables.h"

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

VECTOR static unsigned half_below(__m256d a, __m256d b)
{
	return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

VECTOR static unsigned lanes_below(reals a, reals b)
{
	return half_below(HALF(a, 0), HALF(b, 0)) | half_below(HALF(a, 1), HALF(b, 1)) << 4;
}

#include "pairs.h"

/* Two neighbouring columns of a table, from the ROWS of four lanes. */
VECTOR static void look_up_half(__m256d *first, __m256d *second, const double *const *rows,
				int column)
{
	__m256d even = _mm256_loadu2_m128d(rows[2] + column, rows[0] + column),
		odd = _mm256_loadu2_m128d(rows[3] + column, rows[1] + column);

	*first = _mm256_unpacklo_pd(even, odd);
	*second = _mm256_unpackhi_pd(even, odd);
}

VECTOR static struct pair look_up(const double *const *rows, int column)
{
	union halves first, second;

	look_up_half(&first.at[0], &second.at[0], rows, column);
	look_up_half(&first.at[1], &second.at[1], rows + 4, column);
	return (struct pair){ first.whole, second.whole };
}

/* X = 2^k * (1 + r) / c, where C is from the table and R is below 0.006. The low part is below
   2^-23, and comes last, so that `exponential` can find its entries meanwhile.  */
VECTOR static struct pair logarithm(const double *x)
{
	const uint64_t offset = (UINT64_C(1024) << 52) - LEAST_SIGNIFICAND;
	const double *rows[STENCIL_LIBM_LANES];

#pragma GCC unroll 8
	for (int i = 0; i < STENCIL_LIBM_LANES; i++) {
		uint64_t bits;

		memcpy(&bits, x + i, sizeof bits);
		rows[i] = logarithms[(bits + offset) >> (52 - ENTRY_BITS) & (ENTRIES - 1)];
	}

	words shifted = (words)load(x) + offset;
	reals k = exponent_of(shifted),
	      significand = (reals)((shifted << 12 >> 12) + LEAST_SIGNIFICAND);
	struct pair entry = look_up(rows, 0);
	reals r = fused(significand, entry.high, all(-1)), r2 = r * r;
	struct pair linear = add(fused(k, all(LN2_HIGH), entry.low), r);
	struct pair square = multiply(-0.5 * r, r), sum = add(linear.high, square.high);
	reals low =
		fused(k, all(LN2_LOW), look_up(rows, 2).high) + linear.low + (square.low + sum.low);

	/* The series from its third term on, over r^3. */
	reals series = fused(fused(line(1.0 / 7, -1.0 / 8, r), r2, line(1.0 / 5, -1.0 / 6, r)), r2,
			     line(1.0 / 3, -1.0 / 4, r));

	return (struct pair){ sum.high, fused(r * r2, series, low) };
}

/* X = n * step + r. The result is exp(X) over the power of two whose exponent *SCALE has. R is
   below 2^-8, so it and the tail each lose at most 2^-62 by rounding.  */
VECTOR static struct pair exponential(struct pair x, words *scale)
{
	reals shifted = line(0x1.8p52, STEPS_IN_ONE, x.high), n = shifted - 0x1.8p52;
	const double *rows[STENCIL_LIBM_LANES];

#pragma GCC unroll 8
	for (int i = 0; i < STENCIL_LIBM_LANES; i++)
		rows[i] = powers[((__m256i)HALF(shifted, i / 4))[i % 4] & (ENTRIES - 1)];

	struct pair power = look_up(rows, 0);
	reals r = fused(n, all(-STEP_HIGH), x.high) + fused(n, all(-STEP_LOW), x.low), r2 = r * r;

	/* The series from its third term on, over r^2. */
	reals series = fused(fused(all(1.0 / 720), r2, line(1.0 / 24, 1.0 / 120, r)), r2,
			     line(1.0 / 2, 1.0 / 6, r));
	reals tail = r + fused(series, r2, fused(power.low, r, power.low));
	reals high = fused(power.high, tail, power.high);

	*scale = (words)shifted >> ENTRY_BITS << 52;
	return (struct pair){ high, fused(power.high, tail, power.high - high) };
}

#include "functions.h"

const struct vector_library avx2_library = { FUNCTIONS };
#else
const struct vector_library avx2_library = { 0 };
#endif
