#include "gas.h"

#include <stdarg.h>
#include <stdio.h>

#ifndef SHARE
#define SHARE 0.5
#endif

double stiffness = 0.125;

double limit(double a, double b)
{
	return a * b > 0 ? SHARE * (a + b) : 0;
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
}
