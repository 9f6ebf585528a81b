/* Finds the two terms of a reciprocal, and proves that they give the divider's bits for every
   dividend. The method is that of the paper in lower/cpu/divide.c. Here the first term is rounded
   down, so that the second is not negative, and a zero keeps its sign.

   Let the significands x and y have n bits, and lie in [1, 2). Before its last rounding, the
   quotient errs by less than 2^(1 - 2n). It can only round the wrong way if x / y is as close to a
   tie. Write the tie as the odd integer M of n + 1 bits, and y as the integer Y: then M * Y is
   within three of a multiple of 2^n. At most four ties are, so their dividends are tried.  */
#include "stencil_runtime.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* Floats are held in doubles. A product or quotient of two loses nothing by rounding twice. */
static double rounded(double value, bool is_float)
{
	return is_float ? (float)value : value;
}

static double fused(double a, double b, double c, bool is_float)
{
	return is_float ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

/* Modulo 2^64, by Newton's method. Three bits are right at first. */
static uint64_t inverse_of(uint64_t odd)
{
	uint64_t inverse = odd;

	for (int bits = 3; bits < 64; bits *= 2)
		inverse *= 2 - odd * inverse;
	return inverse;
}

static struct stencil_reciprocal split(double divisor, bool is_float)
{
	uint64_t top = UINT64_C(1) << (is_float ? FLT_MANT_DIG : DBL_MANT_DIG);
	int exponent;
	uint64_t significand = (uint64_t)(frexp(divisor, &exponent) * (double)top);
	uint64_t inverse = inverse_of(significand >> __builtin_ctzll(significand));
	double high = rounded(1 / divisor, is_float);

	if (fma(-divisor, high, 1) < 0)
		high = is_float ? nextafterf((float)high, 0) : nextafter(high, 0);

	double low = rounded(fma(-divisor, high, 1) / divisor, is_float);

	for (int64_t gap = -3; gap <= 3; gap += 2) {
		double tie_below_top = (double)((uint64_t)gap * inverse & (top - 1));
		double a = fused(tie_below_top, divisor, (double)top * divisor, is_float);

		if (fused(a, high, rounded(a * low, is_float), is_float) !=
		    rounded(a / divisor, is_float))
			return (struct stencil_reciprocal){ 0 };
	}
	return (struct stencil_reciprocal){ high, low };
}

void stencil_split_reciprocal(struct stencil_reciprocal *result, double divisor, int64_t bytes)
{
	/* A kernel asks again for each block. */
	enum { KEPT = 32 };
	static _Thread_local struct known {
		double divisor;
		int64_t bytes;
		struct stencil_reciprocal terms;
	} recent[KEPT];
	static _Thread_local unsigned oldest;
	struct known *known = recent;

	while (known < recent + KEPT && (known->divisor != divisor || known->bytes != bytes))
		known++;
	if (known == recent + KEPT) {
		known = &recent[oldest++ % KEPT];
		*known = (struct known){ divisor, bytes, split(divisor, bytes == sizeof(float)) };
	}
	*result = known->terms;
}
