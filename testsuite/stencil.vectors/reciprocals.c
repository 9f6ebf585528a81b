/* Division by invariants, with values of every size in a few rows, and in every mode. The first
   nest can run twice, and so speculates. The others read what they write, or branch on a quotient.
 */
/* { dg-options "-O2" "-O2 -DTYPE=float" } */
/* { dg-additional-options -fplugin-arg-stencil-report=all } */
/* { dg-additional-sources other/flush.c } */
#include "harness.h"

#include <fenv.h>
#include <math.h>

#ifndef TYPE
#define TYPE double
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, -2, 2)

enum { ROWS = 6, N = 200, CELLS = ROWS * N, RUNS = 20 };
enum { DIGITS = sizeof(TYPE) == 8 ? 53 : 24, TOP = sizeof(TYPE) == 8 ? 1023 : 127 };

static void divide(TYPE x, TYPE y, TYPE z, TYPE (*a)[N], TYPE (*b)[N], TYPE (*c)[N], TYPE (*d)[N])
{
#pragma stencil
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < N; j++)
			b[i][j] = a[i][j] / x + a[i][j] / y + a[i][j] / z;
#pragma stencil
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < N; j++)
			c[i][j] = c[i][j] * a[i][j] / x + a[i][j] / y + a[i][j] / z;
#pragma stencil
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < N; j++)
			if (!(a[i][j] / x + a[i][j] / y + a[i][j] / z > 0))
				d[i][j] = 1;
}

/* The runs with plain values outlast the runtime's caution. */
static void try(int exponent, TYPE x)
{
	for (int run = 0; run < RUNS; run++) {
		TYPE *a = random_cells(CELLS), *b = random_cells(CELLS), *c = random_cells(CELLS),
		     *d = random_cells(CELLS);

		for (int k = 0; k < N; k++)
			a[N + k] = k % 7 ? (TYPE)ldexp(a[N + k], run ? 0 : exponent) : a[N + k] * 0;
		divide(x, (TYPE)0.3, (TYPE)77.7, (void *)a, (void *)b, (void *)c, (void *)d);
		if (run < 2 || run == RUNS - 1) {
			PRINT_ARRAY(b, CELLS);
			PRINT_ARRAY(c, CELLS);
			PRINT_ARRAY(d, CELLS);
		}
		free(a);
		free(b);
		free(c);
		free(d);
	}
}

static void try_sizes(void)
{
	for (int below = -DIGITS; below < 2 * DIGITS; below += 9)
		try(below - TOP, (TYPE)0.007);
	try(TOP - 3, (TYPE)0.007);
	try(TOP + 3, (TYPE)0.007);
	try(0, (TYPE)-0.007);
	try(0, (TYPE)ldexp(0.7, 20 - TOP));
}

void set_flushing(int bits);

int main(void)
{
	try_sizes();
	fesetround(FE_UPWARD);
	try_sizes();
	fesetround(FE_TONEAREST);
	for (int bits = 1; bits < 4; bits++) {
		set_flushing(bits);
		try_sizes();
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-notes ":25:.*avx512 kernel.*; unchecked reciprocals"; scan-notes ":29:.*avx512 kernel.*; reciprocals"; scan-notes ":33:.*avx512 kernel.*; reciprocals" } } */
/* { dg-final { with-runs {{}} {STENCIL_ISA=avx512} {scan-report {speculated=[1-9]\d* redone=[1-9]}} } } */
