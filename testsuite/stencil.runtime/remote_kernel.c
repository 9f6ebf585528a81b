/* A kernel can be found by its id, and run in another process on copies of its arguments. */
/* { dg-additional-sources support/remote.c } */
#include "harness.h"

void start_server(void);

int main(int argc, char **argv)
{
	start_server();

	int n = arg(argc, argv, 1, 29);
	double *a = random_doubles(n * n), *b = random_doubles(n * n), rate = noise();

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n; j++)
				b[i * n + j] = rate * (a[(i + 1) * n + j] - a[i * n + j - 1]) + t;
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				a[i * n + j] += b[i * n + j];
	}
	PRINT_ARRAY(a, n * n);
	PRINT_ARRAY(b, n * n);
}

/* { dg-final { scan-stderr {\A(served nest 0\nserved nest 1\n){2}stencil: } } } */
