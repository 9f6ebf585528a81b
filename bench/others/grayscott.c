/* Gray-Scott reaction and diffusion: two species, with no flux through the walls.
   usage: grayscott [n] [steps]      large: 4000 50 */
#include "case.h"

#define AT(i, j) ((i) * (n + 2) + (j))

static void close_walls(int n, double *c)
{
    for (int k = 1; k <= n; k++) {
        c[AT(0, k)] = c[AT(1, k)];
        c[AT(n + 1, k)] = c[AT(n, k)];
        c[AT(k, 0)] = c[AT(k, 1)];
        c[AT(k, n + 1)] = c[AT(k, n)];
    }
}

static double laplacian(int n, const double *c, int i, int j)
{
    return c[AT(i - 1, j)] + c[AT(i + 1, j)] + c[AT(i, j - 1)] + c[AT(i, j + 1)] - 4 * c[AT(i, j)];
}

static void swap(double **a, double **b)
{
    double *kept = *a;
    *a = *b;
    *b = kept;
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 149), steps = arg(argc, argv, 2, 17);
    size_t cells = (size_t)(n + 2) * (n + 2);
    double *u = doubles(cells, 0.4, 0.6), *v = doubles(cells, 0.2, 0.3);
    double *unew = doubles(cells, 0, 1), *vnew = doubles(cells, 0, 1);
    double du = 0.16, dv = 0.08, feed = 0.035, kill = 0.06, dt = 1;

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        close_walls(n, u);
        close_walls(n, v);
#pragma omp parallel for
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++) {
                double a = u[AT(i, j)], b = v[AT(i, j)], reaction = a * b * b;
                unew[AT(i, j)] = a + dt * (du * laplacian(n, u, i, j) - reaction + feed * (1 - a));
                vnew[AT(i, j)] = b + dt * (dv * laplacian(n, v, i, j) + reaction - (feed + kill) * b);
            }
        swap(&u, &unew);
        swap(&v, &vnew);
    }
    print_seconds_since(start);

    print_hash("u", u, cells * sizeof *u);
    print_hash("v", v, cells * sizeof *v);
    free(u);
    free(v);
    free(unew);
    free(vnew);
}
