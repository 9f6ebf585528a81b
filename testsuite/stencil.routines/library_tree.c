/* Under the flag, a tree of calls with 512 paths is compiled once, and a parser's conditions are
   not multiplied out.  */
/* { dg-additional-options "-fplugin-arg-stencil-routines -fplugin-arg-stencil-report -w" } */
#include "two_grids.h"

static void level0(int n, double (*a)[n], int skip)
{
	for (int j = skip; j < n; j++)
		a[1][j] = 0.5 * a[1][j] + 1;
}

#define LEVEL(name, below)                               \
	static void name(int n, double(*a)[n], int skip) \
	{                                                \
		for (int way = 0; way < n % 2; way++) {  \
			if (skip > 2)                    \
				puts(#name);             \
			below(n, a, 1);                  \
		}                                        \
		if (n % 3)                               \
			below(n, a, 2);                  \
	}
#define LEVELS(name, below) LEVEL(name##a, below) LEVEL(name##b, name##a) LEVEL(name, name##b)

LEVELS(level3, level0)
LEVELS(level6, level3)
LEVELS(level9, level6)

void whole_tree(int n, double (*a)[n])
{
	level9(n, a, 0);
}

#define SEE(k)                 \
	if (in[i + (k)] > (k)) \
		seen++;
#define SEES(k) SEE(k) SEE((k) + 1) SEE((k) + 2) SEE((k) + 3)
#define PAIR(k) (in[i + (k)] > (k) && in[i + (k) + 32] < 9)
#define PAIRS(k) PAIR(k) || PAIR((k) + 1) || PAIR((k) + 2) || PAIR((k) + 3)

void parse(int n, const char *in, int *out)
{
	for (int i = 0; i < n; i++)
		out[i] = in[i];
	for (int i = 0; i < n; i++) {
		int seen = 0;

		SEES(0) SEES(4) SEES(8) SEES(12) SEES(16) SEES(20) SEES(24);
		if (PAIRS(0) || PAIRS(4) || PAIRS(8) || PAIRS(12) || PAIRS(16) || PAIRS(20) ||
		    PAIRS(24))
			out[i] = in[i + 1] + in[i + 70] + seen;
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		if (t == 1)
			whole_tree(n, a);
	}
}

/* { dg-final { took-kernel-path; scan-notes {passes the limit of combinations of conditions} } } */
/* { dg-final { judge "few nests" [unless-equal 1 [expr {[regexp -all {nest accepted} [compiler-notes]] < 100}]] } } */
