/* Which loop is named, where several would be accepted. */
/* { dg-options "-O2 -g -gno-record-gcc-switches" } */
#include <stdlib.h>

void output(int n, const double *a);

static void sweep(int n, double *to, const double *from)
{
	for (int i = 1; i < n - 1; i++)
		to[i] = from[i - 1] + from[i + 1];
}

void time_loop_around_helper(int n, int steps, double *a, double *b)
{
	for (int t = 0; t < steps; t++) { /* { dg-note "here would accept the nest at line 9, and time-tile it" } */
		sweep(n, b, a);
		sweep(n, a, b);
		if (t % 100 == 0)
			output(n, a);
	}
}

void output_at_each_step(int n, int steps, double *a, double *b)
{
	for (int t = 0; t < steps; t++) { /* { dg-note {here would accept the nest at line 9$} } */
		sweep(n, b, a);
		output(n, b);
	}
}

/* The outer loop would only add a warning. */
void trials(int n, int steps, double *a, double *b)
{
	for (int trial = 0; trial < 10; trial++) {
		for (int i = 0; i < n; i++)
			a[i] = rand();
		for (int t = 0; t < steps; t++) { /* { dg-note "here would accept the nest at line 9" } */
			sweep(n, b, a);
			sweep(n, a, b);
		}
	}
}

void neighbours(int n, double a[n][n], double b[n][n], double c[n][n])
{
	/* { dg-note "the nests from here to line 50 would share tiles in a '{ }' block" .+1 } */
	for (int i = 1; i < n; i++) /* { dg-note "here would accept this nest" } */
		for (int j = 0; j < n; j++)
			b[i][j] = a[i][j] - a[i - 1][j];
	for (int i = 1; i < n; i++)
		for (int j = 0; j < n; j++)
			c[i][j] += b[i][j];
}

double residual(int n, const double *a, double *b)
{
	double sum = 0;

	for (int i = 1; i < n; i++) { /* { dg-note "here would accept this nest; a sum keeps a nest serial, unless .* 'reassociate'" } */
		b[i] = a[i] - a[i - 1];
		sum += b[i] * b[i];
	}
	return sum;
}

/* { dg-final { proposes 5 } } */
/* { dg-final { same-code-without-plugin } } */
/* { dg-final { scan-compiler-with -fsyntax-only 0 {:15:\d+: note: .* here would accept the nest} } } */
