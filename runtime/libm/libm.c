#include "libm.h"
#include "base/settings.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

/* glibc's own, of the release that first had those bounds or a later one; or null. */
static void *bounded[STENCIL_LIBM_FUNCTIONS];

/* Not on first use: a worker would then wait for the loader's lock, which its caller may hold. */
__attribute__((constructor)) static void find_bounded(void)
{
	static const char *const names[] = {
		[STENCIL_EXP] = "exp", [STENCIL_LOG] = "log", [STENCIL_POW] = "pow"
	};
	void *library = dlopen(LIBM_SO, RTLD_LAZY | RTLD_NOLOAD);

	for (int i = 0; i < STENCIL_LIBM_FUNCTIONS && library; i++)
		bounded[i] = dlvsym(library, names[i], "GLIBC_2.29");
}

/* The C library's functions go by the vector unit's mode. fegetround does not read that, and the
   instruction that does waits for all arithmetic before it.  */
static bool rounds_to_nearest(void)
{
#ifdef __x86_64__
	static const volatile double one = 1;

	return one + 0x3p-54 > 1 && one + 0x1p-54 == 1;
#else
	return false;
#endif
}

static double call(int64_t function, void *library, const double *x, const double *y)
{
	return function == STENCIL_POW ? ((double (*)(double, double))library)(*x, *y)
				       : ((double (*)(double))library)(*x);
}

void stencil_libm(double *results, const double *x, const double *y, int64_t count,
		  int64_t function, void *library)
{
	const struct vector_library *vectors =
		settings.isa == STENCIL_AVX512 ? &avx512_library : &avx2_library;
	uint64_t left = UINT64_MAX >> (64 - count);

	if (library == bounded[function] && rounds_to_nearest()) {
		left = 0;
		for (int64_t i = 0; i < count; i += STENCIL_LIBM_LANES)
			left |= (uint64_t)vectors->functions[function](results + i, x + i, y + i)
				<< i;
	}
	for (; left; left &= left - 1) {
		int i = __builtin_ctzll(left);

		results[i] = call(function, library, x + i, y + i);
	}
}
