/* A stress update whose moduli come from one of two material conventions, chosen by an input flag.
   Two plain ifs on that flag set a scalar, which so looks carried from cell to cell.
   usage: mode_flag_scalar [n] [steps] [convention: 1 or 2]      large: 3000 24 */
#include "case.h"

static void stress(int n, int convention, float *s, const float *v, const float *a, const float *b)
{
    float modulus = 0;
#pragma stencil
    for (int i = 2; i < n - 2; i++)
        for (int j = 2; j < n - 2; j++) {
            int c = i * n + j;
            float strain = 1.125f * (v[c + 1] - v[c] + v[c + n] - v[c]) -
                           0.0417f * (v[c + 2] - v[c - 1] + v[c + 2 * n] - v[c - n]);
            if (convention == 1)
                modulus = a[c];
            if (convention == 2)
                modulus = b[c] * a[c] * a[c];
            s[c] += modulus * strain / 3.0f;
        }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 101), steps = arg(argc, argv, 2, 7), convention = arg(argc, argv, 3, 2);
    size_t cells = (size_t)n * n;
    float *s = floats(cells, 0, 1), *v = floats(cells, 0, 1), *a = floats(cells, 1, 2), *b = floats(cells, 1, 2);

    double start = now();
    for (int t = 0; t < steps; t++)
        stress(n, convention, s, v, a, b);
    print_seconds_since(start);

    print_hash("s", s, cells * sizeof *s);
}
