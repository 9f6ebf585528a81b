/* Heat flow with an assert() on each new value.
   large: 3000 3000 10 */
#include "case.h"
#include <assert.h>

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 61), m = arg(argc, argv, 2, 83), steps = arg(argc, argv, 3, 9);
    double *u = doubles((size_t)n * m, 0, 1), *v = doubles((size_t)n * m, 0, 1), start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < m - 1; j++) {
                v[i * m + j] = 0.25 * (u[(i - 1) * m + j] + u[(i + 1) * m + j] + u[i * m + j - 1] + u[i * m + j + 1]);
                assert(v[i * m + j] >= 0);
            }
        double *keep = u; u = v; v = keep;
    }
    print_seconds_since(start);
    print_hash("u", u, (size_t)n * m * sizeof *u);
    return 0;
}
