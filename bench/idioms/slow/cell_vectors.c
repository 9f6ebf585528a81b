/* A field of three components as double ***, with the pragma in a step function that the time loop calls.
   usage: cell_vectors [side] [components] [steps]      large: 400 3 60 */
#include "case.h"

static double ***field(int n, int m)
{
    double ***a = malloc(n * sizeof *a);

    for (int i = 0; i < n; i++) {
        a[i] = malloc(n * sizeof **a);
        for (int j = 0; j < n; j++)
            a[i][j] = doubles(m, 0, 1);
    }
    return a;
}

static void step(int n, int m, double ***v, double ***u)
{
#pragma stencil
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 0; k < m; k++)
                v[i][j][k] = 0.25 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k]);
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 400), m = arg(argc, argv, 2, 3), steps = arg(argc, argv, 3, 20);
    double ***u = field(n, m), ***v = field(n, m), start = now();

    for (int t = 0; t < steps; t++) {
        step(n, m, v, u);
        double ***swap = u; u = v; v = swap;
    }
    print_seconds_since(start);
    print_hash("u", u[9][9], m * sizeof ***u);
    return 0;
}
