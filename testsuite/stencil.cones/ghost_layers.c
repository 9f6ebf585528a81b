/* Both sides' ghosts in one loop, of a width that is a variable; and an outlet that is scaled by
   its own sum.  */
/* { dg-options "-O2 -DFILL=wrap" "-O2 -DFILL=reflect" "-O2 -DFILL=columns" "-O2 -DFILL=outlet" } */
#include "harness.h"

#define AT(u, i, j) (u)[(i) * (nx + 2 * ng) + (j)]

static inline void wrap(int nx, int ny, int ng, double *u)
{
	for (int i = ng; i < ny + ng; i++)
		for (int g = 0; g < ng; g++) {
			AT(u, i, g) = AT(u, i, nx + g);
			AT(u, i, nx + ng + g) = AT(u, i, ng + g);
		}
	for (int g = 0; g < ng; g++)
		for (int j = 0; j < nx + 2 * ng; j++) {
			AT(u, g, j) = AT(u, ny + g, j);
			AT(u, ny + ng + g, j) = AT(u, ng + g, j);
		}
}

static inline void reflect(int nx, int ny, int ng, double *u)
{
	for (int g = 0; g < ng; g++)
		for (int j = 0; j < nx + 2 * ng; j++) {
			AT(u, ng - 1 - g, j) = -AT(u, ng + g, j);
			AT(u, ny + ng + g, j) = -AT(u, ny + ng - 1 - g, j);
		}
}

static inline void columns(int nx, int ny, int ng, double *u)
{
	for (int i = ng; i < ny + ng; i++)
		for (int g = 0; g < ng; g++) {
			AT(u, i, ng - 1 - g) = AT(u, i, ng + g);
			AT(u, i, nx + ng + g) = AT(u, i, nx + ng - 1 - g);
		}
}

static inline void outlet(int nx, int ny, int ng, double *u)
{
	double flow = 0;

	for (int j = ng; j < nx + ng; j++)
		flow += AT(u, ny + ng - 1, j);
	for (int j = ng; j < nx + ng; j++)
		AT(u, ny + ng, j) = AT(u, ny + ng - 1, j) / flow;
}

int main(int argc, char **argv)
{
	int nx = arg(argc, argv, 1, 300), ny = arg(argc, argv, 2, 420), ng = arg(argc, argv, 3, 2);
	int cells = (nx + 2 * ng) * (ny + 2 * ng);
	double *u = random_doubles(cells), *v = random_doubles(cells);

#pragma stencil
	for (int t = 0; t < 8; t++) {
		for (int i = ng; i < ny + ng; i++)
			for (int j = ng; j < nx + ng; j++)
				AT(v, i, j) = 0.25 * (AT(u, i - 2, j - 1) + AT(u, i + 2, j) +
						      AT(u, i, j - 2) + AT(u, i + 1, j + 2));
		FILL(nx, ny, ng, v);

		double *old = u;

		u = v;
		v = old;
	}
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
}

/* { dg-final { with-runs {"4 3 3" "19 25 4" "300 420 2"} {OMP_NUM_THREADS=1 OMP_NUM_THREADS=3} took-kernel-path } } */
/* { dg-final { with-runs {"300 420 2"} {OMP_NUM_THREADS=1} {scan-report { tile_steps=[4-9]}} } } */
