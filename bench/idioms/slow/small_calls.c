/* A short line is smoothed by a function that is called millions of times.
   usage: small_calls [cells]      large: 16 */
#include "case.h"

static __attribute__((noinline)) void smooth(int n, double *v, const double *u)
{
#pragma stencil
    for (int i = 1; i < n - 1; i++)
        v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 64);
    double *u = doubles(n, 0, 1), *v = doubles(n, 0, 1), start = now();

    for (int t = 0; t < 20000000 / n; t++) {
        smooth(n, v, u);
        smooth(n, u, v);
    }
    print_seconds_since(start);
    print_hash("u", u, n * sizeof *u);
    return 0;
}
