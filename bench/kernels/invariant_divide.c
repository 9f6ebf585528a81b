/* A pollutant that drifts and spreads, written from the formula: four divisions by the mesh sizes at each
   point. Time tiles remove the memory traffic, and the divider is what is left.
   usage: invariant_divide [n] [steps]      large: 5000 16 */
#include "case.h"

static void drift(int n, int steps, double dx, double dy, double dt, double *c, double *next)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                double here = c[i * n + j], west = c[i * n + j - 1], east = c[i * n + j + 1];
                double north = c[(i - 1) * n + j], south = c[(i + 1) * n + j];
                next[i * n + j] = here + dt * ((west - 2 * here + east) / (dx * dx) +
                                               (north - 2 * here + south) / (dy * dy) -
                                               (here - west) / dx - (here - north) / dy);
            }
        double *swap = c;
        c = next;
        next = swap;
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *c = doubles(cells, 0, 1), *next = doubles(cells, 0, 1);

    double start = now();
    drift(n, steps, 3.0 / n, 7.0 / n, 1.0 / n / n, c, next);
    print_seconds_since(start);

    print_hash("c", steps % 2 ? next : c, cells * sizeof *c);
    free(c);
    free(next);
}
