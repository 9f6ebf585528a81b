/* Lattice Boltzmann, D2Q9 with BGK collisions: flow through a porous channel that is periodic
   along x. Each cell pulls its nine populations, and solid cells bounce them back.
   usage: lbm [nx] [ny] [steps]      large: 2000 1500 24 */
#include "case.h"

enum { Q = 9 };
static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double w[Q] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                            1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

static void stream_and_collide(int nx, int ny, double omega, double push, double src[Q][ny][nx],
                               double dst[Q][ny][nx], char solid[ny][nx])
{
#pragma omp parallel for
    for (int y = 1; y < ny - 1; y++)
        for (int x = 0; x < nx; x++) {
            double f[Q];
            for (int q = 0; q < Q; q++)
                f[q] = src[q][y - cy[q]][(x - cx[q] + nx) % nx];

            if (solid[y][x]) {
                for (int q = 0; q < Q; q++)
                    dst[q][y][x] = f[opposite[q]];
                continue;
            }

            double rho = 0, ux = 0, uy = 0;
            for (int q = 0; q < Q; q++) {
                rho += f[q];
                ux += cx[q] * f[q];
                uy += cy[q] * f[q];
            }
            ux = ux / rho + push;
            uy = uy / rho;
            for (int q = 0; q < Q; q++) {
                double cu = cx[q] * ux + cy[q] * uy;
                double feq = w[q] * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
                dst[q][y][x] = f[q] + omega * (feq - f[q]);
            }
        }
}

int main(int argc, char **argv)
{
    int nx = arg(argc, argv, 1, 113), ny = arg(argc, argv, 2, 71), steps = arg(argc, argv, 3, 13);
    size_t cells = (size_t)nx * ny;
    double *f = doubles(Q * cells, 0.99, 1.01), *g = doubles(Q * cells, 0.99, 1.01);
    char *solid = malloc(cells + 1);
    for (size_t i = 0; i < Q * cells; i++) {
        f[i] *= w[i / cells];
        g[i] *= w[i / cells];
    }
    /* Walls above and below, and a lattice of round grains. */
    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
            int dx = x % 50 - 25, dy = y % 50 - 25;
            solid[(size_t)y * nx + x] = y < 2 || y >= ny - 2 || dx * dx + dy * dy < 100;
        }

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        stream_and_collide(nx, ny, 1.2, 1e-5, (void *)f, (void *)g, (void *)solid);
        double *swap = f;
        f = g;
        g = swap;
    }
    print_seconds_since(start);

    print_hash("f", f, Q * cells * sizeof *f);
    free(f);
    free(g);
    free(solid);
}
