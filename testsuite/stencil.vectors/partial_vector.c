/* Rows of bytes that fill no vector. The lanes beyond them must touch no memory, which here would
   fault, and must not count in a reduction.  */
/* { dg-additional-options -fplugin-arg-stencil-report=all } */
#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 3 };

static unsigned char *before_gap(int bytes)
{
	long page = sysconf(_SC_PAGESIZE);
	unsigned char *memory =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(memory + page, page, PROT_NONE);
	for (int i = 0; i < page; i++)
		memory[i] = 1 + i * bytes % 251;
	return memory + page - bytes;
}

static void sweep(int m, unsigned char (*a)[m], unsigned char (*b)[m])
{
	unsigned char least = 255;
	int small = 0;

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m; j++)
				b[i][j] += a[i][j ? j - 1 : m - 1] + a[i][j + 1 < m ? j + 1 : 0];
		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m; j++) {
				a[i][j] = b[i][j] | 1;
				least = a[i][j] < least ? a[i][j] : least;
				small += b[i][j] < 100;
			}
	}
	printf("%d %d %d\n", m, least, small);
}

int main(void)
{
	for (int m = 1; m < 70; m++) {
		unsigned char *a = before_gap(ROWS * m), *b = before_gap(ROWS * m);

		sweep(m, (void *)a, (void *)b);
		PRINT_ARRAY(a, (size_t)ROWS * m);
		PRINT_ARRAY(b, (size_t)ROWS * m);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-notes "avx512 kernel.*ends under masks" } } */
