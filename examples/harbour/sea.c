#include "harbour.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_SEA = 16, LARGEST_SEA = 100000 };

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);

    if (!memory) {
        perror("harbour");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    return memory;
}

/* The outer tenth of the sea absorbs, and more so towards the edge. */
static float damping_at(int k, int n)
{
    int layer = n / 10, edge = k < n - 1 - k ? k : n - 1 - k;
    float depth = edge < layer ? (float)(layer - edge) / (float)layer : 0;

    return 1 - 0.2f * depth * depth;
}

/* A breakwater with a gap in its middle. */
static int is_land(int i, int j, int n)
{
    return abs(i - 3 * n / 5) <= n / 100 && abs(j - n / 2) > n / 20;
}

static float first_height(int i, int j, int n)
{
    float y = 10 * (float)i / (float)n - 4, x = 10 * (float)j / (float)n - 5;
    float rest = 1 - x * x - y * y;

    return rest > 0 ? rest * rest : 0;
}

struct strip *new_strip(int n)
{
    struct strip *s = allocate(1, sizeof *s);
    int ranks;

    MPI_Comm_rank(MPI_COMM_WORLD, &s->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (n < SMALLEST_SEA || n > LARGEST_SEA || n < ranks) {
        fprintf(stderr, "harbour: n must be from %d to %d, with a row for each rank\n",
                SMALLEST_SEA, LARGEST_SEA);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    s->n = n;
    s->first = (int)((long)n * s->rank / ranks);
    s->rows = (int)((long)n * (s->rank + 1) / ranks) - s->first;
    s->above = s->rank > 0 ? s->rank - 1 : MPI_PROC_NULL;
    s->below = s->rank < ranks - 1 ? s->rank + 1 : MPI_PROC_NULL;

    size_t cells = (size_t)(s->rows + 2) * n;

    s->height = allocate(cells, sizeof(float));
    s->down = allocate(cells, sizeof(float));
    s->right = allocate(cells, sizeof(float));
    s->wet = allocate(cells, sizeof(float));
    s->row_damping = allocate(s->rows + 2, sizeof(float));
    s->column_damping = allocate(n, sizeof(float));
    for (int j = 0; j < n; j++)
        s->column_damping[j] = damping_at(j, n);
    for (int i = 0; i < s->rows + 2; i++) {
        int row = s->first + i - 1;

        s->row_damping[i] = damping_at(row, n);
        for (int j = 0; j < n; j++) {
            AT(s, wet, i, j) = !is_land(row, j, n);
            AT(s, height, i, j) = first_height(row, j, n);
            AT(s, down, i, j) = AT(s, right, i, j) = 0;
        }
    }
    return s;
}

void free_strip(struct strip *s)
{
    free(s->height);
    free(s->down);
    free(s->right);
    free(s->wet);
    free(s->row_damping);
    free(s->column_damping);
    free(s);
}
