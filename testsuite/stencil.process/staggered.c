/* Large blocks get unlike offsets in their pages, but are otherwise the C library's. An allocator
   that the linker wraps gets every call.  */
/* { dg-options -O0 "-O2 -fno-pie -no-pie" "-O3 -fchecking" "-O2 -DWRAPS -Wl,--wrap=malloc" } */
/* { dg-additional-sources other/wrapper.c } */
/* { dg-env "" MALLOC_PERTURB_=77 } */
#include "harness.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

enum { CELLS = 100000, LINE = 64, PAGE = 4096, ROUNDS = 300 };

extern int large_calls;

/* Once glibc takes such blocks from its heap, small ones between them must not make that grow. */
static int heap_stays_small(size_t bytes)
{
	static void *volatile block, *volatile small[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		block = malloc(bytes);
		small[i] = malloc(40 + i);
		free(block);
	}
	return mallinfo2().arena < 4 * bytes;
}

int main(int argc, char **argv)
{
	size_t n = arg(argc, argv, 1, CELLS);
	double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b),
	       *zeros = calloc(n, sizeof *a);
	uintptr_t x = (uintptr_t)a % PAGE, y = (uintptr_t)b % PAGE, z = (uintptr_t)zeros % PAGE;

	fprintf(stderr, "offsets: %s\n", x != y && y != z && x != z ? "unlike" : "alike");
	for (size_t cells = n / 40; cells < n / 40 + 4; cells++) {
		double *volatile used = malloc(cells * sizeof *used);

		free(memset(used, 1, cells * sizeof *used));
		used = calloc(cells, sizeof *used);
		PRINT_ARRAY(used, cells);
		if ((uintptr_t)used % LINE)
			fputs("a modest block straddles a line\n", stderr);
	}
	for (size_t i = 0; i < n; i++)
		a[i] = b[i] = (double)(i % 17);
#pragma stencil
	for (size_t i = 1; i < n - 1; i++)
		b[i] = a[i - 1] + a[i + 1] + zeros[i];
	b = realloc(b, 5 * n * sizeof *b);
	PRINT_ARRAY(b, n);
	PRINT_ARRAY(zeros, n);
	free(a);
	free(b);
	free(zeros);

	void *volatile none = calloc(SIZE_MAX / n, 2 * n);

	printf("%d\n", !none);
	errno = 0;
	none = malloc(SIZE_MAX / 8 - n);
	printf("%d %d\n", !none, errno == ENOMEM);
	printf("%d\n", heap_stays_small(n * sizeof *a));
	printf("%d\n", large_calls);
}

/* { dg-final { took-kernel-path; scan-stdout {\n1\n1 1\n1\n} } } */
/* { dg-final { scan-stderr [expr {"-DWRAPS" in $::built(options) ? "alike" : "unlike\n(?!a modest)"}] } } */
