/* Operations that kernels do not have. */
#include "two_grids.h"

typedef double pair __attribute__((vector_size(16), aligned(8)));

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	pair *p = (pair *)a;

#pragma stencil
	for (int i = 0; i < n; i++) {
		b[1][i] = a[1][i];
		__asm__ volatile(""); /* { dg-warning "it uses 'asm'" .:17 } */
	}
#pragma stencil
	for (int i = 0; i < n; i++)
		p[i] = p[i] * p[i + 1]; /* { dg-warning "it uses .*vector" } */
}
