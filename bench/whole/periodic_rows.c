/* Six chemicals that feed each other in a ring, on a periodic dish whose ghost cells are copied from the
   far side. The rows are 2000 cells long, and the twelve arrays make each 190 KB.
   usage: periodic_rows [n] [steps]      large: 2000 24 */
#include "case.h"

#define EACH(X) X(a, b, c) X(b, c, d) X(c, d, e) X(d, e, f) X(e, f, a) X(f, a, b)
#define DECLARE(x, y, z) double *x = doubles(cells, 0, 1), *x##2 = doubles(cells, 0, 1);
#define REACT(x, y, z)                                                                             \
    x##2 [at] = x[at] * (0.6 + 0.01 * (y[at] - z[at])) +                                           \
                0.1 * (x[at - w] + x[at + w] + x[at - 1] + x[at + 1]);
#define WRAP_ROWS(x, y, z) x[j] = x[n * w + j], x[(n + 1) * w + j] = x[w + j];
#define WRAP_COLUMNS(x, y, z) x[i * w] = x[i * w + n], x[i * w + n + 1] = x[i * w + 1];
#define SWAP(x, y, z) swap = x, x = x##2, x##2 = swap;
#define FREE(x, y, z) free(x), free(x##2);

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21), w = n + 2;
    size_t cells = (size_t)w * w;
    EACH(DECLARE)

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        for (int j = 1; j <= n; j++) {
            EACH(WRAP_ROWS)
        }
        for (int i = 1; i <= n; i++) {
            EACH(WRAP_COLUMNS)
        }
#pragma omp parallel for
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++) {
                int at = i * w + j;
                EACH(REACT)
            }
        double *swap;
        EACH(SWAP)
    }
    print_seconds_since(start);

    print_hash("a", a, cells * sizeof *a);
    print_hash("d", d, cells * sizeof *d);
    EACH(FREE)
}
