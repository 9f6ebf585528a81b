/* Verification only notes a difference that the GPU's libm may have made. The stand-in has the
   host's, so the program's own is moved by a last place.  */
/* { dg-additional-options -Wl,--wrap=sin } */
#include "harness.h"

#include <math.h>

double __real_sin(double x);
double __wrap_sin(double x);

double __wrap_sin(double x)
{
	return nextafter(__real_sin(x), 2);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 100);
	double *a = random_doubles(n), *b = random_doubles(n);

#pragma stencil target(cuda)
	for (int i = 0; i < n; i++)
		b[i] = sin(a[i]);
	printf("%.6f\n", b[n / 2]);
	free(a);
	free(b);
	return 0;
}

/* { dg-final { with-runs {{}} [list [on-cuda STENCIL_VERIFY=1]] {scan-stderr "note: b.0. is .* which the GPU's libm allows"} } } */
