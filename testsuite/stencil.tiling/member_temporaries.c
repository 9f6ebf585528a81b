/* Temporaries that outlive their sweeps keep the last point's bits, and cost no tiles. */
#include "two_grids.h"

#include <math.h>

double mean, row_start;
signed char grade;

struct edge {
	float left, right;
	long place;
};

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	struct edge *edge = allocate(sizeof *edge);

	*edge = (struct edge){ -0.0F, NAN, -1 };
	mean = row_start = -1;
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++) {
			row_start = -a[i][0];
			for (int j = 1; j < n - 2; j++) {
				mean = AVERAGE(a, i, j);
				grade = -100 * mean;
				b[i][j] = mean + 0.001 * (grade + row_start);
			}
		}
		for (int i = n - 2; i > 0; i--)
			for (int j = n - 4; j > 0; j--) {
				edge->left = b[i][j - 1];
				edge->right = -0.0 * b[i][j + 1];
				edge->place = i * n + j;
				a[i][j] = edge->left + edge->right;
			}
	}
	printf("%a %a %d %a %a %ld\n", mean, row_start, grade, edge->left, edge->right,
	       edge->place);
	free(edge);
}

/* { dg-final { runs-everywhere "2 2" "5 3" "37 4" "130 5"; scan-notes-not {keeps its order} } } */
/* { dg-final { with-runs {"90 8"} {OMP_NUM_THREADS=1} {scan-report { tile_steps=[4-8]}}; with-runs {"37 4"} {STENCIL_VERIFY=1} took-kernel-path } } */
