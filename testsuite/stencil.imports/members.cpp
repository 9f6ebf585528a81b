/* Accessors, bounds, constructors, objects that are built in place, and an explicit instantiation.
 */
/* { dg-additional-sources "other/mesh.cpp" } */
#include "harness.h"
#include "other/mesh.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), steps = arg(argc, argv, 2, 0);
	Mesh u(n, noise), v(n, noise);
	Medium<double> medium = { 0.9 };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < u.size() - 1; i++)
			for (int j = 1; j < u.size() - 1; j++) {
				Pair slope = scaled(u.slope(i, j) + Pair(0.01, 0), 0.1);

				v(i, j) = u(i, j) + slope.x + slope.y;
			}
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				u(i, j) = medium.damp(v(i - 1, j));
	}
	print_hash("u", &u(0, 0), sizeof(double) * n * n);
}

/* { dg-final { took-kernel-path; imported size slope scaled Pair damp {operator\(\)} } } */
/* { dg-final { with-runs {"67 12"} {OMP_NUM_THREADS=1} {scan-report {tile_steps=([2-9]|\d\d)}} } } */
