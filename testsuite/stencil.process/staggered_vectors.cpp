/* `new` is staggered too, and still throws. */
/* { dg-options -O0 "-O2 -fchecking" "-O2 -fplugin-arg-stencil-disable=stagger" } */
#include "harness.h"

#include <cstdint>
#include <new>
#include <vector>

int main(int argc, char **argv)
{
	size_t n = arg(argc, argv, 1, 100000);
	std::vector<double> a(n, 0.3);
	double *b = new double[n]();

	fprintf(stderr, "offsets: %s\n",
		(uintptr_t(b) - uintptr_t(a.data())) % 4096 ? "unlike" : "alike");
#pragma stencil
	for (size_t i = 1; i < n - 1; i++)
		b[i] = a[i - 1] + a[i + 1] * double(i);
	PRINT_ARRAY(b, n);
	delete[] b;
	try {
		a.reserve(a.max_size() - n);
	} catch (const std::bad_alloc &) {
		puts("no memory");
	}
}

/* { dg-final { took-kernel-path; scan-stdout "no memory" } } */
/* { dg-final { scan-stderr [expr {[string match *disable* $::built(options)] ? "alike" : "unlike"}] } } */
