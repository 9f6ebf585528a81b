/* Nests that show only part of an array's shape, or pick their subscripts in unusual ways. */
/* { dg-do run } */
/* { dg-args 1 5 } */
/* { dg-additional-options -fplugin-arg-stencil-strict } */
#include "harness.h"

#include <math.h>

enum { PLANES = 5, ROWS = 34, COLUMNS = 37 };

static char mask[PLANES][ROWS][COLUMNS];

struct state {
	double *u;
	int *kind;
	double *next;
};

/* No loop runs along the middle axis, and its last row is not the array's. */
static void mirror_rows(int rows)
{
#pragma stencil
	for (int k = 0; k < PLANES; k++)
		for (int i = 0; i < COLUMNS; i++) {
			mask[k][0][i] = mask[k][1][i];
			mask[k][rows - 1][i] = mask[k][rows - 2][i];
		}
}

static void damp(int n, double v[n][n][n])
{
	for (int k = 0; k < n; k++)
		for (int j = 0; j < n; j++)
			for (int i = 0; i < n; i++)
				v[k][j][i] *= 0.5;
}

/* The helper has its own names for the sizes of the planes and rows. */
static void damp_and_mirror(int n, double v[n][n][n])
{
#pragma stencil
	for (int t = 0; t < 3; t++) {
		damp(n, v);
		for (int k = 0; k < n; k++)
			for (int i = 0; i < n; i++)
				v[k][0][i] = v[k][1][i];
	}
}

static void damp_and_copy_plane(int n, double v[n][n][n])
{
#pragma stencil
	for (int t = 0; t < 3; t++) {
		for (int j = 0; j < n; j++)
			for (int i = 0; i < n; i++)
				v[0][j][i] = v[1][j][i];
		damp(n, v);
	}
}

/* Members of different types that are read only under a test of the data. */
static void guarded_members(int n, struct state *s, const double *v)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		if (v[i] > 0)
			s->next[i] = s->u[i] * s->kind[i];
}

static void periodic_levels(int n, double *u)
{
#pragma stencil
	for (int t = 0; t < 5; t++)
		for (int j = 0; j < n; j++)
			for (int i = 0; i < n; i++)
				u[(j * n + i) * 3 + (t + 1) % 3] =
					u[(j * n + (i + n - 1) % n) * 3 + t % 3];
}

/* GCC turns this clamp into a choice between byte offsets. */
static void clamp_above_zero(int n, double *to, const double *from)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		to[i] = from[i < 3 ? 3 : i];
}

static void clamp_fixed_column(int n, int column, double *to, double **rows)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		to[i] = rows[i][column < 3 ? 3 : column];
}

/* This maximum forgets what came before a NaN, so its parts join in the loop's order. */
static double downward_maximum(int n, double *to, const double *from)
{
	double most = 0;

#pragma stencil
	for (int i = n - 1; i >= 0; i--) {
		to[i] = 2 * from[i];
		most = most > from[i] ? most : from[i];
	}
	return most;
}

int main(int argc, char **argv)
{
	enum { N = 13, CELLS = N * N * N };
	double *v = random_doubles(CELLS);
	struct state s = { random_doubles(CELLS), random_ints(CELLS), random_doubles(CELLS) };

	for (int i = 0; i < (int)sizeof mask; i++)
		((char *)mask)[i] = (char)(100 * noise());
	mirror_rows(ROWS - 1);
	damp_and_mirror(N, (void *)v);
	damp_and_copy_plane(N, (void *)v);
	guarded_members(CELLS, &s, v);
	periodic_levels(N, s.u);
	PRINT_ARRAY(s.next, CELLS);
	clamp_above_zero(CELLS, s.next, s.u);
	PRINT_ARRAY(s.next, CELLS);
	clamp_fixed_column(2, arg(argc, argv, 1, 5), v, (double *[]){ s.u, s.next });
	v[CELLS - 1] = 9;
	v[CELLS / 4] = NAN;
	printf("%a\n", downward_maximum(CELLS, s.next, v));
	PRINT_ARRAY(mask, PLANES);
	PRINT_ARRAY(v, CELLS);
	free(v);
	free(s.u);
	free(s.kind);
	free(s.next);
	return 0;
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { scan-notes "reduction on 'most', joined in the order of the points" } } */
/* { dg-final { scan-notes-not "'most' keeps its order" } } */
