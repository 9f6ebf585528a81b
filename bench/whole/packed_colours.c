/* Voltage over a drifting charge, by red-black sweeps. Each colour is packed in an array of its own, half
   as wide as the sheet. The charge is not packed: one loop walks it by j, the others by 2 j less a parity.
   The size is a constant, which matters; -DN=202 makes it small.
   usage: packed_colours [steps]      large: 8 */
#include "case.h"

#ifndef N
#define N 4400
#endif
enum { n = N, m = n / 2 + 2, w = n + 2 };

static void colour(int first, double *mine, const double *other, const double *q)
{
#pragma omp parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n / 2; j++) {
            int side = (i + first) & 1;
            mine[i * m + j] = 0.25 * (other[(i - 1) * m + j] + other[(i + 1) * m + j] +
                                      other[i * m + j - side] + other[i * m + j + 1 - side] +
                                      q[i * w + 2 * j - side] - q[i * w + 2 * j - side - 1]);
        }
}

int main(int argc, char **argv)
{
    int steps = arg(argc, argv, 1, 7);
    size_t half = (size_t)w * (n / 2 + 2), cells = (size_t)w * w;
    double *red = doubles(half, 0, 1), *black = doubles(half, 0, 1);
    double *q = doubles(cells, -1, 1), *supply = doubles(cells, -1, 1);

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++)
                if (j == n)
                    q[i * w] = q[i * w + n] = 0;
                else
                    q[i * w + j] = 0.9 * q[i * w + j] + 0.1 * (supply[i * w + j + 1] - supply[i * w + j - 1]);
        for (int sweep = 0; sweep < 3; sweep++) {
            colour(0, red, black, q);
            colour(1, black, red, q);
        }
    }
    print_seconds_since(start);

    print_hash("red", red, half * sizeof *red);
    print_hash("black", black, half * sizeof *black);
    free(red);
    free(black);
    free(q);
    free(supply);
}
