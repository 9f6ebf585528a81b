#include "harbour.h"

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

double seconds(void)
{
    return MPI_Wtime();
}

/* It depends on each bit of the surface, but not on how the ranks divide it. */
void print_digest(const struct strip *s)
{
    uint64_t own = 0, all;

    for (int i = 1; i <= s->rows; i++)
        for (int j = 0; j < s->n; j++) {
            uint32_t bits;

            memcpy(&bits, &AT(s, height, i, j), sizeof bits);
            own += bits * (2 * ((uint64_t)(s->first + i) * s->n + j) + 1);
        }
    MPI_Reduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (s->rank == 0)
        printf("digest %016llx\n", (unsigned long long)all);
}
