/* Virtual calls that nest without end stay calls, and so does one that is made for each row. */
/* { dg-options -O2 } */
/* { dg-timeout 60 } */
#include "harness.h"

struct Term {
	virtual double at(double x) const
	{
		return x;
	}
};

template <int weight> struct Sum : Term {
	const Term *a, *b;

	double at(double x) const override
	{
		return a->at(x) + weight * b->at(x);
	}
};

Term leaf;
Sum<1> one;
Sum<2> two;
Sum<3> three;
Sum<4> four;
Sum<5> five;
Sum<6> six;
Term *term = &two;

int main()
{
	enum { N = 60 };
	double *u = (double *)random_doubles(N * N), *v = (double *)random_doubles(N * N);

	one.a = one.b = two.b = &leaf;
	two.a = &one;
#pragma stencil
	for (int t = 0; t < 4; t++) {
		for (int i = 0; i < N; i++) {
			double scale = term->at(0.001 * i);

			for (int j = 1; j < N; j++)
				v[i * N + j] = scale * u[i * N + j - 1];
		}
		for (int k = 0; k < N * N; k++)
			u[k] += v[k];
	}
	PRINT_ARRAY(u, N * N);
}

/* { dg-final { took-kernel-path } } */
