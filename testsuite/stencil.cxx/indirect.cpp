/* Virtual functions and std::function, called for each cell. The third argument picks a law that
   kernels do not hold: one behind a thunk.  */
/* { dg-args "40 6 0" "40 6 1" "3 2 0" } */
#include "harness.h"

#include <functional>
#include <vector>

struct Law {
	double last = 0;

	virtual ~Law() = default;
	virtual void limit() = 0;
	virtual double flux(double left, double right)
	{
		last = left - right;
		limit();
		return last;
	}
};

struct Capped : Law {
	void limit() override
	{
		last = last > 0.5 ? 0.5 : last;
	}
};

struct Central : Capped {
	double flux(double left, double right) override
	{
		return last = 0.5 * (left + right);
	}
};

struct Named {
	virtual ~Named() = default;
};

struct Second : Named, Capped {
	double flux(double left, double) override
	{
		return last = left;
	}
};

/* No object of it is made, so what it names need not exist. */
extern double absent;

struct Unused : Capped {
	double flux(double, double) override
	{
		return absent;
	}
};

static double half(double x)
{
	return x / 2;
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), steps = arg(argc, argv, 2, 0), kind = arg(argc, argv, 3, 0);
	double *u = (double *)random_doubles(n * n), *v = (double *)random_doubles(n * n);
	double rate = noise();
	Capped capped;
	Central central;
	Second second;
	Law *laws[] = { &capped, &central, &second };
	std::function<double(double)> decays[] = { half, [rate](double x) { return rate * x; } };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		Law &law = *laws[t % 2 * kind];
		std::function<double(double)> &decay = decays[t % 2];

		for (int i = 1; i < n; i++)
			for (int j = 0; j < n; j++)
				v[i * n + j] = law.flux(u[(i - 1) * n + j], u[i * n + j]);
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				u[i * n + j] = decay(v[i * n + j]);
	}
	PRINT_ARRAY(u, n * n);
	printf("%a %a %a\n", capped.last, central.last, second.last);
}

/* { dg-final { took-kernel-path; scan-notes "if this call of 'flux' reaches" } } */
/* { dg-final { with-runs {"40 6 2"} {OMP_NUM_THREADS=3} {ran-generated-code; fell-back "may be called in a sweep"} } } */
