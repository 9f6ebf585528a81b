/* Cells of many members: all of them, some, under a mask, and streamed to the neighbours. */
/* { dg-options "-O2" "-O3 -march=native" } */
#include "harness.h"

#include <math.h>

#define EACH_MEMBER(size) for (int m = 0; m < (size); m++)

#define MIX(type, size)                                                                \
	{                                                                              \
		type *a = random_##type##s((size)*n), *b = random_##type##s((size)*n); \
		_Pragma("stencil") for (int j = 0; j < n; j++)                         \
		{                                                                      \
			type sum = 0;                                                  \
			EACH_MEMBER(size) sum += a[(size)*j + m];                      \
			EACH_MEMBER(size) b[(size)*j + m] = a[(size)*j + m] / sum;     \
		}                                                                      \
		_Pragma("stencil") for (int j = 0; j < n; j++) if (open[j] > 0.05)     \
		{                                                                      \
			type first = b[(size)*j], last = b[(size)*j + (size)-1];       \
			EACH_MEMBER((size)-1)                                          \
			a[(size)*j + m] = b[(size)*j + m] * first + last * (m + 2);    \
		}                                                                      \
		PRINT_ARRAY(a, (size)*n);                                              \
		free(a);                                                               \
		free(b);                                                               \
	}

enum { WIDE = 12, ROW = 5 };

#define EACH_WAY(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6)
#define BOUNCE(m) to[WIDE * (j + (m)-3) + (m)] = cell[6 - (m)]
#define COLLIDE(m) \
	to[WIDE * (j + (m)-3) + (m)] = ((cell[m] * ((m) + 2) - sum) / (sum + 1) + cell[m]) * sum

/* Both branches read every member, and each member goes to another cell. */
static void stream(int n, const double *open, const float *from, float *to)
{
#pragma stencil
	for (int j = ROW; j < n - ROW; j++) {
		const float *cell = from + WIDE * j;

		if (open[j] < 0.1) {
			EACH_WAY(BOUNCE);
			continue;
		}

		float sum = cell[0] + cell[3] * cell[6];

		EACH_WAY(COLLIDE);
	}
}

static void stream_some(int n, const double *open, double *to)
{
#pragma stencil
	for (int j = ROW; j < n - ROW; j++)
		if (open[j] > 0.2) {
			to[WIDE * (j - 2) + 1] +=
				sqrt(open[j]) * open[j - 1] + open[j + 1] / open[j];
			to[WIDE * (j + ROW) + 7] =
				(open[j] - open[j - 1]) / (open[j] + open[j + 1]);
		}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 150);
	double *open = random_doubles(n), *some = random_doubles((size_t)WIDE * n);
	float *from = random_floats((size_t)WIDE * n), *to = random_floats((size_t)WIDE * n);

	MIX(float, 9) MIX(float, 20) MIX(double, 7) stream(n, open, from, to);
	stream_some(n, open, some);
	PRINT_ARRAY(to, WIDE * n);
	PRINT_ARRAY(some, WIDE * n);
	return 0;
}

/* { dg-final { runs-everywhere 16 27 150 333 } } */
/* { dg-final { scan-notes {:40:\d+: .*avx2 kernel: 8 lanes}; scan-dump kernels staged } } */
