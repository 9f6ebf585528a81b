/* One cell lies past a flat grid's last row. The rest of its row is the program's other data, and
   no concern of STENCIL_VERIFY.  */
/* { dg-env "STENCIL_VERIFY=1 OMP_NUM_THREADS=1" STENCIL_VERIFY=1 } */
/* { dg-args "40" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0);
	double *u = random_doubles(n * n), total = 0;

#pragma stencil
	for (int t = 0; t < 6; t++) {
		double *c = calloc(n * n + 1, sizeof *c);

		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				c[i * n + j] += u[i * n + j];
		total += c[n * n]++;
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				u[i * n + j] = c[i * n + j] + 1;
		free(c);
	}
	PRINT_ARRAY(u, n * n);
	printf("%a\n", total);
}

/* { dg-final { ran-generated-code } } */
