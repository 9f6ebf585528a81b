/* A mistake on any rank ends them all, with its cause. The steps pick the mistake. */
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	int reach = steps == 1 ? 2 : 1, last = steps == 3 && top ? m - 1 : m;
	MPI_Comm given = steps == 2 ? MPI_COMM_WORLD : cart;

#pragma stencil halo(u, v) comm(given)
	for (int i = 1; i <= n; i++)
		for (int j = 1; j <= last; j++)
			v[i][j] = u[i - reach][j];
#pragma stencil halo(u, v) comm(cart)
	{
		EACH_OWNED(i, j) v[i][j] = u[i - 1][j];
		EACH_HELD(i, j) u[i][j] = v[i][j];
	}
}

/* { dg-env RANKS=2 } */
/* { dg-args "20 12 1" } */
/* { dg-final { fails-with {:9: the ghosts of 'u' are too thin: along axis 0 a loop reads 2 .* room for 1} } } */
/* { dg-final { with-runs {"20 12 2"} RANKS=2 {fails-with {:9: 'halo' needs a Cartesian communicator}} } } */
/* { dg-final { with-runs {"20 12 3"} RANKS=2 {fails-with {:9: rank 1's block does not fit its neighbours'}} } } */
/* { dg-final { with-runs {"20 12 4"} RANKS=2 {fails-with {:13: the ghosts of 'u' are too thin.* room for 0}} } } */
