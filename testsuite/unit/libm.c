/* Holds the vector forms of exp, log and pow against the C library, on seeded arguments.
   usage: libm [millions of arguments for each kind]  */
#include "libm/libm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = STENCIL_LIBM_LANES, UNSUPPORTED = 77 };

/* An argument is CENTRE plus or minus a power of two from LEAST to MOST, or just that power. */
struct spread {
	double centre;
	int least, most;
	bool has_sign;
};

static const struct kind {
	int64_t function;
	struct spread x, y;
	/* The least share that the vectors must decide. */
	int64_t percent;
} kinds[] = {
	{ STENCIL_EXP, { 0, -8, 8, true }, .percent = 92 },
	{ STENCIL_EXP, { 0, -70, 11, true }, .percent = 85 },
	{ STENCIL_EXP, { M_LN2, -55, -3, true }, .percent = 90 },
	{ STENCIL_EXP, { 0, -1074, 1023, true }, .percent = 45 },
	{ STENCIL_LOG, { 0, -3, 3, false }, .percent = 92 },
	{ STENCIL_LOG, { 1, -53, -2, true }, .percent = 88 },
	{ STENCIL_LOG, { 1, -7, -3, true }, .percent = 92 },
	{ STENCIL_LOG, { 0, -1074, 1023, true }, .percent = 40 },
	{ STENCIL_POW, { 0, -10, 10, false }, { 0, -3, 2, true }, 92 },
	{ STENCIL_POW, { 1, -7, -2, true }, { 0, 2, 5, true }, 55 },
	{ STENCIL_POW, { 1, -53, -2, true }, { 0, -60, 4, true }, 85 },
	{ STENCIL_POW, { 0, -200, 200, false }, { 0, -2, 4, true }, 25 },
	{ STENCIL_POW, { 2, -52, -1, true }, { 3, -52, -1, true }, 85 },
	{ STENCIL_POW, { 0, -1074, 1023, true }, { 0, -1074, 1023, true }, 15 },
};

static uint64_t next_random(void)
{
	static uint64_t state = 88172645463325252U;

	state ^= state << 13;
	state ^= state >> 7;
	return state ^= state << 17;
}

static double draw(struct spread spread)
{
	static const double specials[] = { 0, -0.0, 1, -1, 2, 0.5, INFINITY, -INFINITY, NAN };
	uint64_t choice = next_random() >> 8;
	int exponent = spread.least + (int)(choice % (uint64_t)max(spread.most - spread.least, 1));
	double size = ldexp(1 + (double)(next_random() >> 12) * 0x1p-52, exponent);

	if ((choice >> 20) % 1000 == 0)
		return specials[(choice >> 32) % (sizeof specials / sizeof *specials)];
	return spread.centre + (spread.has_sign && choice >> 50 & 1 ? -size : size);
}

static bool holds(const struct vector_library *library, const struct kind *kind, int64_t count)
{
	double x[LANES], y[LANES], results[LANES];
	int64_t decided = 0;

	for (int64_t done = 0; done < count; done += LANES) {
		for (int i = 0; i < LANES; i++) {
			x[i] = draw(kind->x);
			y[i] = draw(kind->y);
		}

		unsigned left = library->functions[kind->function](results, x, y);

		for (int i = 0; i < LANES; i++) {
			double wanted = kind->function == STENCIL_EXP	? exp(x[i])
					: kind->function == STENCIL_LOG ? log(x[i])
									: pow(x[i], y[i]);

			if (left >> i & 1)
				continue;
			decided++;
			if (results[i] != wanted || !signbit(results[i]) != !signbit(wanted)) {
				printf("kind %td: %a and %a give %a, not %a\n", kind - kinds, x[i],
				       y[i], results[i], wanted);
				return false;
			}
		}
	}
	if (100 * decided < kind->percent * count)
		printf("kind %td: only %lld%% are decided\n", kind - kinds,
		       (long long)(100 * decided / count));
	return 100 * decided >= kind->percent * count;
}

int main(int argc, char **argv)
{
	int64_t count = 1000000 * (argc > 1 ? strtol(argv[1], NULL, 10) : 1);
	int libraries = 0, failures = 0;

#ifdef __x86_64__
	libraries = __builtin_cpu_supports("avx512f") ? 2 : __builtin_cpu_supports("fma") != 0;
#endif
	for (int i = 0; i < libraries; i++)
		for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
			failures += !holds(i ? &avx512_library : &avx2_library, &kinds[k], count);
	printf("%d instruction sets, %d failures\n", libraries, failures);
	return libraries ? failures > 0 : UNSUPPORTED;
}
