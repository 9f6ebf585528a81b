/* Heat in a square plate with one hot edge and a heater in the middle, by explicit steps.
   usage: plate [n] [steps] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int n = 200, steps = 300;
double **t, **tnew, **heater;

double **matrix(void)
{
    int i;
    double **m = malloc(n * sizeof(double *));
    m[0] = calloc((size_t)n * n, sizeof(double));
    for (i = 1; i < n; i++)
        m[i] = m[i - 1] + n;
    return m;
}

void setup(void)
{
    int i, j;
    t = matrix();
    tnew = matrix();
    heater = matrix();
    for (j = 0; j < n; j++)
        t[0][j] = 100.0;
    for (i = n / 3; i < n / 2; i++)
        for (j = n / 3; j < n / 2; j++)
            heater[i][j] = 0.01;
}

void conduct(void)
{
    int i, j;
    for (i = 1; i < n - 1; i++)
        for (j = 1; j < n - 1; j++) {
            tnew[i][j] = t[i][j] + heater[i][j] +
                         0.2 * (t[i - 1][j] + t[i + 1][j] + t[i][j - 1] + t[i][j + 1] - 4 * t[i][j]);
            if (tnew[i][j] > 1500.0)
                fprintf(stderr, "the plate melts at %d, %d\n", i, j);
        }
}

void copy_back(void)
{
    int i, j;
    for (i = 1; i < n - 1; i++)
        for (j = 1; j < n - 1; j++)
            t[i][j] = tnew[i][j];
}

double mean(void)
{
    int i, j;
    double sum = 0.0;
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            sum += t[i][j];
    return sum / n / n;
}

int main(int argc, char **argv)
{
    int step;
    if (argc > 1)
        n = atoi(argv[1]);
    if (argc > 2)
        steps = atoi(argv[2]);
    if (n < 3) {
        fprintf(stderr, "usage: plate [n >= 3] [steps]\n");
        return 1;
    }
    setup();
    for (step = 1; step <= steps; step++) {
        conduct();
        copy_back();
        if (step % 100 == 0)
            printf("step %d: mean %.17g\n", step, mean());
    }
    return 0;
}
