/* C leaves open which zero fmax and fmin return, but it must not depend on the number of threads.
 */
#include <math.h>
#include <stdio.h>

int main(void)
{
	double values[66];

	for (int signs = 0; signs < 8; signs++) {
		double most = -1, least = 1;

		for (int i = 0; i < 66; i++)
			values[i] = signs >> i / 22 & 1 ? -0.0 : 0.0;
#pragma stencil
		for (int i = 0; i < 66; i++) {
			most = fmax(most, values[i]);
			least = fmin(values[i], least);
		}
		printf("%g %g\n", fabs(most), fabs(least));
		fprintf(stderr, "(%g %g)", most, least);
	}
	fputc('\n', stderr);
}

/* { dg-final { regexp -line {^\(.*} [dict get [lindex $::runs 0] stderr] on_one_thread } } */
/* { dg-final { scan-stderr ***=$on_one_thread } } */
