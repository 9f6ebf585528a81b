/* Groundwater in strips, one to a rank, with the program's own exchange of ghost rows at every step.
   It is pure MPI: one rank to a core, and OMP_NUM_THREADS unset.
   usage: mpirun -n P own_exchange [n] [steps]      large: 6000 48      ranks: 2 */
#include "case.h"
#include <mpi.h>

static void seep(int rows, int n, int steps, int above, int below, double *head, double *next)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
        MPI_Sendrecv(head + n, n, MPI_DOUBLE, above, 0, head + (rows + 1) * n, n, MPI_DOUBLE, below,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(head + rows * n, n, MPI_DOUBLE, below, 1, head, n, MPI_DOUBLE, above, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 1; i <= rows; i++)
            for (int j = 1; j < n - 1; j++)
                next[i * n + j] = 0.4 * head[i * n + j] + 1e-4 +
                                  0.1 * (head[(i - 1) * n + j] + head[(i + 1) * n + j]) +
                                  0.2 * (head[i * n + j - 1] + head[i * n + j + 1]);
        double *swap = head;
        head = next;
        next = swap;
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21), rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int rows = n * (rank + 1) / ranks - n * rank / ranks;
    size_t cells = (size_t)(rows + 2) * n;
    double *head = doubles(cells, rank, rank + 1), *next = doubles(cells, 0, 1);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    seep(rows, n, steps, rank ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
         head, next);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        print_seconds_since(start);
        print_hash("head", steps % 2 ? next : head, cells * sizeof *head);
    }
    free(head);
    free(next);
    MPI_Finalize();
}
