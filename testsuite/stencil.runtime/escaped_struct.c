/* The runtime must get the address of a local struct with a coefficient. The loop as written keeps
   its vectors, though it now needs more checks of overlap than GCC allows by default.  */
/* { dg-options -O3 } */
#include "harness.h"

struct sea {
	double rate, *in[4], *out[4];
};

static void mix(int n, const struct sea *sea)
{
	for (int i = 1; i < n; i++) {
		sea->out[0][i] = sea->in[0][i - 1] + sea->in[1][i] * sea->rate;
		sea->out[1][i] = sea->in[1][i - 1] + sea->in[2][i];
		sea->out[2][i] = sea->in[2][i - 1] + sea->in[3][i];
		sea->out[3][i] = sea->in[3][i - 1] + sea->in[0][i];
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67);
	struct sea sea = { .rate = 0.5 / n };

	for (int k = 0; k < 4; k++) {
		sea.in[k] = random_doubles(n);
		sea.out[k] = random_doubles(n);
	}
#pragma stencil
	for (int t = 0; t < 3; t++)
		mix(n, &sea);
	for (int k = 0; k < 4; k++)
		PRINT_ARRAY(sea.out[k], n);
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { set checked {:12:\d+: optimized: +loop versioned for vectorization} } } */
/* { dg-final { scan-compiler-with -fopt-info-vec 0 $checked } } */
/* { dg-final { set own [recompile-with {-fopt-info-vec --param=vect-max-version-for-alias-checks=10}] } } */
/* { dg-final { judge "keeps the user's limit" [if-match $checked [dict get $own stderr]] } } */
