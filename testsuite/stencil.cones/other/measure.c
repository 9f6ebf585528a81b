#include "measure.h"

#include <math.h>

double relax(struct solver *solver)
{
	int n = solver->n;
	double *u = solver->u, *v = solver->v, change = 0;

	for (int i = 1; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++) {
			v[i * n + j] =
				0.4 * u[i * n + j] + 0.3 * (u[(i - 1) * n + j] + u[i * n + j + 1]);
			change = fmax(change, fabs(v[i * n + j] - u[i * n + j]));
		}
	solver->u = v;
	solver->v = u;
	return change;
}

void clip(struct solver *solver)
{
	if (solver->u[solver->n + 1] > 0.01)
		solver->u[solver->n + 1] = -1;
}

void step_and_note(struct solver *solver)
{
	solver->change = relax(solver);
}
