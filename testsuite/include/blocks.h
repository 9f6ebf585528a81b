/* A main program for `halo` tests that define only `run`, over two grids in uneven blocks with G
   layers of ghosts. Its arguments are the rows, the columns and the steps. The plain build has one
   block, and WRAP gives it the ghosts of a PERIODIC grid.  */
#ifndef BLOCKS_H
#define BLOCKS_H

#include "harness.h"

#include <mpi.h>

#ifndef G
#define G 1
#endif
#ifndef PERIODIC
#define PERIODIC 0
#endif
#ifndef REAL
#define REAL double
#endif

#define GRID(u) REAL(*u)[m + 2 * G]
#define EACH_OWNED(i, j)                \
	for (int i = G; i < n + G; i++) \
		for (int j = G; j < m + G; j++)
#define EACH_HELD(i, j)                     \
	for (int i = 0; i < n + 2 * G; i++) \
		for (int j = 0; j < m + 2 * G; j++)

#ifdef PLAIN
#define WRAP(u) EACH_HELD(i, j) u[i][j] = u[(i - G + n) % n + G][(j - G + m) % m + G]
#else
#define WRAP(u)
#endif

/* Of this rank's first cell in the whole grid, and of that grid. */
static int top, left, rows, columns;

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v));

static void print_whole(MPI_Comm cart, int n, int m, GRID(u))
{
	REAL *mine = calloc((size_t)rows * columns, sizeof *mine),
	     *all = calloc((size_t)rows * columns, sizeof *all);

	EACH_OWNED(i, j) mine[(top + i - G) * columns + left + j - G] = u[i][j];
	MPI_Reduce(mine, all, rows * columns * (int)sizeof *mine, MPI_BYTE, MPI_BOR, 0, cart);
	if (!top && !left && n && m)
		PRINT_ARRAY(all, rows * columns);
	free(mine);
	free(all);
}

int main(int argc, char **argv)
{
	int size, rank, ranks[2] = { 0, 0 }, at[2];
	MPI_Comm cart;

	MPI_Init(&argc, &argv);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Dims_create(size, 2, ranks);
	MPI_Cart_create(MPI_COMM_WORLD, 2, ranks, (int[]){ PERIODIC, PERIODIC }, 0, &cart);
	MPI_Comm_rank(cart, &rank);
	MPI_Cart_coords(cart, rank, 2, at);
	rows = arg(argc, argv, 1, 23);
	columns = arg(argc, argv, 2, 17);
	top = rows * at[0] / ranks[0];
	left = columns * at[1] / ranks[1];

	int n = rows * (at[0] + 1) / ranks[0] - top, m = columns * (at[1] + 1) / ranks[1] - left;
	double(*start)[columns + 2 * G] =
		random_doubles((size_t)(rows + 2 * G) * (columns + 2 * G));
	GRID(u) = allocate((n + 2 * G) * sizeof *u);
	GRID(v) = allocate((n + 2 * G) * sizeof *v);

	/* Boundary values lie only in the ghosts beside the block; all other ghosts are wrong. */
	EACH_HELD(i, j)
	{
		int y = top + i - G, x = left + j - G;
		int is_held = (y < 0 || y >= rows || (i >= G && i < n + G)) &&
			      (x < 0 || x >= columns || (j >= G && j < m + G));

		u[i][j] = is_held ? (REAL)start[y + G][x + G] : 999;
		v[i][j] = -u[i][j];
	}
	run(cart, n, m, arg(argc, argv, 3, 5), u, v);
	print_whole(cart, n, m, u);
	print_whole(cart, n, m, v);
	free(start);
	free(u);
	free(v);
	MPI_Comm_free(&cart);
	MPI_Finalize();
	return 0;
}

#endif
