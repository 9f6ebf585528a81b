/* Holds the two terms of reciprocals against the divider. Floats get every significand. Doubles get
   the dividends whose quotients lie nearest a tie.
   usage: reciprocal [divisors of floats]  */
#include "stencil_runtime.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOUBLES = 200000, WIDEST_GAP = 15, LEAST_PERCENT = 90 };

static uint64_t random_bits(int count)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return state >> (64 - count);
}

static void fail(double a, double divisor)
{
	printf("wrong quotient of %a by %a\n", a, divisor);
	exit(1);
}

/* Returns whether DIVISOR has terms. */
static bool try_floats(float divisor)
{
	struct stencil_reciprocal terms;

	stencil_split_reciprocal(&terms, divisor, sizeof divisor);
	if (signbit(terms.low))
		fail(-0.0, divisor);
	for (int bits = 1 << 23; terms.high != 0 && bits < 1 << 24; bits++) {
		float a = (float)bits;

		if (fmaf(a, (float)terms.high, a * (float)terms.low) != a / divisor)
			fail(a, divisor);
	}
	return terms.high != 0;
}

/* The X for which X * 2^shift is GAP, modulo ODD. */
static int64_t solve(int gap, int shift, int64_t odd)
{
	int64_t x = (gap % odd + odd) % odd;

	while (shift--)
		x = (x + x % 2 * odd) / 2;
	return x;
}

static bool try_doubles(int64_t significand, int exponent)
{
	double divisor = ldexp((double)significand, exponent);
	int zeros = __builtin_ctzll(significand);
	int64_t odd = significand >> zeros;
	struct stencil_reciprocal terms;

	stencil_split_reciprocal(&terms, divisor, sizeof divisor);
	if (signbit(terms.low))
		fail(-0.0, divisor);
	for (int gap = -WIDEST_GAP; terms.high != 0 && zeros < 4 && gap <= WIDEST_GAP; gap += 2)
		for (int shift = 53; shift <= 54; shift++)
			for (int64_t x = solve(gap, shift - zeros, odd); x < INT64_C(1) << 53;
			     x += odd)
				if (fma((double)x, terms.high, (double)x * terms.low) !=
				    (double)x / divisor)
					fail((double)x, divisor);
	return terms.high != 0;
}

int main(int argc, char **argv)
{
	long floats = argc > 1 ? strtol(argv[1], NULL, 10) : 60, split_floats = 0,
	     split_doubles = 0;

	for (long i = 0; i < floats; i++)
		split_floats +=
			try_floats(ldexpf((float)(random_bits(23) | 1 << 23), (int)(i % 40) - 43));
	for (int i = 0; i < DOUBLES; i++)
		split_doubles +=
			try_doubles((int64_t)(random_bits(52) | UINT64_C(1) << 52), i % 300 - 200);
	printf("%ld%% of floats and %ld%% of doubles have two terms\n", 100 * split_floats / floats,
	       100 * split_doubles / DOUBLES);
	return 100 * split_doubles < (long)LEAST_PERCENT * DOUBLES || 2 * split_floats < floats ||
	       !try_floats(1) || !try_floats(12) || !try_floats(0x1.fffffcp0F);
}
