/* Jacobi on blocks that the program owns. With -DBY_HAND it makes the exchanges itself.
   usage: mpirun -n P halo [n] [steps] */
#include "case.h"

#include <mpi.h>

#ifdef BY_HAND
static void exchange(MPI_Comm cart, int n, int m, double u[n + 2][m + 2])
{
	MPI_Request requests[4];
	int up, down;

	MPI_Cart_shift(cart, 0, 1, &up, &down);
	MPI_Irecv(&u[0][1], m, MPI_DOUBLE, up, 0, cart, &requests[0]);
	MPI_Irecv(&u[n + 1][1], m, MPI_DOUBLE, down, 0, cart, &requests[1]);
	MPI_Isend(&u[1][1], m, MPI_DOUBLE, up, 0, cart, &requests[2]);
	MPI_Isend(&u[n][1], m, MPI_DOUBLE, down, 0, cart, &requests[3]);
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}
#endif

static void smooth(MPI_Comm cart, int n, int m, int steps, double (*u)[m + 2], double (*v)[m + 2])
{
#ifdef BY_HAND
#pragma stencil
#else
#pragma stencil halo(u, v) comm(cart)
#endif
	for (int t = 0; t < steps; t++) {
		double(*old)[m + 2] = u;

#ifdef BY_HAND
		exchange(cart, n, m, u);
#endif
		for (int i = 1; i <= n; i++)
			for (int j = 1; j <= m; j++)
				v[i][j] = 0.25 *
					  (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
		u = v;
		v = old;
	}
}

int main(int argc, char **argv)
{
	int m = arg(argc, argv, 1, 101), steps = arg(argc, argv, 2, 10), size, rank;
	MPI_Comm cart;

	MPI_Init(&argc, &argv);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){ 0 }, 0, &cart);
	MPI_Comm_rank(cart, &rank);

	int n = m * (rank + 1) / size - m * rank / size;
	size_t row = (size_t)m + 2;
	double *u = doubles((n + 2) * row, 0, rank + 1), *v = doubles((n + 2) * row, 0, rank + 1);

	MPI_Barrier(cart);

	double start = now();

	smooth(cart, n, m, steps, (void *)u, (void *)v);
	MPI_Barrier(cart);
	if (!rank) {
		print_seconds_since(start);
		print_hash("u", u + row, n * row * sizeof *u);
	}
	free(u);
	free(v);
	MPI_Finalize();
	return 0;
}
