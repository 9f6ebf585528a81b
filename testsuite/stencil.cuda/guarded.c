/* A box around guarded accesses may hold memory that is not the array's. */
#include "harness.h"

#include <sys/mman.h>

int main(void)
{
	enum { CELLS = 512, BYTES = 8 * CELLS };
	double *a = mmap(NULL, (size_t)3 * BYTES, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double *from = random_doubles((size_t)3 * CELLS);

	mprotect(a + CELLS, BYTES, PROT_READ);
	mprotect(a + CELLS + CELLS, BYTES, PROT_NONE);
	for (int i = CELLS; i < 3 * CELLS; i++)
		from[i] = -1;
#pragma stencil target(cuda)
	for (int i = 0; i < 3 * CELLS; i++)
		if (from[i] > 0)
			a[i] += from[i];
	PRINT_ARRAY(a, 2 * CELLS);
	free(from);
	return 0;
}

/* { dg-final { ran-on-cuda } } */
