/* The sweep and the swap, in a file of their own. */
#include "dye.h"

void spread(struct tray *tray, double rate, double fade)
{
    int rows = tray->rows, cols = tray->cols;
    const double *c = tray->dye;
    double *next = tray->spare;
#pragma omp parallel for
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < cols - 1; j++) {
            int at = i * cols + j;
            next[at] = fade * c[at] + rate * (c[at - cols] + c[at + cols] + c[at - 1] + c[at + 1]);
        }
}

void flip(struct tray *tray)
{
    double *old = tray->dye;
    tray->dye = tray->spare;
    tray->spare = old;
}
