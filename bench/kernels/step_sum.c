/* A ripple tank that logs its mean slope at every step. The sum is an ordinary serial one, so its
   order is fixed; but its terms, a division and a square root each, are independent.
   usage: step_sum [n] [steps]      large: 7000 8 */
#include "case.h"
#include <math.h>

static float mean_slope(int n, const float *h)
{
    float sum = 0;
    for (int i = 0; i < n - 1; i++)
        for (int j = 0; j < n - 1; j++) {
            float dx = h[(i + 1) * n + j] - h[i * n + j], dy = h[i * n + j + 1] - h[i * n + j];
            sum += sqrtf(dx * dx + dy * dy) / (4 + h[i * n + j] * h[i * n + j]);
        }
    return sum / ((float)n * n);
}

static void ripple(int n, int steps, float *h, float *old, float *log)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                old[i * n + j] = h[i * n + j] - old[i * n + j] +
                                 0.25f * (h[(i - 1) * n + j] + h[(i + 1) * n + j] +
                                          h[i * n + j - 1] + h[i * n + j + 1]);
        float *swap = h;
        h = old;
        old = swap;
        log[t] = mean_slope(n, h);
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    float *h = floats(cells, -1, 1), *old = floats(cells, -1, 1), *log = floats(steps, 0, 0);

    double start = now();
    ripple(n, steps, h, old, log);
    print_seconds_since(start);

    print_hash("h", h, cells * sizeof *h);
    print_hash("log", log, steps * sizeof *log);
    printf("slope %a\n", mean_slope(n, h));
    free(h);
    free(old);
    free(log);
}
