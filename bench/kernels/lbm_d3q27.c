/* An ordinary D3Q27 lattice Boltzmann step with bounce-back.
   large: 110 */
#include "case.h"

#define Q 27
#define AT(q, i, j, k) ((((size_t)(q) * n + (i)) * n + (j)) * n + (k))

static const int cx[Q] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const int cy[Q] = {-1, -1, -1, 0, 0, 0, 1, 1, 1, -1, -1, -1, 0, 0, 0, 1, 1, 1, -1, -1, -1, 0, 0, 0, 1, 1, 1};
static const int cz[Q] = {-1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1};
static const double weight[4] = {8. / 27, 2. / 27, 1. / 54, 1. / 216};

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 24);
    size_t cells = (size_t)n * n * n;
    double *f = doubles(Q * cells, 0.03, 0.04), *g = doubles(Q * cells, 0.03, 0.04);
    char *solid = malloc(cells);

    for (size_t c = 0; c < cells; c++)
        solid[c] = noise() < 0.1;
    double start = now();
#pragma stencil
    for (int t = 0; t < 3; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++) {
                    double p[Q], rho = 0, ux = 0, uy = 0, uz = 0;

                    for (int q = 0; q < Q; q++) {
                        p[q] = f[AT(q, i - cx[q], j - cy[q], k - cz[q])];
                        rho += p[q];
                        ux += cx[q] * p[q];
                        uy += cy[q] * p[q];
                        uz += cz[q] * p[q];
                    }
                    ux /= rho, uy /= rho, uz /= rho;
                    if (solid[(i * n + j) * n + k])
                        for (int q = 0; q < Q; q++)
                            g[AT(q, i, j, k)] = p[Q - 1 - q];
                    else
                        for (int q = 0; q < Q; q++) {
                            double w = weight[cx[q] * cx[q] + cy[q] * cy[q] + cz[q] * cz[q]];
                            double cu = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
                            double square = ux * ux + uy * uy + uz * uz;

                            g[AT(q, i, j, k)] =
                                p[q] + 1.2 * (w * rho * (1 + cu + 0.5 * cu * cu - 1.5 * square) - p[q]);
                        }
                }
        double *swap = f; f = g; g = swap;
    }
    print_seconds_since(start);
    print_hash("f", f, Q * cells * sizeof *f);
    return 0;
}
