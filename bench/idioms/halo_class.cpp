/* 'halo' on fields that are objects around a std::vector. Without the plugin there is no exchange, so only
   one rank is right.
   ranks: 1
   usage: halo_class [n] [steps]      large: 3000 20 */
#include <mpi.h>
#include <utility>
#include <vector>
#include "case.h"

struct Field {
    int n;
    std::vector<double> cells;
    double &operator[](int c) { return cells[c]; }
};

int main(int argc, char **argv)
{
    int ranks, rank, periodic = 0;
    MPI_Comm line;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &line);
    MPI_Comm_rank(line, &rank);
    int n = arg(argc, argv, 1, 40), steps = arg(argc, argv, 2, 8), rows = n / ranks;
    std::vector<double> first((size_t)(rows + 2) * n);
    for (size_t c = 0; c < first.size(); c++)
        first[c] = (c + (size_t)rank * rows * n) * 7919 % 101;
    Field u{n, first}, next{n, first};

    double start = now();
#pragma stencil halo(u, next) comm(line)
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i <= rows; i++)
            for (int j = 1; j < n - 1; j++)
                next[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
        std::swap(u, next);
    }
    if (rank == 0) {
        print_seconds_since(start);
        print_hash("top", &u[n], (size_t)n / 2 * n * sizeof(double));
    }
    MPI_Finalize();
}
