/* The time loop swaps two whole grid objects, each a vector and its size, with std::swap.
   usage: swap_objects [n] [steps]      large: 5000 32 */
#include <cassert>
#include <utility>
#include <vector>
#include "case.h"

class Grid {
    std::vector<double> cells;

public:
    int n;
    explicit Grid(int side) : cells((size_t)side * side), n(side)
    {
        for (double &x : cells)
            x = noise();
    }
    double &operator()(int i, int j)
    {
        return cells[i * n + j];
    }
};

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 101), steps = arg(argc, argv, 2, 7);
    Grid u(n), next(n);

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                next(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
        std::swap(u, next);
    }
    print_seconds_since(start);

    print_hash("u", &u(0, 0), (size_t)n * n * sizeof(double));
}
