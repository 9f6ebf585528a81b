/* One 3-D solver, spelled in the ways that programs do, on communicators of one to three axes. */
/* { dg-options -O2 "-O1 -fopenmp" } */
#include "harness.h"

#include <math.h>
#include <mpi.h>

struct block {
	MPI_Comm cart;
	int g, n[3], first[3];
	double *u, *v;
};

#define AT(i, j, k) (((size_t)(i) * (ny + 2 * g) + (j)) * (nz + 2 * g) + (k))
#define SIZES(b) const int g = (b)->g, nx = (b)->n[0], ny = (b)->n[1], nz = (b)->n[2]
#define EACH(low)                                        \
	for (int i = (low); i < nx + (low); i++)         \
		for (int j = (low); j < ny + (low); j++) \
			for (int k = (low); k < nz + (low); k++)
#define BLEND(cell, i, j, k) \
	(0.3 * (cell((i)-1, j, (k) + 1) + cell((i) + 2, j, k) + cell(i, (j)-1, k)))

static void members(struct block *b, int steps)
{
	SIZES(b);

#define CELL(i, j, k) b->u[AT(i, j, k)]
#pragma stencil halo(b->u, b->v) comm(b->cart)
	for (int t = 0; t < steps; t++) {
		double *old = b->u;

		EACH(g) b->v[AT(i, j, k)] = BLEND(CELL, i, j, k);
		b->u = b->v;
		b->v = old;
	}
}

static void offsets(struct block *b, int steps)
{
	SIZES(b);
	double *u = b->u, *v = b->v, change = 1;

#define SHIFTED(i, j, k) u[AT((i) + g, (j) + g, (k) + g)]
#pragma stencil halo(u) comm(b->cart)
	while (steps-- && change > 0) {
		change = 0;
		EACH(0) v[AT(i + g, j + g, k + g)] = BLEND(SHIFTED, i, j, k);
		EACH(0)
		{
			change = fmax(change, fabs(v[AT(i + g, j + g, k + g)] - SHIFTED(i, j, k)));
			SHIFTED(i, j, k) = v[AT(i + g, j + g, k + g)];
		}
		MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, b->cart);
	}
}

static void planes(struct block *b, int steps)
{
	SIZES(b);
	double *level[2] = { b->u, b->v };

#define LEVEL(i, j, k) level[t % 2][AT(i, j, k)]
#pragma stencil halo(level) comm(b->cart)
#pragma omp parallel
	for (int t = 0; t < steps; t++) {
#pragma omp for
		EACH(g) level[(t + 1) % 2][AT(i, j, k)] = BLEND(LEVEL, i, j, k);
	}
}

static void tables(struct block *b, int steps)
{
	SIZES(b);
	double(*u[nx + 2 * g])[nz + 2 * g], (*v[nx + 2 * g])[nz + 2 * g];

	for (int i = 0; i < nx + 2 * g; i++) {
		u[i] = (void *)&b->u[AT(i, 0, 0)];
		v[i] = (void *)&b->v[AT(i, 0, 0)];
	}
#define ROWS_OF_U(i, j, k) u[i][j][k]
#define ROWS_OF_V(i, j, k) v[i][j][k]
#pragma stencil halo(u, v) comm(b->cart)
	for (int t = 0; t < steps; t++)
		if (t % 2)
			EACH(g) u[i][j][k] = BLEND(ROWS_OF_V, i, j, k);
		else
			EACH(g) v[i][j][k] = BLEND(ROWS_OF_U, i, j, k);
}

static void print_sum(const struct block *b)
{
	SIZES(b);
	uint64_t sum = 0;

	EACH(g)
	sum += (uint64_t)ldexp(b->u[AT(i, j, k)], 62) *
	       (uint64_t)(i + b->first[0] + 7 * (j + b->first[1]));
	MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, b->cart);
	if (!b->first[0] && !b->first[1] && !b->first[2])
		printf("%llx\n", (unsigned long long)sum);
}

static void solve(int axes, int side, void (*spelling)(struct block *, int))
{
	struct block b = { .g = 2 + axes % 2 };
	int size, rank, ranks[3] = { 0 }, at[3] = { 0 };

	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Dims_create(size, axes, ranks);
	MPI_Cart_create(MPI_COMM_WORLD, axes, ranks, (int[3]){ 0 }, 0, &b.cart);
	MPI_Comm_rank(b.cart, &rank);
	MPI_Cart_coords(b.cart, rank, axes, at);
	for (int d = 0; d < 3; d++) {
		b.first[d] = d < axes ? side * at[d] / ranks[d] : 0;
		b.n[d] = (d < axes ? side * (at[d] + 1) / ranks[d] : side) - b.first[d];
	}
	SIZES(&b);
	b.u = calloc(AT(nx + 2 * g, 0, 0), sizeof *b.u);
	b.v = calloc(AT(nx + 2 * g, 0, 0), sizeof *b.v);
	EACH(g)
	b.u[AT(i, j, k)] = (i + b.first[0]) * (j + b.first[1] + 5 * (k + b.first[2])) % 17 / 17.0;
	spelling(&b, 14);
	print_sum(&b);
	free(b.u);
	free(b.v);
	MPI_Comm_free(&b.cart);
}

int main(int argc, char **argv)
{
	int level;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
	for (int axes = 1; axes <= 3; axes++) {
		solve(axes, arg(argc, argv, 1, 19), members);
		solve(axes, arg(argc, argv, 1, 19), offsets);
		solve(axes, arg(argc, argv, 1, 19), planes);
		solve(axes, arg(argc, argv, 1, 19), tables);
	}
	MPI_Finalize();
	return 0;
}

/* { dg-args 19 71 } */
/* { dg-env RANKS=8 "RANKS=2 OMP_NUM_THREADS=2" } */
/* { dg-final { used-all-ranks } } */
