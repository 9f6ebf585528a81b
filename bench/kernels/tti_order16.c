/* A tilted anisotropic wave step of order 16, with its cross derivatives as short loops.
   large: 130 */
#include "case.h"

#define R 8
#define AT(i, j, k) (((size_t)(i) * n + (j)) * n + (k))
/* Derivatives of F along the directions (a, b, c) and (d, e, g). */
#define SECOND(sum, f, a, b, c) \
    float sum = w[0] * f[x]; \
    for (int r = 1; r <= R; r++) \
        sum += w[r] * (f[AT(i + a * r, j + b * r, k + c * r)] + f[AT(i - a * r, j - b * r, k - c * r)]);
#define TAP(f, r, s, a, b, c, d, e, g) f[AT(i + a * r + d * s, j + b * r + e * s, k + c * r + g * s)]
#define CROSS(sum, f, ...) \
    float sum = 0; \
    for (int r = 1; r <= R; r++) \
        for (int s = 1; s <= R; s++) \
            sum += w[r] * w[s] * (TAP(f, r, s, __VA_ARGS__) - TAP(f, r, -s, __VA_ARGS__) - \
                                  TAP(f, -r, s, __VA_ARGS__) + TAP(f, -r, -s, __VA_ARGS__));
#define TILTED(f) \
    SECOND(f##ii, f, 1, 0, 0) SECOND(f##jj, f, 0, 1, 0) SECOND(f##kk, f, 0, 0, 1) \
    CROSS(f##ij, f, 1, 0, 0, 0, 1, 0) CROSS(f##jk, f, 0, 1, 0, 0, 0, 1) CROSS(f##ik, f, 1, 0, 0, 0, 0, 1) \
    float h##f = dip[x] * f##ii + azimuth[x] * f##jj + (1 - dip[x]) * f##kk + \
                 dip[x] * azimuth[x] * (f##ij + f##jk + f##ik);

static const float w[R + 1] = {1, -.25f, .111f, -.0625f, .04f, -.0278f, .0204f, -.0156f, .0123f};

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 36);
    size_t cells = (size_t)n * n * n;
    float *p = floats(cells, 0, .1), *p0 = floats(cells, 0, .1), *q = floats(cells, 0, .1);
    float *q0 = floats(cells, 0, .1), *speed = floats(cells, 0, .1), *eps = floats(cells, 0, .1);
    float *dip = floats(cells, 0, .1), *azimuth = floats(cells, 0, .1);

    double start = now();
#pragma stencil
    for (int t = 0; t < 3; t++) {
        for (int i = R; i < n - R; i++)
            for (int j = R; j < n - R; j++)
                for (int k = R; k < n - R; k++) {
                    size_t x = AT(i, j, k);

                    TILTED(p)
                    TILTED(q)
                    p0[x] = 2 * p[x] - p0[x] + speed[x] * ((1 + 2 * eps[x]) * (pii + pjj + pkk - hp) + hq);
                    q0[x] = 2 * q[x] - q0[x] + speed[x] * (pii + pjj + pkk - hp + hq);
                }
        float *swap = p; p = p0; p0 = swap;
        swap = q; q = q0; q0 = swap;
    }
    print_seconds_since(start);
    print_hash("p", p, cells * sizeof *p);
    return 0;
}
