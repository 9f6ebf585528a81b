/* Queued nests do not outlive a routine's arrays, and its arguments and result are up to date. */
/* { dg-options "-O0" "-O2" "-O1 -fsanitize=address" } */
#include "two_grids.h"

struct row {
	double at[40];
};

#pragma stencil routine
__attribute__((noipa)) static struct row smooth(struct row row)
{
	struct row result = row;

	for (int i = 1; i < 39; i++)
		result.at[i] = row.at[i - 1] + row.at[i + 1];
	return result;
}

#pragma stencil routine
__attribute__((noipa)) static void add(int n, double (*a)[n], struct row row)
{
	double weights[40];

	for (int j = 0; j < 40; j++)
		weights[j] = 0.5 * row.at[j];
	for (int i = 0; i < n; i++)
		for (int j = 0; j < (n < 40 ? n : 40); j++)
			a[i][j] += weights[j];
	for (int j = 0; j < (n < 40 ? n : 40); j++)
		a[0][j] += row.at[j];
}

#pragma stencil routine
__attribute__((noipa)) static void scribble(void)
{
	double junk[200];

	for (int i = 0; i < 200; i++)
		junk[i] = -i;
	(void)junk;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct row row = { { 1, 2, 3 } };

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int j = 0; j < 40; j++)
			row.at[j] += 0.01 * j;
		add(n, a, smooth(row));
		scribble();
		SWEEP(b, a);
	}
}

/* { dg-final { ran-generated-code } } */
