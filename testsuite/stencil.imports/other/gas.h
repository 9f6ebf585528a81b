#include <complex.h>

struct state {
	double mass, momentum;
	float tracer[2];
};

extern double stiffness;

void set_viscosity(double value);
double pressure(double mass);
double smooth(int n, double (*u)[n], int i, int j);
struct state flux(struct state left, const struct state *right, char side);
double complex turn(double complex z, double angle);
double *scratch_at(int i, int j);
void record(int i, int j, double value);
int count_calls(void);
double counted(double x);
double checked(double x);
const char *phase_name(double x);
double halve(double x, int times);
double power(double x, double exponent);
double times_root(double x, double c);
double log_of_own(double x);
double share(void);
/* In limiter.c. */
double limit(double a, double b);
void complain(const char *format, ...);
