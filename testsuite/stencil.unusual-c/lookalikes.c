/* Loops that look like those whose values, windows or allocations can be simplified, but are not.
 */
/* { dg-args "" "3 2" "64 7" } */
/* { dg-additional-options -w } */
/* { dg-final { ran-generated-code } } */
#include "flat_grids.h"

#include <string.h>

/* The value that is handed on has since been overwritten. */
static void old_neighbour(int n, const double *u, double *v)
{
	for (int i = 0; i < n; i++) {
		double west = u[i * n];

		for (int j = 1; j < n; j++) {
			double here = u[i * n + j];

			v[i * n + j] = 0.5 * (west + here);
			west = here;
		}
	}
}

static void fixed_rows(int n, double **rows)
{
	double west = rows[0][0];

	for (int j = 1; j < n; j++) {
		double here = rows[0][j];

		for (int i = 0; i < n; i++)
			rows[i][j] = 0.5 * (rows[i][j] + west);
		west = here;
	}
}

/* FLIP is neither 0 nor 1, and the window starts further out at the wall. */
static void odd_starts(int n, const double *u, double *v, int flip)
{
	for (int i = 2; i < n - 1; i++, flip ^= 1)
		for (int j = 0; j < n; j++)
			v[i * n + j] = 0.2 * flip * u[i * n + j];
	for (int i = 2; i < n - 1; i++)
		for (int j = 0; j < n; j++) {
			double sum = 0;

			for (int y = i > 2 ? i - 1 : 0; y <= (i < n - 2 ? i + 1 : n - 2); y++)
				sum += u[y * n + j];
			v[i * n + j] += 0.2 * sum;
		}
}

/* One call makes both rows. */
static void two_rows(int n, const double *u, double *v)
{
	for (int i = 1; i < n; i++) {
		double *rows[2];

		for (int r = 0; r < 2; r++) {
			rows[r] = malloc(n * sizeof *u);
			memcpy(rows[r], u + (i - r) * n, n * sizeof *u);
		}
		for (int j = 0; j < n; j++)
			v[i * n + j] = 0.3 * rows[0][j] + 0.6 * rows[1][j];
		free(rows[0]);
		free(rows[1]);
	}
}

/* Each row lasts into the next iteration, and the last one beyond the loop. */
static void kept_rows(int n, const double *u, double *v)
{
	double *last = calloc(n, sizeof *u);

	for (int i = 0; i < n; i++) {
		double *row = malloc(n * sizeof *u);

		for (int j = 0; j < n; j++) {
			row[j] = u[i * n + j];
			v[i * n + j] = 0.5 * (row[j] + last[j]);
		}
		free(last);
		last = row;
	}
	v[0] = last[n - 1];
	free(last);
}

/* The two sweeps end at different rows, and the later one leaves its values in LINE. */
static void through_line(int n, int rows, const double *u, double *v, double *line)
{
	for (int i = 1; i < rows; i++) {
		for (int j = 0; j < n; j++)
			line[j] = u[i * n + j - n] + u[i * n + j];
		for (int j = 1; j < n; j++)
			v[i * n + j] = 0.25 * (line[j - 1] + line[j]);
	}
}

/* The cells of LINE from FILLED on pass from row to row. */
static void partly_filled(int n, int filled, const double *u, double *v, double *line)
{
	for (int i = 0; i < n; i++) {
		for (int j = 0; j < filled; j++)
			line[j] = u[i * n + j];
		for (int j = 1; j < n; j++)
			line[j] = 0.5 * (line[j] + line[j - 1]);
		for (int j = 0; j < n; j++)
			v[i * n + j] = line[j];
	}
}

void run(int n, int steps, double *u, double *v)
{
	double *rows[n], *line = random_doubles(n);

	for (int i = 0; i < n; i++)
		rows[i] = u + i * n;
	STEPS(old_neighbour(n, u, u))
	STEPS(old_neighbour(n, u, t % 2 ? u : v))
	STEPS(fixed_rows(n, rows))
	STEPS(odd_starts(n, u, v, t))
	STEPS(two_rows(n, u, v))
	STEPS(kept_rows(n, u, v))
	STEPS(memmove(u + t % 3, u + 1, (n * n - 2) * sizeof *u))
	STEPS(through_line(n, n, u, v, line); through_line(n, n / 2, v, u, line))
	STEPS(partly_filled(n, n - t % 2, u, v, line))
	PRINT_ARRAY(line, n);
	free(line);
}
