/* Five competing species on a plain with lakes. A cell's values lie side by side in memory, so a
   vector of one species has a stride of five.
   usage: interleaved_cells [n] [steps]      large: 2600 12 */
#include "case.h"

enum { KINDS = 5 };

#define AT(p, y, x, s) p[((size_t)(y) * n + (x)) * KINDS + (s)]

static inline float grown(int n, const float *old, int y, int x, int s, float room)
{
    float here = AT(old, y, x, s);
    float around = AT(old, y - 1, x, s) + AT(old, y + 1, x, s) + AT(old, y, x - 1, s) + AT(old, y, x + 1, s);
    float prey = AT(old, y, x, (s + 1) % KINDS), foe = AT(old, y, x, (s + 4) % KINDS);
    return here + 0.1f * (around - 4 * here) + 0.05f * here * (room + prey - foe);
}

static void compete(int n, int steps, float *old, float *new, const int *lake)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                float a = AT(old, y, x, 0), b = AT(old, y, x, 1), c = AT(old, y, x, 2);
                float d = AT(old, y, x, 3), e = AT(old, y, x, 4);
                if (!lake[(size_t)y * n + x]) {
                    float all = a + b + c + d + e, room = (1 - all) / (1 + all);
                    a = grown(n, old, y, x, 0, room);
                    b = grown(n, old, y, x, 1, room);
                    c = grown(n, old, y, x, 2, room);
                    d = grown(n, old, y, x, 3, room);
                    e = grown(n, old, y, x, 4, room);
                }
                AT(new, y, x, 0) = a;
                AT(new, y, x, 1) = b;
                AT(new, y, x, 2) = c;
                AT(new, y, x, 3) = d;
                AT(new, y, x, 4) = e;
            }
        float *swap = old;
        old = new;
        new = swap;
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 101), steps = arg(argc, argv, 2, 11);
    size_t cells = (size_t)n * n;
    float *a = floats(KINDS * cells, 0.1, 0.3), *b = floats(KINDS * cells, 0.1, 0.3);
    int *lake = malloc((cells + 1) * sizeof *lake);
    for (size_t i = 0; i < cells; i++)
        lake[i] = i / n % 90 < 12 && i % n % 140 < 25;

    double start = now();
    compete(n, steps, a, b, lake);
    print_seconds_since(start);

    print_hash("a", a, KINDS * cells * sizeof *a);
    print_hash("b", b, KINDS * cells * sizeof *b);
    free(a);
    free(b);
    free(lake);
}
