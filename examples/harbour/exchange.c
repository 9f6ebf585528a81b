#include "harbour.h"

#include <mpi.h>

void exchange_height(struct strip *s)
{
    MPI_Sendrecv(&AT(s, height, 1, 0), s->n, MPI_FLOAT, s->above, 0,
                 &AT(s, height, s->rows + 1, 0), s->n, MPI_FLOAT, s->below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void exchange_flow(struct strip *s)
{
    MPI_Sendrecv(&AT(s, down, s->rows, 0), s->n, MPI_FLOAT, s->below, 1,
                 &AT(s, down, 0, 0), s->n, MPI_FLOAT, s->above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

float largest_of_ranks(float own)
{
    float largest;

    MPI_Allreduce(&own, &largest, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
    return largest;
}
