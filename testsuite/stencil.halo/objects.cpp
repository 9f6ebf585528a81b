/* `halo` names an object, or a member of one, that holds its cells in a vector. */
/* { dg-options "-O1 -DNAMES=old,next" "-O1 -DNAMES=old.cells,next.cells" } */
/* { dg-additional-options "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -fplugin-arg-stencil-strict=all" } */
/* { dg-do run } */
/* { dg-env RANKS=3 } */
/* { dg-final took-kernel-path } */
#include <cstdio>
#include <mpi.h>
#include <utility>
#include <vector>

enum { ROWS = 12, COLUMNS = 19 };

class Plate {
public:
	std::vector<float> cells;

	explicit Plate(int rows) : cells((rows + 2) * COLUMNS)
	{
	}

	float &at(int i, int j)
	{
		return cells[i * COLUMNS + j];
	}
};

int main(int argc, char **argv)
{
	int ranks, rank, wraps = 0;
	MPI_Comm line;

	MPI_Init(&argc, &argv);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &wraps, 0, &line);
	MPI_Comm_rank(line, &rank);

	int rows = ROWS / ranks;
	Plate old(rows), next(rows);

	for (int i = 1; i <= rows; i++)
		old.at(i, 5) = float(rank * rows + i);
#pragma stencil halo(NAMES) comm(line)
	for (int t = 0; t < 15; t++) {
		for (int i = 1; i <= rows; i++)
			for (int j = 1; j < COLUMNS - 1; j++)
				next.at(i, j) =
					old.at(i - 1, j) + old.at(i + 1, j) + old.at(i, j - 1);
		std::swap(old, next);
	}
	for (int j = 0; !rank && j < COLUMNS; j++)
		std::printf("%a\n", old.at(1, j));
	MPI_Finalize();
}
