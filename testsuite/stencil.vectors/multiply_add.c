/* Products are contracted by GCC's rule, and alike in vectors, at the ends of rows and in fused
   nests. The plain build spells out the expected multiply-adds.  */
/* { dg-options "-O2 -march=native -ffp-contract=fast" "-O3 -march=native -ffp-contract=fast" } */
/* { dg-args "" "3" "21" } */
#include "harness.h"

#include <math.h>

#if defined PLAIN && defined __FP_FAST_FMA
#pragma GCC optimize "fp-contract=off"
#define EXPECT(written, expected) (expected)
#else
#define EXPECT(written, expected) (written)
#endif

static inline double hidden(volatile double x)
{
	return x;
}

enum { FORMS = 9 };

int main(int argc, char **argv)
{
	int m = arg(argc, argv, 1, 343);
	double *a = random_doubles(m), *b = random_doubles(m), *c = random_doubles(m);
	double(*out)[m] = (void *)random_doubles((size_t)FORMS * m), s = noise(), t = noise();
	double *between = random_doubles(m), *after = random_doubles(m);

#pragma stencil
	for (int j = 1; j < m - 1; j++) {
		double x = a[j - 1], y = a[j], z = a[j + 1], u = b[j], v = c[j];
		double early = x * v, shared = y * v, stored = z * v;

		out[0][j] = EXPECT(x * y + z * u, fma(x, y, z * u));
		out[1][j] = EXPECT(y * u - early, fma(-x, v, y * u));
		out[2][j] = EXPECT(shared - x, fma(y, v, -x));
		out[3][j] = EXPECT(z - shared, fma(-y, v, z));
		out[4][j] = stored;
		out[5][j] = stored + x;
		out[6][j] = s * t + x;
		out[7][j] = x / 4 + u * v;
		out[8][j] = EXPECT(-(x * z) - u, fma(-x, z, -u));
	}
#pragma stencil
	{
		for (int j = 0; j < m; j++)
			between[j] = a[j] * b[j];
		for (int j = 0; j < m; j++)
			after[j] = between[j] + c[j];
	}
	PRINT_ARRAY(out[0], (size_t)FORMS * m);
	PRINT_ARRAY(after, m);
	for (int j = 0; j < m; j++) {
		a[j] = j & 1 ? 0.0 : -0.0;
		b[j] = j & 2 ? 0.0 : -0.0;
		c[j] = j & 4 ? 1 : -1;
	}
	/* Zeros keep their signs where one multiply-add is subtracted from another. */
#pragma stencil
	for (int j = 1; j < m - 1; j++) {
		double x = a[j], y = a[j + 1], u = b[j], v = c[j], w = c[j - 1];

		out[0][j] = EXPECT(u - (x * v + y) * w, fma(fma(x, v, y), hidden(-w), u));
		out[1][j] = EXPECT(u * v - (y * w + x), fma(u, v, -hidden(fma(y, w, x))));
	}
	PRINT_ARRAY(out[0], 2 * (size_t)m);
	free(a);
	free(b);
	free(c);
	free(out);
	free(between);
	free(after);
}

/* { dg-final { runs-everywhere 343 } } */
