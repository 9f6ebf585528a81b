/* Whoever can see a grid through another mapping finds it up to date: a viewer that is told by
   output, the host through a second view, and a sweep that reads such a view.  */
/* { dg-options "-O2 -D_GNU_SOURCE" } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=3" OMP_NUM_THREADS=1 } */
/* { dg-final { scan-report {\A(.* runs=1 fallbacks=0.*\n){3}.*reason=".* overlaps another array"} } } */
#include "plate.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { n = 300, BYTES = 2 * n * n * sizeof(double) };

static void tell_viewer(double *u, double *v)
{
	int ready[2], seen[2];

	if (pipe(ready) || pipe(seen))
		abort();
	if (!fork()) {
		close(ready[1]);
		for (char c; read(ready[0], &c, 1) == 1 &&
			     write(seen[1], &c, printf("%a\n", u[n * n / 2 + 9]) > 0) == 1;)
			fflush(stdout);
		_exit(0);
	}

	FILE *to = fdopen(ready[1], "w"), *from = fdopen(seen[0], "r");

#pragma stencil
	for (int t = 1; t <= 40; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
		if (t % 10 == 0) {
			fputc('f', to);
			fflush(to);
			fgetc(from);
		}
	}
	fclose(to);
	wait(NULL);
}

static void probe_view(double *u, double *v, const double *view)
{
	double sum = 0;

#pragma stencil
	for (int t = 0; t < 10; t++) {
		RELAX(n, u, v);
		SWAP(u, v);
		sum += view[n * n / 2 + 9];
	}
	printf("%a\n", sum);
}

static void sweep_view(double *u, double *v, const double *view_of_v)
{
#pragma stencil
	for (int t = 0; t < 10; t++) {
		RELAX(n, u, v);
		RELAX(n, view_of_v, u);
	}
	PRINT_ARRAY(u, n * n);
}

static void sweep_in_place(double *u, const double *view_of_u)
{
#pragma stencil
	RELAX(n, view_of_u, u);
	PRINT_ARRAY(u, n * n);
}

int main(void)
{
	int file = memfd_create("grids", 0);

	if (ftruncate(file, BYTES))
		return 1;

	double *u = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
	       *view = mmap(NULL, BYTES, PROT_READ, MAP_SHARED, file, 0);

	for (int k = 0; k < 2 * n * n; k++)
		u[k] = noise();
	tell_viewer(u, u + n * n);
	probe_view(u, u + n * n, view);
	sweep_view(u, u + n * n, view + n * n);
	sweep_in_place(u, view);
	return 0;
}
