/* A ribbon joined into a ring through a buffer, packed as MPI programs pack their faces: a running index,
   and an inner loop over the last two columns, whose ends are variables but whose length is 2.
   usage: pack_columns [n] [steps]      large: 5000 12 */
#include "case.h"

static void ring(int n, int first, int last, int steps, double *a, double *b, double *buffer)
{
#pragma stencil
    for (int t = 0; t < steps; t++) {
        for (int k = 0, i = 0; i < n; i++)
            for (int j = last - 1; j <= last; j++)
                buffer[k++] = a[i * n + j];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < 2; j++)
                a[i * n + j] = buffer[2 * i + j];
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = first; j <= last; j++)
                b[i * n + j] = 0.5 * a[i * n + j] + 0.4 * a[i * n + j - 1] - 0.1 * a[i * n + j - 2] +
                               0.1 * (a[(i - 1) * n + j] + a[(i + 1) * n + j]);
        double *swap = a;
        a = b;
        b = swap;
    }
}

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    double *a = doubles(cells, 0, 1), *b = doubles(cells, 0, 1), *buffer = doubles(2 * (size_t)n, 0, 0);

    double start = now();
    ring(n, 2, n - 1, steps, a, b, buffer);
    print_seconds_since(start);

    print_hash("a", steps % 2 ? b : a, cells * sizeof *a);
    free(a);
    free(b);
    free(buffer);
}
