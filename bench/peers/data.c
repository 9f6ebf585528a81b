/* The examples' seeded data, as a library for the peers that are driven from Python. */
#include "case.h"

double *case_doubles(size_t count, double low, double high)
{
	return doubles(count, low, high);
}

float *case_floats(size_t count, double low, double high)
{
	return floats(count, low, high);
}
