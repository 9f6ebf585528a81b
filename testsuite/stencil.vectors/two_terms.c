/* A reciprocal in two terms. The first divisors have none, and each meets the dividend that such
   terms would get wrong. The others have them, and meet zeros of both signs.  */
/* { dg-options "-O2" "-O2 -DTYPE=float" } */
#include "harness.h"

#ifndef TYPE
#define TYPE double
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, -2, 2)

enum { ROWS = 6, N = 200, CELLS = ROWS * N };

static const double cases[][2] = {
	{ 0.33, 0x1.ca9b101767dd1p-1 },
	{ 0.85, 0x1.1000000000002p-1 },
	{ 0.35, 0x1.0cccdp-1 },
	{ 0.93, 0x1.5147b6p-1 },
	{ 0.1, -0.0 },
	{ 0.3, -0.0 },
	{ 12, 0.0 },
	{ 1, -0.0 },
};

static void divide(TYPE x, TYPE (*a)[N], TYPE (*b)[N], TYPE (*c)[N])
{
#pragma stencil
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < N; j++) {
			b[i][j] = a[i][j] / x;
			c[i][j] = a[i][j] / x / x / x;
		}
}

int main(void)
{
	for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
		TYPE *a = random_cells(CELLS), *b = random_cells(CELLS), *c = random_cells(CELLS);

		for (int i = 0; i < CELLS; i += 3)
			a[i] = (TYPE)cases[k][1];
		divide((TYPE)cases[k][0], (void *)a, (void *)b, (void *)c);
		PRINT_ARRAY(b, CELLS);
		PRINT_ARRAY(c, CELLS);
		free(a);
		free(b);
		free(c);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { with-runs {{}} {STENCIL_ISA=avx2} {scan-report {speculated=[1-9]\d* redone=0}} } } */
