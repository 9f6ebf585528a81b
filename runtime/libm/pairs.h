/* Arithmetic in two doubles. The file that includes this defines VECTOR and fused. */
#include <string.h>

/* The high part is a multiple of 2^-42, so that its products with exponents are exact. */
#define LN2_HIGH 0x1.62e42fefa38p-1
#define LN2_LOW (0x1.ef35793c7673p-45)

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

/* BITS are those of a real, moved so that a new binade begins where its table does. */
VECTOR static reals exponent_of(words bits)
{
	return (reals)(bits >> 52 | (words)all(0x1p52)) - (0x1p52 + 1024);
}
