/* What C++ adds and kernels cannot do stays as written. */
/* { dg-options "-O1 -std=c++20" } */
#include "grids.h"

static int living;

struct counted {
	counted()
	{
		living += 2;
	}
	~counted()
	{
		living--;
	}
};

static double with_destructor(double x)
{
	counted local; /* { dg-warning "it has a variable with a destructor" } */

	return x + 1;
}

struct law {
	virtual double apply(double x) const
	{
		return x / 2 + rand() % 2;
	}
} halving, *rule = &halving;

template <typename T> void hold(int n, T *a)
{
#pragma stencil resident(a) /* { dg-warning "cannot evaluate 'a' in a template" } */
	for (int i = 0; i < n; i++)
		a[i]++;
}

void run(int n, int, grid &u, grid &v)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		u[i] = with_destructor(v[i]);
#pragma stencil
	for (int i = 0; i < n; i++)
		v[i] = rule->apply(u[i]); /* { dg-warning "it calls 'apply', which is virtual" } */
	hold(n, u.data());
	printf("%d\n", living);
}

/* { dg-final { scan-compiler-with -fnon-call-exceptions 0 "its function is built with -fnon-call" } } */
