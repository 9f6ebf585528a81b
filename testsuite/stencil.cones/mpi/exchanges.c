/* The program's own exchange, in its usual spellings. */
/* { dg-options "-O2 -fchecking" } */
/* { dg-env RANKS=2 "RANKS=3 OMP_NUM_THREADS=2" } */
#include "ring.h"

static void rows(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		MPI_Status status;

		MPI_Sendrecv(u[1], n + 2, MPI_DOUBLE, before, 0, u[n + 1], n + 2, MPI_DOUBLE, after,
			     0, WORLD, &status);
		MPI_Sendrecv(u[n], n + 2, MPI_DOUBLE, after, 1, u[0], n + 2, MPI_DOUBLE, before, 1,
			     WORLD, MPI_STATUS_IGNORE);
		SWEEP;
		SWAP;
	}
}

static void packed(int n, int steps, double (*u)[n + 2], double (*v)[n + 2], double *out,
		   double *in)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		MPI_Request requests[2];

		MPI_Irecv(in, n, MPI_DOUBLE, after, 0, WORLD, &requests[0]);
		for (int i = 0; i < n; i++)
			out[i] = u[i + 1][1];
		MPI_Isend(out, n, MPI_DOUBLE, before, 0, WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		for (int i = 0; i < n; i++)
			u[i + 1][n + 1] = in[i];
		SWEEP;
		SWAP;
	}
}

/* TYPE is a column, or COUNT of it are. The sides take turns in a loop. */
static void columns(int n, int steps, double (*u)[n + 2], double (*v)[n + 2], MPI_Datatype type,
		    int count)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		MPI_Request requests[4];

		for (int side = 0; side < 2; side++) {
			MPI_Irecv(&u[1][side ? 0 : n + 1], count, type, side ? before : after, side,
				  WORLD, &requests[side]);
			MPI_Isend(&u[1][side ? n : 1], count, type, side ? after : before, side,
				  WORLD, &requests[2 + side]);
		}
		for (int k = 0; k < 4; k++)
			MPI_Wait(&requests[k], MPI_STATUS_IGNORE);
		SWEEP;
		SWAP;
	}
}

/* One loop packs both sides, and one unpacks them. */
static void both_sides(int n, int steps, double (*u)[n + 2], double (*v)[n + 2], double *out,
		       double *in)
{
	double *top = out, *bottom = random_doubles(n), *above = in, *below = random_doubles(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int j = 0; j < n; j++) {
			top[j] = u[1][j + 1];
			bottom[j] = u[n][j + 1];
		}
		MPI_Sendrecv(top, n, MPI_DOUBLE, before, 0, below, n, MPI_DOUBLE, after, 0, WORLD,
			     MPI_STATUS_IGNORE);
		MPI_Sendrecv(bottom, n, MPI_DOUBLE, after, 1, above, n, MPI_DOUBLE, before, 1,
			     WORLD, MPI_STATUS_IGNORE);
		for (int j = 0; j < n; j++) {
			u[0][j + 1] = above[j];
			u[n + 1][j + 1] = below[j];
		}
		SWEEP;
		SWAP;
	}
}

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
	double *out = random_doubles(n), *in = random_doubles(n);
	int pitch = n + 2, bytes = pitch * (int)sizeof(double);
	MPI_Datatype types[6];

	rows(n, steps, u, v);
	packed(n, steps, u, v, out, in);
	both_sides(n, steps, u, v, out, in);
	MPI_Type_vector(n, 1, pitch, MPI_DOUBLE, &types[0]);
	MPI_Type_create_hvector(n, 1, bytes, MPI_DOUBLE, &types[1]);
	MPI_Type_create_subarray(2, (int[]){ pitch, pitch }, (int[]){ n, 1 }, (int[]){ 0, 0 },
				 MPI_ORDER_C, MPI_DOUBLE, &types[2]);
	MPI_Type_create_subarray(2, (int[]){ pitch, pitch }, (int[]){ 1, n }, (int[]){ 0, 0 },
				 MPI_ORDER_FORTRAN, MPI_DOUBLE, &types[3]);
	MPI_Type_create_indexed_block(3, 1, (int[]){ 0, 3 * pitch, 9 * pitch }, MPI_DOUBLE,
				      &types[4]);
	MPI_Type_create_resized(MPI_DOUBLE, 0, bytes, &types[5]);
	for (int k = 0; k < 6; k++) {
		MPI_Type_commit(&types[k]);
		columns(n, steps, u, v, types[k], k == 5 ? n : 1);
	}
}

/* { dg-final { kept-tiles 8 24 44 67 } } */
