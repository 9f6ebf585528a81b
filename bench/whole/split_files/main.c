/* A time loop whose sweep and swap are in another file, as in most programs of any size.
   plugin: routines
   usage: split_files [n] [steps]      large: 5000 32 */
#include "case.h"
#include "dye.h"

int main(int argc, char **argv)
{
    int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
    size_t cells = (size_t)n * n;
    struct tray tray = {n, n, doubles(cells, 0, 1), doubles(cells, 0, 1)};

    double start = now();
#pragma stencil
    for (int t = 0; t < steps; t++) {
        spread(&tray, 0.15, 0.399);
        flip(&tray);
    }
    print_seconds_since(start);

    print_hash("dye", tray.dye, cells * sizeof *tray.dye);
    free(tray.dye);
    free(tray.spare);
}
