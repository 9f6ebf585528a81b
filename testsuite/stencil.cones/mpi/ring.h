/* Ranks in a ring, all with the same data. So one process, its own neighbour, prints the same. */
#include "harness.h"

#include <mpi.h>

#define SWEEP                                \
	for (int i = 1; i <= n; i++)         \
		for (int j = 1; j <= n; j++) \
	v[i][j] = 0.3 * (u[i - 1][j] + u[i][j + 1]) + 0.1 * u[i + 1][j] + 0.3 * u[i][j - 1]
#define SWAP                       \
	__typeof__(u) earlier = u; \
	u = v;                     \
	v = earlier
#define WORLD MPI_COMM_WORLD

static int before, after;

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2]);

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 70), cells = (n + 2) * (n + 2), rank, ranks;
	double *a = random_doubles(cells), *b = random_doubles(cells);

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &ranks);
	before = (rank + ranks - 1) % ranks;
	after = (rank + 1) % ranks;
	run(n, arg(argc, argv, 2, 12), (void *)a, (void *)b);
	if (!rank) {
		PRINT_ARRAY(a, cells);
		PRINT_ARRAY(b, cells);
	}
	return MPI_Finalize();
}
