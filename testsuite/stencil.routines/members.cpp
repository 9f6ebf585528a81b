/* Virtual and inline members, templates, objects passed by value, and an exception from a routine.
 */
/* { dg-additional-sources other/solver.cpp } */
/* { dg-options "-O0 -g" "-O2 -flto -fplugin-arg-stencil-routines" } */
#include "harness.h"
#include "other/solver.h"

static void simulate(solver &any, heat &plate, int steps)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		try {
			any.step();
		} catch (int step) {
			printf("%d: %a\n", step, plate.u[plate.n + 1]);
		}
		plate.damp(0.99);
		smooth(plate.n, plate.v, plate.u);
		if (t == 5)
			puts(plate.label("corner ").c_str());
	}
}

int main(int argc, char **argv)
{
	heat plate(arg(argc, argv, 1, 67));

	simulate(plate, plate, arg(argc, argv, 2, 12));
	PRINT_ARRAY(plate.u.data(), plate.u.size());
	return 0;
}

/* { dg-final { took-kernel-path; with-runs {"900 6"} {{}} tiled-in-time } } */
