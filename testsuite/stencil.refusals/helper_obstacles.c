/* Helpers that hold assembly, or are too large. One with its own region joins as a routine. */
/* { dg-options -O0 } */
#include "two_grids.h"

#define TEN(text) text text text text text text text text text text

static double opaque(double x) { __asm__("" : "+m"(x)); return x; }
static double huge(double x) { TEN(TEN(TEN(TEN(x = 0.5 * x + 1; x -= 1;)))) return x; }

static void scale(int n, double *line)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		line[i] *= 2;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = opaque(a[1][i]); /* { dg-warning "it uses 'asm' in 'opaque'" } */
#pragma stencil
	for (int i = 0; i < n; i++)
		b[2][i] = huge(a[2][i]); /* { dg-warning "20000 statements in the helper 'huge'" } */
#pragma stencil
	for (int t = 0; t < steps; t++)
		scale(n, a[3]);
}

/* { dg-final { scan-report {:12: target=cpu runs=9 } } } */
