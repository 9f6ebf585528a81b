/* One transport step for salt in a channel, as a library routine with a region of its own, and four work arrays that
   the caller lends and never reads.
   usage: work_arrays [n] [calls]      large: 2800 10 */
#include "case.h"

static void carry(int n, double salt[n][n], double depth[n][n], double flow[n][n], double after[n][n],
                  double flux[n][n], double held[n][n], double left[n][n])
{
#pragma stencil
    {
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 1; j < n - 1; j++)
                after[i][j] = depth[i][j] + flow[i][j] - flow[i][j + 1];
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 1; j < n; j++)
                flux[i][j] = flow[i][j] * (0.75 * salt[i][j - 1] + 0.25 * salt[i][j]);
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 1; j < n - 1; j++) {
                held[i][j] = salt[i][j] * depth[i][j];
                left[i][j] = held[i][j] + flux[i][j] - flux[i][j + 1];
                salt[i][j] = left[i][j] / after[i][j];
            }
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), calls = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *salt = doubles(cells, 0, 1), *depth = doubles(cells, 2, 3), *flow = doubles(cells, 0, 0.3);
    double *work[4];
    for (int k = 0; k < 4; k++)
        work[k] = doubles(cells, 0, 0);

    double start = now();
#pragma stencil
    for (int c = 0; c < calls; c++)
        carry(n, (void *)salt, (void *)depth, (void *)flow, (void *)work[0], (void *)work[1],
              (void *)work[2], (void *)work[3]);
    print_seconds_since(start);

    print_hash("salt", salt, cells * sizeof *salt);
    for (int k = 0; k < 4; k++)
        free(work[k]);
    free(salt);
    free(depth);
    free(flow);
}
