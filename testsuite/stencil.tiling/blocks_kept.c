/* Blocks stay where their order, their edges or their numbers show in the result. */
#include "two_grids.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define COLUMNS(step) for (int jb = 1; jb < n - 1; jb += (step))
#define BLOCK(width)                    \
	for (int i = 1; i < n - 1; i++) \
		for (int j = jb; j < MIN(jb + (width), n - 1); j++)

static double shared[1];

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int size = 2 + steps, where = 0;
	double sum = 0, most = -1;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		COLUMNS(size) BLOCK(size) a[i][j] = (a[i - 1][j + 1] + b[i][j]) / 2;
		COLUMNS(size) BLOCK(size) sum += a[i][j];
		COLUMNS(size) BLOCK(size + 1) b[i][j] += a[i][j] / 4;
		COLUMNS(size + 1) BLOCK(size) b[i][j] *= 0.5;
		COLUMNS(size) BLOCK(size) b[i][j] += jb;
		COLUMNS(size) BLOCK(size) a[i][j] = (b[i][j] + b[i][jb]) / 64;
		COLUMNS(8) BLOCK(8) if ((i + j) % 23 == 0) shared[0] = a[i][j];
		COLUMNS(8) BLOCK(8) if ((i + j) / 9 % 3 > most)
		{
			most = (i + j) / 9 % 3;
			where = i * n + j;
		}
		COLUMNS(8) for (int i = 1; i < n - 1; i++)
		{
			double edge = a[i][3];

			for (int j = jb; j < MIN(jb + 8, n - 1); j++)
				a[i][j] = (a[i][j] + edge) / 3;
		}
		COLUMNS(8) for (int i = 1; i < n - 1; i++)
		{
			double left = 0;

			for (int j = jb; j < MIN(jb + 8, n - 1); j++)
				b[i][j] = left = (left + b[i][j]) / 2;
		}
		COLUMNS(size) for (int i = 1; i < n - 1; i++)
		{
			for (int j = 0; j < MIN(size, n - 1 - jb); j++)
				b[i][jb + j] += j;
		}
	}
	printf("%a %a %d\n", sum, shared[0], where);
}

/* { dg-args "5 2" "37 3" "70 1" } */
/* { dg-final { scan-notes-not "blocks removed"; ran-generated-code } } */
