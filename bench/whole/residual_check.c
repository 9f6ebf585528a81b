/* A pressure solve that tests convergence as most do: after each red and black sweep, a third sweep adds
   up the squared residual, and the loop breaks when that is small. The sum may be reordered.
   usage: residual_check [n] [most rounds]      large: 5000 20 */
#include "case.h"

static int solve(int n, int most, double p[n][n], double source[n][n])
{
    int round;
#pragma stencil
    for (round = 0; round < most; round++) {
        for (int colour = 0; colour < 2; colour++)
#pragma omp parallel for
            for (int i = 1; i < n - 1; i++)
                for (int j = 1 + ((i + colour) & 1); j < n - 1; j += 2)
                    p[i][j] = -0.6 * p[i][j] + 0.4 * (p[i - 1][j] + p[i + 1][j] + p[i][j - 1] +
                                                      p[i][j + 1] - source[i][j]);
        double squares = 0;
#pragma omp parallel for reduction(+ : squares)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                double r = p[i - 1][j] + p[i + 1][j] + p[i][j - 1] + p[i][j + 1] - 4 * p[i][j] -
                           source[i][j];
                squares += r * r;
            }
        if (squares < 1e-12)
            break;
    }
    return round;
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), most = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *p = doubles(cells, 0, 1), *source = doubles(cells, -1, 1);

    double start = now();
    int rounds = solve(n, most, (void *)p, (void *)source);
    print_seconds_since(start);

    printf("rounds %d\n", rounds);
    print_hash("p", p, cells * sizeof *p);
    free(p);
    free(source);
}
