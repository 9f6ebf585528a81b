/* A plate that relaxes, for tests of what happens around a region. */
#ifndef PLATE_H
#define PLATE_H

#include "harness.h"

/* One Jacobi sweep of the N by N grid U into V. */
#define RELAX(n, u, v)                                                               \
	for (int i = 1; i < (n)-1; i++)                                              \
		for (int j = 1; j < (n)-1; j++)                                      \
	(v)[i * (n) + j] = 0.25 * ((u)[(i - 1) * (n) + j] + (u)[(i + 1) * (n) + j] + \
				   (u)[i * (n) + j - 1] + (u)[i * (n) + j + 1])

#define SWAP(a, b)                  \
	do {                        \
		double *kept = (a); \
		(a) = (b);          \
		(b) = kept;         \
	} while (0)

#endif
