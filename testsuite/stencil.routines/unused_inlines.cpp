/* Inline functions that nothing uses may name what no file defines. Those that are used may call
   other files, and are routines all the same.  */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
/* { dg-options -O0 -O2 } */
#include "harness.h"

#include <memory>

void absent(int);
extern int missing;

struct Scheme {
	virtual ~Scheme() = default;
	virtual void step(int n, const double *from, double *to) = 0;
};

struct Unused : Scheme {
	void step(int n, const double *from, double *to) override
	{
		for (int i = 0; i < n; i++)
			to[i] = from[i];
		absent(n);
	}
};

/* It names the missing function only through a table of virtual functions. */
inline Scheme *make_unused(int)
{
	return new Unused;
}

inline double scaled(double x)
{
	return missing * x;
}

inline double never_called()
{
	Scheme *(*make)(int) = make_unused;
	double (*law)(double) = scaled;

	return make(0) ? law(1) : 0;
}

extern "C" int getpagesize() noexcept;

struct Smooth : Scheme {
	void step(int n, const double *from, double *to) override
	{
		if (!n)
			printf("%d\n", getpagesize());
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < n; j++)
				to[i * n + j] =
					0.5 * (from[(i - 1) * n + j] + from[(i + 1) * n + j]);
	}
};

static double half(double x)
{
	return x / 2;
}

double (*decay)(double) = half;

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), steps = arg(argc, argv, 2, 0);
	double *u = (double *)random_doubles(n * n), *v = (double *)random_doubles(n * n);
	std::unique_ptr<Scheme> scheme = std::make_unique<Smooth>();

#pragma stencil
	for (int t = 0; t < steps; t++) {
		scheme->step(n, u, v);
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				u[i * n + j] = decay(v[i * n + j]);
	}
	PRINT_ARRAY(u, n * n);
}

/* { dg-final { took-kernel-path; with-runs {"900 6"} {{}} tiled-in-time } } */
