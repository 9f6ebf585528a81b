/* A row with an accumulator has idle lanes at its ends. What they store again, from loads under a
   condition, must be what is there.  */
/* { dg-options "-O2" "-O3 -march=native" } */
#include "harness.h"

#include <math.h>

static void relax(int n, const float *open, const float *u, float *v, double *w)
{
	float largest = 0;
	double total = 0;
	int count = 0;

#pragma stencil
	for (int i = 1; i < n - 1; i++)
		if (open[i] > 0.3F) {
			v[i] = 0.5F * (u[i - 1] + u[i + 1]);
			largest = fabsf(v[i]) > largest ? fabsf(v[i]) : largest;
		}
#pragma stencil
	for (int i = 1; i < n - 1; i++) {
		w[i] = open[i] > 0.3F ? u[i - 1] * v[i + 1] : 2;
		count += w[i] > 0.25;
		total += w[i] * open[i];
	}
	printf("%a %a %d\n", largest, total, count);
}

int main(void)
{
	for (int n = 10; n < 300; n += 7) {
		float *open = random_floats(n), *u = random_floats(n), *v = random_floats(n);
		double *w = random_doubles(n);

		relax(n, open, u, v, w);
		PRINT_ARRAY(v, n);
		PRINT_ARRAY(w, n);
	}
	return 0;
}

/* { dg-final { runs-everywhere "" } } */
