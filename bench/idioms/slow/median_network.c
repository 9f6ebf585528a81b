/* A 5 x 5 median filter by a network of 300 exchanges.
   large: 400 */
#include "case.h"

#define ORDER(a) if (p[a] > p[a + 1]) { double s = p[a]; p[a] = p[a + 1]; p[a + 1] = s; }
#define FOUR(a) ORDER(a) ORDER(a + 2) ORDER(a + 4) ORDER(a + 6)
#define ROUND(a) FOUR(a) FOUR(a + 8) FOUR(a + 16)
#define SIX_ROUNDS ROUND(0) ROUND(1) ROUND(0) ROUND(1) ROUND(0) ROUND(1)

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 100);
    double *u = doubles(n * n, 0, 1), *v = doubles(n * n, 0, 1), start = now();

#pragma stencil
    for (int t = 0; t < 3; t++) {
        for (int i = 2; i < n - 2; i++)
            for (int j = 2; j < n - 2; j++) {
                double p[25];

                for (int y = 0; y < 5; y++)
                    for (int x = 0; x < 5; x++)
                        p[5 * y + x] = u[(i + y - 2) * n + j + x - 2];
                SIX_ROUNDS SIX_ROUNDS SIX_ROUNDS SIX_ROUNDS ROUND(0)
                v[i * n + j] = p[12];
            }
        double *swap = u; u = v; v = swap;
    }
    print_seconds_since(start);
    print_hash("u", u, n * n * sizeof *u);
    return 0;
}
