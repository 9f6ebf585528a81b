/* The functions, for either instruction set. The file that includes this defines VECTOR, fused,
   look_up and lanes_below. Rounding must be to nearest.  */
#include <string.h>

/* Within these, the errors of the vectors and of glibc stay within the margin. */
#define LARGEST_EXPONENT 16.0
#define LARGEST_POWER_LOG 128.0
#define LARGEST_EXP_ARGUMENT 500.0
/* 1 / (1 - 2 * margin), for a margin of 0.03 of a last place. */
#define SAFETY 1.065

/* The sum of two doubles, of which the second is far smaller. */
struct pair {
	reals high, low;
};

VECTOR static reals all(double value)
{
	return value - (reals){ 0 };
}

VECTOR static reals load(const double *at)
{
	reals values;

	memcpy(&values, at, sizeof values);
	return values;
}

/* It is exact if A is zero, or no smaller than B. */
VECTOR static struct pair add(reals a, reals b)
{
	reals sum = a + b;

	return (struct pair){ sum, a - sum + b };
}

VECTOR static struct pair multiply(reals a, reals b)
{
	reals product = a * b;

	return (struct pair){ product, fused(a, b, -product) };
}

/* A + B * X */
VECTOR static reals line(double a, double b, reals x)
{
	return fused(all(b), x, all(a));
}

VECTOR static unsigned lanes_within(reals values, double limit)
{
	return lanes_below((reals)((words)values << 1 >> 1), all(limit));
}

VECTOR static unsigned normal_lanes(reals x)
{
	return lanes_below(all(0x1p-1000), x) & lanes_below(x, all(0x1p+1000));
}

/* X = 2^k * c * (1 + r), where C is a centre of the table and R is at most 1/32. */
VECTOR static struct pair logarithm(reals x)
{
	words shifted = (words)x + ((UINT64_C(1024) << 52) - LEAST_SIGNIFICAND);
	words entry = shifted >> (52 - ENTRY_BITS);
	reals k = (reals)(shifted >> 52 | (words)all(0x1p52)) - (0x1p52 + 1024);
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

/* Ziv's rounding test. Only the USUAL lanes may pass it. */
VECTOR static unsigned finish(double *results, struct pair value, words scale, unsigned usual)
{
	reals moved = fused(value.low, all(SAFETY), value.high);
	words scaled = (words)value.high + scale;

	memcpy(results, &scaled, sizeof scaled);
	return (~usual | lanes_below(moved, value.high) | lanes_below(value.high, moved)) &
	       ((1U << STENCIL_LIBM_LANES) - 1);
}

#define ENTRY VECTOR __attribute__((flatten)) static unsigned

ENTRY vector_exp(double *results, const double *x, const double *unused)
{
	words scale;
	struct pair value = exponential((struct pair){ load(x), all(0) }, &scale);

	(void)unused;
	return finish(results, value, scale, lanes_within(load(x), LARGEST_EXP_ARGUMENT));
}

ENTRY vector_log(double *results, const double *x, const double *unused)
{
	(void)unused;
	return finish(results, logarithm(load(x)), (words){ 0 }, normal_lanes(load(x)));
}

ENTRY vector_pow(double *results, const double *x, const double *y)
{
	struct pair base = logarithm(load(x)), product = multiply(base.high, load(y));
	words scale;

	product.low = fused(base.low, load(y), product.low);

	struct pair value = exponential(product, &scale);

	return finish(results, value, scale,
		      normal_lanes(load(x)) & lanes_within(load(y), LARGEST_EXPONENT) &
			      lanes_within(product.high, LARGEST_POWER_LOG));
}

#define FUNCTIONS                                                                                  \
	{                                                                                          \
		[STENCIL_EXP] = vector_exp, [STENCIL_LOG] = vector_log, [STENCIL_POW] = vector_pow \
	}
