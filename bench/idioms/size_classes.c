/* Sixteen size classes of droplets along a pipe, side by side in one flat array. Each step mixes the
   classes in place at both ends, and then everywhere while they move on.
   usage: size_classes [cells] [steps]      large: 2000000 10 */
#include "case.h"

enum { BINS = 16 };

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
#define ADD_AHEAD(b) +0.75f * drops[i + 8 * BINS + b] + 0.25f * drops[i + 16 * BINS + b]
#define ADD_BEHIND(b) +0.75f * drops[i - 8 * BINS + b] + 0.25f * drops[i - 16 * BINS + b]
#define ADD_HERE(b) +drops[i + b]
#define SHARE(b) drops[i + b] = water * ((b + 1) / 136.0f);
#define MOVE(b) next[i + BINS * (b % 3) + b] = 0.9f * drops[i + b] + 0.1f / BINS * water;

static void carry(int cells, int steps, float *drops, float *next)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < 8 * BINS; i += BINS) {
            float water = EACH(ADD_AHEAD);
            EACH(SHARE)
        }
        for (int i = (cells - 8) * BINS; i < cells * BINS; i += BINS) {
            float water = EACH(ADD_BEHIND);
            EACH(SHARE)
        }
#pragma omp parallel for
        for (int i = 0; i < cells * BINS; i += BINS) {
            float water = EACH(ADD_HERE);
            EACH(MOVE)
        }
        float *swap = drops;
        drops = next;
        next = swap;
    }
}

int main(int argc, char **argv)
{
    int cells = 32 + arg(argc, argv, 1, 500), steps = arg(argc, argv, 2, 9);
    size_t count = ((size_t)cells + 2) * BINS;
    float *a = floats(count, 0, 1), *b = floats(count, 0, 1);

    double start = now();
    carry(cells, steps, a, b);
    print_seconds_since(start);

    print_hash("a", a, count * sizeof *a);
    print_hash("b", b, count * sizeof *b);
    free(a);
    free(b);
}
