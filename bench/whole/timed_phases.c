/* Sound in a room, on a staggered grid, with a stopwatch around each of its two phases, as
   benchmarks and production codes have. The clock is read at every step, but touches no grid.
   usage: timed_phases [n] [steps]      large: 4200 24 */
#include "case.h"

static double velocity_seconds, pressure_seconds;

static void sound(int n, int steps, double p[n][n], double vx[n][n], double vy[n][n])
{
#pragma stencil nowait(now)
    for (int t = 0; t < steps; t++) {
        double t0 = now();
#pragma omp parallel for
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n - 1; j++) {
                vx[i][j] -= 0.4 * (p[i + 1][j] - p[i][j]);
                vy[i][j] -= 0.4 * (p[i][j + 1] - p[i][j]);
            }
        double t1 = now();
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                p[i][j] -= 0.4 * (vx[i][j] - vx[i - 1][j] + vy[i][j] - vy[i][j - 1]);
        double t2 = now();
        velocity_seconds += t1 - t0;
        pressure_seconds += t2 - t1;
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *p = doubles(cells, -1, 1), *vx = doubles(cells, -1, 1), *vy = doubles(cells, -1, 1);

    double start = now();
    sound(n, steps, (void *)p, (void *)vx, (void *)vy);
    print_seconds_since(start);
    fprintf(stderr, "velocity %.3f, pressure %.3f\n", velocity_seconds, pressure_seconds);

    print_hash("p", p, cells * sizeof *p);
    free(p);
    free(vx);
    free(vy);
}
