/* Rows that are updated in place, of each length and alignment. The lanes beyond their ends must
   touch no memory, which here would fault, and must not count in a reduction.  */
/* { dg-additional-options -fplugin-arg-stencil-report=all } */
#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

/* Between two pages that fault, and touching one of them. */
static void *guarded(long bytes, int at_end)
{
	long page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(memory + page, page, PROT_READ | PROT_WRITE);
	return memory + page + (at_end ? page - bytes : 0);
}

static void sweep(int m, float *a, float *b, double *c)
{
	float least = 1e9f;

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int j = 3; j < m - 5; j++)
			b[j] += a[j - 3] - a[j] + a[j + 5];
		for (int j = 1 + t; j < m - 1; j += 2)
			c[j] += 0.25 * (c[j - 1] + c[j + 1]);
		for (int j = 1; j < m - 1; j++) {
			a[j] = a[j] / 2 + (float)c[j] + b[j - 1] * b[j + 1] + j;
			least = a[j] < least ? a[j] : least;
		}
	}
	printf("%d %a\n", m, least);
}

int main(void)
{
	for (int m = 1; m < 190; m++)
		for (int ends = 0; ends < 4; ends++) {
			float *a = guarded(4L * m, ends & 1), *b = guarded(4L * m, ends & 2);
			double *c = guarded(8L * m, ends & 1);

			for (int j = 0; j < m; j++)
				c[j] = b[j] = a[j] = 1 + j * m % 7;
			sweep(m, a, b, c);
			PRINT_ARRAY(a, (size_t)m);
			PRINT_ARRAY(b, (size_t)m);
			PRINT_ARRAY(c, (size_t)m);
		}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-notes ":25:.*avx512 kernel.*ends under masks" } } */
/* { dg-final { scan-notes ":27:.*avx512 kernel.*every other idle; ends under masks" } } */
/* { dg-final { scan-notes ":29:.*avx512 kernel.*ends under masks" } } */
