/* Shallow water on a staggered grid. Each rank owns a strip of rows, with a ghost row on each side. */
#ifndef HARBOUR_H
#define HARBOUR_H

struct strip {
    /* The whole sea is N by N. This rank's rows are 1 to ROWS, and row 1 is the sea's row FIRST. */
    int n, rows, first;
    int rank, above, below;
    /* The surface; the flow across each cell's lower and right faces; and 0 on land, else 1. */
    float *height, *down, *right, *wet;
    /* By row and by column: what the absorbing layers leave of a wave at each step. */
    float *row_damping, *column_damping;
};

#define AT(s, field, i, j) (s)->field[(long)(i) * (s)->n + (j)]

/* sea.c */
struct strip *new_strip(int n);
void free_strip(struct strip *s);
/* waves.c */
void update_flow(struct strip *s);
void update_height(struct strip *s);
float highest_wave(const struct strip *s);
/* exchange.c */
void exchange_height(struct strip *s);
void exchange_flow(struct strip *s);
float largest_of_ranks(float own);
/* output.c */
double seconds(void);
void print_digest(const struct strip *s);

#endif
