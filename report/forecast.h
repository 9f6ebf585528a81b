/* The shifts that the runtime's planner is expected to find, for the report. */
#ifndef STENCIL_FORECAST_H
#define STENCIL_FORECAST_H

#include "analysis/plan.h"

struct lag {
	int64_t along[MAX_RANK];
};

struct forecast {
	/* For each sweep: how far it trails the tiles within a step. */
	struct lag *lags;
	/* How far a tile moves at each step. */
	struct lag skew;
};

/* Numbers arrays from zero, in the order in which they are met. */
struct array_numbers {
	struct arena *arena;
	struct table numbers;
	int count;
};

/* ACROSS_STEPS, all the buffers that may rotate into each other have one number. */
int number_array(struct array_numbers *numbers, const struct field *field, bool across_steps);
/* For a step of COUNT SWEEPS, which lie on PHASE's grid. */
struct forecast forecast_shifts(struct arena *arena, const struct phase *phase,
				struct sweep *const *sweeps, int count);

#endif
