/* The host's share: rows in tables, cells that it reads and writes between steps, and its own
   children, among which cs_python must not be.  */
/* { dg-options "-O2 -fplugin-arg-stencil-strict" } */
#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 7, COLUMNS = 9 };

int main(void)
{
	float *u[ROWS], *v[ROWS];

	for (int i = 0; i < ROWS; i++) {
		u[i] = random_floats(COLUMNS);
		v[i] = random_floats(COLUMNS);
	}
	if (!fork())
		_exit(0);
#pragma stencil target(csl)
	for (int t = 0; t < 3; t++) {
		for (int i = 1; i < ROWS - 1; i++)
			for (int j = 1; j < COLUMNS - 1; j++)
				v[i][j] = 0.3f * (u[i - 1][j] + u[i + 1][j] + u[i][j + 1]);
		for (int i = 1; i < ROWS - 1; i++)
			for (int j = 1; j < COLUMNS - 1; j++)
				u[i][j] = v[i][j];
		printf("%a\n", u[3][4]);
		u[2][4] = (float)getpagesize();
	}
	alarm(20);
	while (wait(NULL) > 0)
		puts("a child has ended");
	for (int i = 0; i < ROWS; i++) {
		PRINT_ARRAY(u[i], COLUMNS);
		free(u[i]);
		free(v[i]);
	}
	return 0;
}

/* { dg-final { ran-on-csl } } */
