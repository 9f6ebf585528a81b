/* Flags that are narrower than the cells, loaded and stored under masks and at the ends of rows. */
/* { dg-options "-O2" "-O3 -march=native -masm=intel" } */
#include "two_grids.h"

/* The first rows are all fluid, so that some vectors have no idle lane. */
#define MARK(type, real)                                                                      \
	{                                                                                     \
		type *flag = allocate((size_t)n * n * sizeof *flag);                          \
		type *seen = allocate((size_t)n * n * sizeof *seen);                          \
		real *w = allocate((size_t)n * n * sizeof *w);                                \
                                                                                              \
		for (int c = 0; c < n * n; c++) {                                             \
			seen[c] = (type)(int)(60000 * noise() - 30000);                       \
			flag[c] = (type)((int)(60000 * noise() - 30000) | (c < 4 * n));       \
			w[c] = noise();                                                       \
		}                                                                             \
		_Pragma("stencil") for (int t = 0; t < steps; t++) for (int i = 0; i < n - 1; \
									i++) for (int j = 0;  \
										  j < n; j++) \
		{                                                                             \
			int c = i * n + j;                                                    \
                                                                                              \
			if (flag[c] & 1 && flag[c + n] & 1)                                   \
				w[c] = w[c] / 2 + flag[c + n];                                \
			if (w[c] > 0.5)                                                       \
				seen[c + n] = (type)(seen[c + n] * 3 + j);                    \
		}                                                                             \
		PRINT_ARRAY(w, n *n);                                                         \
		PRINT_ARRAY(seen, n *n);                                                      \
		free(flag);                                                                   \
		free(seen);                                                                   \
		free(w);                                                                      \
	}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	MARK(_Bool, float)
	MARK(signed char, double)
	MARK(unsigned char, float)
	MARK(short, float)
	MARK(unsigned short, double)
	MARK(int, double)
}

/* { dg-final { runs-everywhere "9 3" "37 4" "130 5" } } */
/* { dg-final { scan-notes {avx512 kernel: 16 lanes.* 7 contiguous} } } */
