/* A loaded membrane, relaxed in place in reading order for a fixed number of sweeps. Each point waits
   for its left neighbour, so the plain loop runs at the latency of that chain.
   usage: inplace_relax [n] [sweeps]      large: 5000 12 */
#include "case.h"

#define RELAX(i, j)                                                                                \
    (z[i][j] = -0.5 * z[i][j] +                                                                    \
               0.375 * (z[(i) - 1][j] + z[i][(j) - 1] + z[i][(j) + 1] + z[(i) + 1][j] - 1e-3))

static void relax(int n, int sweeps, double z[n][n])
{
#pragma stencil
    for (int s = 0; s < sweeps; s++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                RELAX(i, j);
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), sweeps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *z = doubles(cells, 0, 1);

    double start = now();
    relax(n, sweeps, (void *)z);
    print_seconds_since(start);

    print_hash("z", z, cells * sizeof *z);
    free(z);
}
