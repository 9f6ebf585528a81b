/* A dye that spreads and fades in a tank. The whole grid is swept by one loop over the cell number,
   and neighbours are a row or a plane away.
   usage: one_long_loop [n] [steps]      large: 280 32 */
#include "case.h"

static void spread(int n, int steps, double *dye, double *next)
{
    int row = n, plane = n * n;

#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int c = plane; c < plane * (n - 1); c++) {
            next[c] = 0.399 * dye[c] + 0.1 * (dye[c - 1] + dye[c + 1] + dye[c - row] + dye[c + row] +
                                              dye[c - plane] + dye[c + plane]);
        }
        double *swap = dye;
        dye = next;
        next = swap;
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 37), steps = arg(argc, argv, 2, 11);
    size_t cells = (size_t)n * n * n;
    double *a = doubles(cells, 0, 1), *b = doubles(cells, 0, 1);

    double start = now();
    spread(n, steps, a, b);
    print_seconds_since(start);

    print_hash("a", a, cells * sizeof *a);
    print_hash("b", b, cells * sizeof *b);
    free(a);
    free(b);
}
