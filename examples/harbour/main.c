/* A wave runs into a harbour, and out through absorbing edges, until the sea is calm.
   usage: harbour [n] [steps]      large: 4000 200      ranks: 2      plugin: routines */
#include "harbour.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_BETWEEN_CHECKS = 100 };

static const float calm = 0.02f;

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    int n = argc > 1 ? atoi(argv[1]) : 200, steps = argc > 2 ? atoi(argv[2]) : 1000;
    struct strip *s = new_strip(n);
    double start = seconds(), exchanging = 0;

#pragma stencil nowait(seconds)
    for (int step = 1; step <= steps; step++) {
        double before = seconds();

        exchange_height(s);
        exchanging += seconds() - before;
        update_flow(s);
        exchange_flow(s);
        update_height(s);
        if (step % STEPS_BETWEEN_CHECKS == 0) {
            float highest = largest_of_ranks(highest_wave(s));

            if (s->rank == 0)
                printf("step %d: highest wave %.9g\n", step, highest);
            if (highest < calm)
                break;
        }
    }
    if (s->rank == 0)
        fprintf(stderr, "seconds %.6f\nof which exchanging heights %.6f\n", seconds() - start, exchanging);
    print_digest(s);
    free_strip(s);
    return MPI_Finalize();
}
