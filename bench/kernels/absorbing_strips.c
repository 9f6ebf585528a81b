/* A velocity update with its absorbing layers tested inside the sweep. Memory variables exist only in
   the strips, both strips of an axis share one narrow array, and run-time flags choose extra output.
   usage: absorbing_strips [n] [steps] [width] [keep]      large: 3000 32 */
#include "case.h"

static float **table(int rows, int columns)
{
    float **t = malloc(rows * sizeof *t), *cells = floats((size_t)rows * columns, 0.5, 1);
    for (int i = 0; i < rows; i++)
        t[i] = cells + (size_t)i * columns;
    return t;
}

int width, keep, open_top = 1, open_sides = 1;
float dt = 0.001f, spacing = 20;

static void velocity(int n, float **v, float **rate, float **s, float **light, float **mx, float **my,
                     const float *decay, const float *gain, const float *stretch)
{
#pragma stencil
    for (int i = 2; i < n - 2; i++)
        for (int j = 2; j < n - 2; j++) {
            float dx = 1.125f * (s[i][j + 1] - s[i][j]) - 0.0417f * (s[i][j + 2] - s[i][j - 1]);
            float dy = 1.125f * (s[i + 1][j] - s[i][j]) - 0.0417f * (s[i + 2][j] - s[i - 1][j]);
            if (open_sides && j < width) {
                mx[i][j] = decay[j] * mx[i][j] + gain[j] * dx;
                dx = dx / stretch[j] + mx[i][j];
            }
            if (open_sides && j >= n - width) {
                int k = j - n + 2 * width;
                mx[i][k] = decay[k] * mx[i][k] + gain[k] * dx;
                dx = dx / stretch[k] + mx[i][k];
            }
            if (open_top && i < width) {
                my[i][j] = decay[i] * my[i][j] + gain[i] * dy;
                dy = dy / stretch[i] + my[i][j];
            }
            if (i >= n - width) {
                int k = i - n + 2 * width;
                my[k][j] = decay[k] * my[k][j] + gain[k] * dy;
                dy = dy / stretch[k] + my[k][j];
            }
            if (keep == 1)
                rate[i][j] = light[i][j] * (dx + dy) / spacing;
            v[i][j] += dt * light[i][j] * (dx + dy) / spacing;
        }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 101), steps = arg(argc, argv, 2, 7);
    width = arg(argc, argv, 3, 10), keep = arg(argc, argv, 4, 1);
    float **v = table(n, n), **rate = table(n, n), **s = table(n, n), **light = table(n, n);
    float **mx = table(n, 2 * width), **my = table(2 * width, n);
    float *decay = floats(2 * width, 0.5, 0.9), *gain = floats(2 * width, 0, 0.1), *stretch = floats(2 * width, 1, 2);

    double start = now();
    for (int t = 0; t < steps; t++)
        velocity(n, v, rate, s, light, mx, my, decay, gain, stretch);
    print_seconds_since(start);

    print_hash("v", v[0], (size_t)n * n * sizeof **v);
    print_hash("rate", rate[0], (size_t)n * n * sizeof **rate);
}
