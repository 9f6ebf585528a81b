/* A scalar that is set under invariant flags is not carried, even where no flag holds. One that is
   also used between two such settings is.  */
/* { dg-args "0" "1" "2" } */
#include "harness.h"

enum { N = 67 };

int main(int argc, char **argv)
{
	int mode = arg(argc, argv, 1, 0);
	double(*u)[N] = (void *)random_doubles(N * N), (*a)[N] = (void *)random_doubles(N * N);
	double factor = noise(), early = noise();

#pragma stencil
	for (int i = 0; i < N; i++)
		for (int j = 1; j < N; j++) {
			if (mode == 1)
				factor = a[i][j];
			if (mode == 2)
				factor = a[i][j - 1] * a[i][j];
			u[i][j] *= factor;
		}
#pragma stencil
	for (int y = 0; y < N; y++)
		for (int x = 1; x < N; x++) {
			if (mode == 1)
				early = a[y][x];
			u[y][x] += early;
			if (mode == 2)
				early = a[y][x - 1];
		}
	PRINT_ARRAY(u[0], N * N);
	printf("%a\n", early);
	free(u);
	free(a);
}

/* { dg-final { scan-notes "lanes across 'j'"; scan-notes-not "lanes across 'x'" } } */
