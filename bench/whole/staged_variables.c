/* A three-stage scheme for four variables kept in one array, variable outermost, with a power law in the
   flux.
   usage: staged_variables [n] [steps]      large: 1500 6 */
#include "case.h"
#include <math.h>

#define Q(a, v, i, j) a[((v) * n + (i)) * n + (j)]
#define PRESSURE(x) pow(x, 1.4)

static void stage(int n, int di, int dj, double dt, const double *from, const double *at, double *to,
                  double *flux, double *rate)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double face[4];
            for (int v = 0; v < 4; v++)
                face[v] = (Q(at, v, i, j) + Q(at, v, i - di, j - dj)) / 2;
            double speed = face[1] / face[0];
            Q(flux, 0, i, j) = face[1];
            Q(flux, 1, i, j) = face[1] * speed + PRESSURE(face[3]);
            Q(flux, 2, i, j) = face[2] * speed;
            Q(flux, 3, i, j) = face[3] * speed;
        }
    for (int v = 0; v < 4; v++)
        for (int i = 1; i < n - 2; i++)
            for (int j = 1; j < n - 2; j++)
                Q(rate, v, i, j) = Q(flux, v, i, j) - Q(flux, v, i + di, j + dj);
    for (int v = 0; v < 4; v++)
        for (int i = 1; i < n - 2; i++)
            for (int j = 1; j < n - 2; j++)
                Q(to, v, i, j) = Q(from, v, i, j) + dt * Q(rate, v, i, j);
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 61), steps = arg(argc, argv, 2, 5);
    size_t cells = (size_t)4 * n * n;
    double *q = doubles(cells, 1, 1.1), *half = doubles(cells, 1, 1.1);
    double *flux = doubles(cells, 0, 1), *rate = doubles(cells, 0, 1), dt = 0.001;

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        stage(n, 0, 1, dt / 3, q, q, half, flux, rate);
        stage(n, 0, 1, dt / 2, q, half, half, flux, rate);
        stage(n, 0, 1, dt, q, half, q, flux, rate);
        stage(n, 1, 0, dt / 3, q, q, half, flux, rate);
        stage(n, 1, 0, dt / 2, q, half, half, flux, rate);
        stage(n, 1, 0, dt, q, half, q, flux, rate);
    }
    print_seconds_since(start);

    print_hash("q", q, cells * sizeof *q);
}
