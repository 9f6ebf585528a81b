/* Traps are honoured however they are unmasked, also once the loop has begun. The source never
   divides by zero, though a vector's idle lanes would.  */
/* { dg-options "-O2 -D_GNU_SOURCE" } */
/* { dg-args 0 1 2 } */
/* { dg-final { fell-back "floating-point traps are enabled" } } */
/* { dg-final { with-runs {1 2} {{}} ran-generated-code } } */
#include "plate.h"

#include <fenv.h>

#ifdef __SSE__
#include <xmmintrin.h>
#define UNMASK() \
	_MM_SET_EXCEPTION_MASK(_MM_GET_EXCEPTION_MASK() & ~(_MM_MASK_INVALID | _MM_MASK_DIV_ZERO))
#else
#define UNMASK() feenableexcept(FE_INVALID | FE_DIVBYZERO)
#endif

int main(int argc, char **argv)
{
	int n = 200, mode = arg(argc, argv, 1, 0);
	double *u = random_doubles(n * n), *v = random_doubles(n * n),
	       *depth = random_doubles(n * n);

	for (int k = 0; k < n * n; k++)
		depth[k] = depth[k] < 0.3 ? 0 : depth[k];
	if (mode == 0)
		UNMASK();
#pragma stencil
	for (int t = 0; t < 6; t++) {
		if (mode == 1 && t == 2)
			feenableexcept(FE_INVALID | FE_DIVBYZERO);
		if (mode == 2 && t == 2)
			UNMASK();
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] =
					depth[i * n + j] > 0
						? 0.1 * (u[i * n + j - 1] + u[i * n + j + 1]) /
							  depth[i * n + j]
						: 0;
		SWAP(u, v);
	}
	PRINT_ARRAY(u, n * n);
	return 0;
}
