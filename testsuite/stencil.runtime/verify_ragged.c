/* The rows of a triangle are shorter than its box. What lies beyond them, be it the program's other
   data or no memory at all, is no concern of STENCIL_VERIFY.  */
/* { dg-env "STENCIL_VERIFY=1 OMP_NUM_THREADS=1" STENCIL_VERIFY=1 } */
#include "harness.h"

#include <sys/mman.h>

enum { N = 700, PAGE = 4096, SLOT = 4 * PAGE };

/* Row I ends at a page that cannot be read, or at one that is still free. */
static double **triangle(void)
{
	double **rows = malloc(N * sizeof *rows);
	char *slots =
		mmap(NULL, N * SLOT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int i = 0; i < N; i++) {
		char *end = slots + i * SLOT + 2 * PAGE;

		if (i % 2)
			mprotect(end, PAGE, PROT_NONE);
		rows[i] = (double *)end - (i + 1);
		for (int j = 0; j <= i; j++)
			rows[i][j] = noise();
	}
	return rows;
}

int main(void)
{
	double **a = triangle(), **b = triangle();

	setvbuf(stdout, (char *)(b[2] + 3), _IOFBF, PAGE);
#pragma stencil
	for (int t = 0; t < 4; t++) {
		for (int i = 2; i < N; i++)
			for (int j = 1; j < i; j++)
				b[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i][j + 1]) / 3;
		printf("step %d\n", t);
		for (int i = 2; i < N; i++)
			for (int j = 1; j < i; j++)
				a[i][j] = b[i][j];
	}
	for (int i = 0; i < N; i += 99)
		PRINT_ARRAY(a[i], i + 1);
	free(a);
	free(b);
}

/* { dg-final { took-kernel-path } } */
