/* A loop that keeps each step's line in a history is still a time loop. A loop over characters in
   its output helper is no sweep, and gets no warning.  */
#include "harness.h"

static void next_name(char *digit)
{
	for (; *digit == '9'; digit--)
		*digit = '0';
	++*digit;
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 301), steps = 12;
	double *h = random_doubles(n), *flux = random_doubles(n),
	       *history = random_doubles(n * steps);
	char name[] = "f00";

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n - 1; i++)
			flux[i] = (h[i] + h[i + 1]) / 2;
		for (int i = 1; i < n - 1; i++)
			h[i] -= 0.1 * (flux[i] - flux[i - 1]);
		for (int i = 0; i < n; i++)
			history[t * n + i] = h[i];
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			h[i] *= 0.9;
		next_name(name + 2);
	}
	puts(name);
	PRINT_ARRAY(history, n * steps);
	PRINT_ARRAY(h, n);
}

/* { dg-final { scan-notes-not {'t' sequential} } } */
