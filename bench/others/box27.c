/* Diffusion with the isotropic 27-point Laplacian: faces, edges and corners each have a weight.
   usage: box27 [n] [steps]      large: 300 30 */
#include "case.h"

static void sweep(int n, double r, double u[n][n][n], double v[n][n][n])
{
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++) {
                double faces = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                               u[i][j][k - 1] + u[i][j][k + 1];
                double edges = u[i - 1][j - 1][k] + u[i - 1][j + 1][k] + u[i + 1][j - 1][k] +
                               u[i + 1][j + 1][k] + u[i - 1][j][k - 1] + u[i - 1][j][k + 1] +
                               u[i + 1][j][k - 1] + u[i + 1][j][k + 1] + u[i][j - 1][k - 1] +
                               u[i][j - 1][k + 1] + u[i][j + 1][k - 1] + u[i][j + 1][k + 1];
                double corners = u[i - 1][j - 1][k - 1] + u[i - 1][j - 1][k + 1] +
                                 u[i - 1][j + 1][k - 1] + u[i - 1][j + 1][k + 1] +
                                 u[i + 1][j - 1][k - 1] + u[i + 1][j - 1][k + 1] +
                                 u[i + 1][j + 1][k - 1] + u[i + 1][j + 1][k + 1];
                v[i][j][k] = u[i][j][k] + r * (14 * faces + 3 * edges + corners - 128 * u[i][j][k]);
            }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 39), steps = arg(argc, argv, 2, 9);
    size_t cells = (size_t)n * n * n;
    double *u = doubles(cells, 0, 1), *v = doubles(cells, 0, 1);
    double courant = 0.2;

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        sweep(n, courant / 30, (void *)u, (void *)v);
        double *swap = u;
        u = v;
        v = swap;
    }
    print_seconds_since(start);

    print_hash("u", u, cells * sizeof *u);
    free(u);
    free(v);
}
