/* Sand that creeps down a slope, faster where it is steep. The neighbours of a row or column come
   from small tables, which hold i - 1 and i + 1 except at the walls.
   usage: neighbour_tables [n] [steps]      large: 4600 12 */
#include "case.h"

#define BEFORE(i) before[i]
#define AFTER(i) after[i]

static void creep(int n, int steps, float h[n][n], float east[n][n], float south[n][n],
                  const int *before, const int *after)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                float sx = h[i][j] - h[i][AFTER(j)], sy = h[i][j] - h[AFTER(i)][j];
                float ease = 0.02f / (1 - 0.3f * (sx * sx + sy * sy));
                east[i][j] = ease * sx;
                south[i][j] = ease * sy;
            }
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                h[i][j] += east[i][BEFORE(j)] - east[i][j] + south[BEFORE(i)][j] - south[i][j];
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 149), steps = arg(argc, argv, 2, 11);
    size_t cells = (size_t)n * n;
    float *h = floats(cells, 0, 1), *east = floats(cells, 0, 1), *south = floats(cells, 0, 1);
    int *before = malloc(n * sizeof *before), *after = malloc(n * sizeof *after);
    for (int i = 0; i < n; i++) {
        before[i] = i > 0 ? i - 1 : 0;
        after[i] = i < n - 1 ? i + 1 : n - 1;
    }

    double start = now();
    creep(n, steps, (void *)h, (void *)east, (void *)south, before, after);
    print_seconds_since(start);

    print_hash("h", h, cells * sizeof *h);
    free(h);
    free(east);
    free(south);
    free(before);
    free(after);
}
