/* A loaded membrane of uneven stiffness, relaxed for a fixed number of passes. The sweep also sums
   the squared corrections, in order. It has no OpenMP, since a reduction would change that sum.
   usage: sum_in_sweep [n] [passes]      large: 4400 24 */
#include "case.h"

static float relax(int n, int passes, float z[n][n], float next[n][n], float stiff[n][n], float load[n][n])
{
    float misfit = 0;

#pragma stencil
    for (int pass = 0; pass < passes; pass++) {
        misfit = 0;
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                float sides = z[i - 1][j] + z[i + 1][j] + z[i][j - 1] + z[i][j + 1];
                float corners = z[i - 1][j - 1] + z[i - 1][j + 1] + z[i + 1][j - 1] + z[i + 1][j + 1];
                float step = 0.2f * sides + 0.05f * corners + load[i][j] / stiff[i][j] - z[i][j];
                next[i][j] = z[i][j] + 0.9f * step;
                misfit += step * step;
            }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                z[i][j] = next[i][j];
    }
    return misfit;
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 157), passes = arg(argc, argv, 2, 13);
    size_t cells = (size_t)n * n;
    float *z = floats(cells, 0, 1), *next = floats(cells, 0, 1);
    float *stiff = floats(cells, 1, 3), *load = floats(cells, -0.01, 0.01);

    double start = now();
    float misfit = relax(n, passes, (void *)z, (void *)next, (void *)stiff, (void *)load);
    print_seconds_since(start);

    printf("misfit %a\n", misfit);
    print_hash("z", z, cells * sizeof *z);
    free(z);
    free(next);
    free(stiff);
    free(load);
}
