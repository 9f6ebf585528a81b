/* Output of scalars gets a fence of its own, which ends no tiles. */
/* { dg-final { took-kernel-path } } */
/* { dg-final { scan-dump region "only prints" } } */
/* { dg-final { scan-notes-not "ends the tiles" } } */
#include "harness.h"

int main(void)
{
	int n = 200;
	double *u = random_doubles(n * n), *v = random_doubles(n * n);

#pragma stencil
	for (int t = 0; t < 8; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[i * n + j + 1]);
		double *swap = u;

		u = v;
		v = swap;
		printf("step %d", t);
		for (int k = 0; k < t; k++)
			putchar('.');
		putchar('\n');
	}
	PRINT_ARRAY(u, n * n);
	return 0;
}
