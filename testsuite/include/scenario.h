/* A main program for tests that define only `run`, over five cubes of doubles. Its argument is
   their side. It prints the first PRINTED of them.  */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "harness.h"

#include <math.h>
#include <string.h>

/* SHAPE is what follows the first subscript: nothing, [n], [n][n], or constant sizes. */
#define RUN(SHAPE)                                                                              \
	void run(int n, double(*a) SHAPE, double(*b) SHAPE, double(*c) SHAPE, double(*t) SHAPE, \
		 double(*s) SHAPE)
#define FOR(i, first, end) for (int i = first; i < end; i++)
#define DOWN(i, first, last) for (int i = first; i >= last; i--)

#define MAIN                                                                               \
	int main(int argc, char **argv)                                                    \
	{                                                                                  \
		int n = arg(argc, argv, 1, 41);                                            \
		size_t cells = (size_t)(n > 41 ? n * n : 41 * 41) * 41 + 1;                \
		double *cube[5];                                                           \
		FOR(i, 0, 5)                                                               \
		cube[i] = random_doubles(cells);                                           \
		run(n, (void *)cube[0], (void *)cube[1], (void *)cube[2], (void *)cube[3], \
		    (void *)cube[4]);                                                      \
		FOR(i, 0, 5)                                                               \
		{                                                                          \
			if (i < PRINTED)                                                   \
				PRINT_ARRAY(cube[i], cells);                               \
			free(cube[i]);                                                     \
		}                                                                          \
		return 0;                                                                  \
	}

#endif
