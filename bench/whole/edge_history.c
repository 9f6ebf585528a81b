/* Ripples on a pond whose left and right banks absorb. Each bank keeps the last values of its two
   columns in a small array of its own, flat, with two entries to a row. The banks are 0.1% of the work.
   usage: edge_history [n] [steps]      large: 4200 32 */
#include "case.h"

static void pond(int n, int steps, double *h, double *qx, double *qy, double *left, double *right)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n - 1; j++) {
                qx[i * n + j] += 0.5 * (h[i * n + j] - h[(i + 1) * n + j]);
                qy[i * n + j] += 0.5 * (h[i * n + j] - h[i * n + j + 1]);
            }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                h[i * n + j] += 0.5 * (qx[(i - 1) * n + j] - qx[i * n + j] + qy[i * n + j - 1] -
                                       qy[i * n + j]);
        for (int i = 0; i < n; i++) {
            h[i * n] = left[2 * i + 1] - (h[i * n + 1] - left[2 * i]) / 3;
            for (int k = 0; k < 2; k++)
                left[2 * i + k] = h[i * n + k];
        }
        for (int i = 0; i < n; i++) {
            h[i * n + n - 1] = right[2 * i + 1] - (h[i * n + n - 2] - right[2 * i]) / 3;
            for (int k = 0; k < 2; k++)
                right[2 * i + k] = h[i * n + n - 1 - k];
        }
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *h = doubles(cells, -1, 1), *qx = doubles(cells, -1, 1), *qy = doubles(cells, -1, 1);
    double *left = doubles(2 * (size_t)n, 0, 0), *right = doubles(2 * (size_t)n, 0, 0);

    double start = now();
    pond(n, steps, h, qx, qy, left, right);
    print_seconds_since(start);

    print_hash("h", h, cells * sizeof *h);
    print_hash("left", left, 2 * n * sizeof *left);
    print_hash("right", right, 2 * n * sizeof *right);
    free(h);
    free(qx);
    free(qy);
    free(left);
    free(right);
}
