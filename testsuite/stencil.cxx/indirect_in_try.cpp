/* A virtual function in a sweep, within a try block. The third argument picks a law that kernels
   do not hold, since it throws.  */
/* { dg-args "40 6 0" "40 6 1" } */
#include "harness.h"

#include <utility>

struct Law {
	virtual ~Law() = default;
	virtual double flux(double left, double right) const
	{
		return 0.5 * (left + right);
	}
};

struct Strict : Law {
	double flux(double left, double right) const override
	{
		if (left + right > 1.9)
			throw left;
		return left - right;
	}
};

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), steps = arg(argc, argv, 2, 0);
	double *u = (double *)random_doubles(n * n), *v = (double *)random_doubles(n * n);
	Law plain;
	Strict strict;
	const Law &law = arg(argc, argv, 3, 0) ? strict : plain;

	try {
#pragma stencil
		for (int t = 0; t < steps; t++) {
			for (int i = 1; i < n; i++)
				for (int j = 0; j < n; j++)
					v[i * n + j] = law.flux(u[(i - 1) * n + j], u[i * n + j]);
			std::swap(u, v);
		}
	} catch (double value) {
		printf("caught %a\n", value);
	}
	PRINT_ARRAY(u, n * n);
	PRINT_ARRAY(v, n * n);
}

/* { dg-final { with-runs {"40 6 0"} {OMP_NUM_THREADS=3} {took-kernel-path} } } */
/* { dg-final { with-runs {"40 6 1"} {OMP_NUM_THREADS=3} {fell-back "may be called in a sweep"} } } */
