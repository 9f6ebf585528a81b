/* The functions, for either instruction set. The file that includes this defines lanes_below,
   logarithm and exponential. Rounding must be to nearest.  */

/* Within these, the errors of the vectors and of glibc stay within the margin. */
#define LARGEST_EXPONENT 16.0
#define LARGEST_POWER_LOG 128.0
#define LARGEST_EXP_ARGUMENT 500.0
/* 1 / (1 - 2 * margin), for a margin of 0.03 of a last place. */
#define SAFETY 1.065

VECTOR static unsigned lanes_within(reals values, double limit)
{
	return lanes_below((reals)((words)values << 1 >> 1), all(limit));
}

VECTOR static unsigned normal_lanes(reals x)
{
	return lanes_below(all(0x1p-1000), x) & lanes_below(x, all(0x1p+1000));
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
	struct pair value = logarithm(x);

	(void)unused;
	return finish(results, add(value.high, value.low), (words){ 0 }, normal_lanes(load(x)));
}

ENTRY vector_pow(double *results, const double *x, const double *y)
{
	struct pair base = logarithm(x), product = multiply(base.high, load(y));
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
