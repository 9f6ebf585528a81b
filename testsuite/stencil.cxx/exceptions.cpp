/* Destructors and handlers see the grids up to date, and the scalars that the nests leave. */
/* { dg-options "-O0 -D_GLIBCXX_NO_ASSERTIONS" "-O2" } */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "grids.h"

struct watcher {
	const double &cell;

	~watcher()
	{
		printf("leaving %a\n", cell);
	}
};

static void check(int t, int last)
{
	if (t == last)
		throw t;
}

void run(int n, int steps, grid &u, grid &v)
{
	double largest = -1;

	try {
#pragma stencil
		for (int t = 0;; t++) {
			watcher watch = { u[n + 1] };

			SWEEP(u, v);
			try {
				largest = 0;
				EACH_INNER_CELL
				{
					v[i * n + j] = AVERAGE(u);
					largest = v[i * n + j] > largest ? v[i * n + j] : largest;
				}
				check(t, steps);
				largest = -2;
				if (t == 1)
					throw "early";
			} catch (const char *) {
				u[n + 1] += 1;
			}
		}
	} catch (int t) {
		printf("step %d: %a %a\n", t, largest, v[n + 1]);
	}
}

/* { dg-final took-kernel-path } */
