/* A library with a region can be unloaded and loaded again, and is still in the report at exit. */
#include "harness.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
	double *line = random_doubles(1000);

	for (int round = 0; round < 2 && argc > 1; round++) {
		void *library = dlopen(argv[1], RTLD_NOW);
		void (*relax)(int, double *) = dlsym(library, "relax");

		relax(1000, line);
		dlclose(library);
	}
	PRINT_ARRAY(line, 1000);
}

/* { dg-final { with-runs [list [shared-library support/loaded.c]] $::every_thread_count took-kernel-path } } */
