/* `new` throws while sweeps are queued. The handler sees their work, and frees their grid. */
/* { dg-final { took-kernel-path } } */
#include "flat_grids.h"

#include <new>
#include <vector>

struct Witness {
	const double *cell;

	~Witness()
	{
		printf("%a\n", *cell);
	}
};

void run(int n, int steps, double *u, double *v)
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		try {
			std::vector<double> next(size_t(n) * n + t / 4);

			EACH_FLAT_CELL(i, j) next[i * n + j] = MEAN(u, i * n + j);
			EACH_FLAT_CELL(i, j) u[i * n + j] = next[i * n + j];
			if (t % 3 == 1) {
				Witness witness = { u + n + 1 };
				std::vector<double> huge(size_t(1) << (55 + t % 2));

				v[0] = huge[t];
			}
		} catch (const std::bad_alloc &) {
			v[t % n] = u[n + 1];
		}
}
