/* Loads and stores of the host between the sweeps, alone and in loops. */
/* { dg-options "-O2 -fopenmp -fchecking" "-O3 -march=native" } */
/* { dg-args "61 9" "90 40" } */
#include "two_grids.h"

#define SWAP(a, b)               \
	do {                     \
		__typeof__(a) c; \
		c = a;           \
		a = b;           \
		b = c;           \
	} while (0)

enum { PLACES = 5 };

static int rows[PLACES], columns[PLACES], cells[PLACES];

static void probe(int n, int steps, double (*u)[n], double (*v)[n])
{
	double seen = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(v, u);
		seen = 0.5 * seen + v[n / 2][n / 3] - u[1][n - 2];
		if (seen > v[5][5])
			seen -= u[t % n][7];
		SWAP(u, v);
	}
	printf("%a\n", seen);
}

static void listed(int n, int steps, double (*u)[n], double (*v)[n], double *trace)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(v, u);
		for (int k = 0; k < 2; k++)
			v[rows[k]][columns[k]] += 0.125 * t;
		for (int k = 0; k < PLACES; k++)
			trace[t * PLACES + k] = u[rows[k]][columns[k]] + v[rows[k] + 1][columns[k]];
		SWAP(u, v);
	}
}

static void listed_flat(int n, int steps, double *u, double *v, double *trace)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[i * n + j + 1]);
		v[cells[1]] += t;
		for (int k = 0; k < PLACES; k++)
			trace[t * PLACES + k] += v[cells[k]];
		SWAP(u, v);
	}
}

/* These loops are no nests: one searches, and the other prints. */
static void on_host(int n, int steps, double **u, double **v)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(v, u);
		for (int k = 0; k < PLACES; k++) {
			int j = columns[k];

			/* It stays as written. */
			while (j > 1 && j > columns[k] - 3 && v[rows[k]][j] < v[rows[k]][j - 1])
				j--;
			u[rows[k]][j] = v[rows[k]][j] = 0.5 * v[rows[k]][j];
		}
		for (int k = 0; k < 2; k++)
			printf("%a\n", u[k + 3][4]);
		SWAP(u, v);
	}
}

static void periodic(int n, int steps, double (*u)[n], double (*v)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				v[i][j] = 0.5 * (u[(i + 1) % n][j] + u[i][(j + n - 1) % n]);
		printf("%a %a\n", v[n - 2][n / 2], v[n / 2][n / 2]);
		SWAP(u, v);
	}
}

/* The border is seen as a line of its own, and is written back to front. */
static void borders(int n, int steps, double (*u)[n], double (*v)[n], double *line)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double *edge = v[1];

		SWEEP(v, u);
		for (int j = 0; j < n; j++)
			line[j] = 0.5 * (line[j] + edge[j]);
		for (int j = 0; j < n; j++)
			v[0][j] = line[n - 1 - j];
		SWAP(u, v);
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *trace = random_doubles((size_t)steps * PLACES + n);
	double **tables = allocate(2 * n * sizeof *tables);

	for (int k = 0; k < PLACES; k++) {
		rows[k] = (int)(noise() * (n - 1));
		columns[k] = (int)(noise() * n);
		cells[k] = rows[k] * n + columns[k];
	}
	for (int i = 0; i < n; i++) {
		tables[i] = a[n - 1 - i];
		tables[n + i] = b[i];
	}
	probe(n, steps, a, b);
	listed(n, steps, a, b, trace);
	listed_flat(n, steps, *a, *b, trace);
	on_host(n, steps, tables, tables + n);
	periodic(n, steps, a, b);
	borders(n, steps, a, b, trace);
	PRINT_ARRAY(trace, steps * PLACES + n);
	free(trace);
	free(tables);
}

/* { dg-final { runs-everywhere "67 11" } } */
/* { dg-final { with-runs {"90 12"} {""} {kept-tiles 22 35 48 63 82 95} } } */
/* { dg-final { with-runs {"61 9"} {STENCIL_VERIFY=1} {took-kernel-path; scan-report { cones=}} } } */
/* { dg-additional-options -w } */
