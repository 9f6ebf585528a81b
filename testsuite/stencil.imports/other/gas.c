#include "gas.h"

#include <math.h>
#include <stdio.h>

#ifndef BIAS
#define BIAS 0.25
#endif

static double viscosity, scratch[80][80];
static int calls;

void set_viscosity(double value)
{
	viscosity = value;
}

double pressure(double mass)
{
	return stiffness * mass * mass + BIAS;
}

double smooth(int n, double (*u)[n], int i, int j)
{
	static const int down[] = { -1, 1, 0, 0 }, right[] = { 0, 0, -1, 1 };
	double sum = 0;

	for (int k = 0; k < 4; k++)
		sum += limit(u[i + down[k]][j + right[k]], pressure(u[i][j]));
	return viscosity * sum;
}

struct state flux(struct state left, const struct state *right, char side)
{
	left.mass = 0.5 * (left.mass + right->mass);
	left.momentum = side == 'l' ? left.momentum : 0.5 * right->momentum;
	left.tracer[1] = 0.5f * (left.tracer[0] - right->tracer[1]);
	return left;
}

double complex turn(double complex z, double angle)
{
	return z * (1 - angle * angle / 2 + angle * I);
}

double *scratch_at(int i, int j)
{
	return &scratch[i][j];
}

void record(int i, int j, double value)
{
	scratch[i][j] = value;
}

int count_calls(void)
{
	return calls;
}

double counted(double x)
{
	calls++;
	return x;
}

double checked(double x)
{
	if (fabs(x) > 1e3)
		complain("%a is large\n", x);
	return 0.9 * x;
}

const char *phase_name(double x)
{
	return x > 0 ? "water" : "ice";
}

double halve(double x, int times)
{
	return times ? halve(x / 2, times - 1) : x;
}

double power(double x, double exponent)
{
	return pow(x, exponent);
}

double times_root(double x, double c)
{
	return x * cbrt(c);
}

double log_of_own(double x)
{
	double base = 0.7;

	if (isnan(x))
		fprintf(stderr, "no number\n");
	return pow(x, 2) * log(base);
}

double share(void)
{
	return 2;
}
