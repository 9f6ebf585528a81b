/* Lays a nest on the grid of the queue, where only its arguments show that grid. The result is a
   descriptor like any other, with a chart that leads back to the nest's own kernels.  */
#ifndef STENCIL_REGRID_H
#define STENCIL_REGRID_H

#include "claims.h"
#include "exec/chart.h"

struct derived_nest {
	struct derived_nest *next;
	struct stencil_nest nest;
	/* These tell it from the others. */
	struct chart chart;
	struct stencil_phase phase;
	/* By field: its descriptor; and after those, a twin's strides. */
	struct stencil_field fields[];
};

/* What the nests of one entry into a region have shown of their grid. */
struct grid {
	/* The least distances between the neighbours that long loops read; or zero. */
	int64_t row, plane;
	/* Some nest maps one grid to a finer or coarser one. These are the finest one's. */
	bool has_levels;
	int64_t rank, extent[RANK];
};

struct regridder {
	struct grid grid;
	/* They stay where they are, since schedules are kept by their addresses. */
	struct derived_nest *nests;
	int64_t count;
	/* The one in the making, with its binding. */
	struct derived_nest *draft;
	struct stencil_binding *binding;
	int64_t draft_bytes, binding_bytes;
};

/* May give SUBMISSION a chart, with another nest and binding. */
void regrid(struct regridder *regridder, struct claims *claims, struct submission *submission);
/* The same, but only for an array that is both an input and an output. A GPU can take that. */
void pair_twins(struct regridder *regridder, struct claims *claims, struct submission *submission);
/* Whether it has no room for more. */
bool is_full(const struct regridder *regridder);
/* No stage or schedule may still use its nests. */
void empty_regridder(struct regridder *regridder);

/* views.c: gives uniform and thin axes their offsets; and views the terms of the buffers on record.
 */
bool needs_measuring(const struct submission *submission);
void measure_offsets(struct derived_nest *draft, const struct stencil_binding *binding);
/* An offset across the grid would only skew the tiles out of use. With none, a cone may serve. */
void forget_far_offsets(struct derived_nest *draft);
bool needs_embedding(const struct claims *claims, const struct submission *submission);
void embed_views(const struct claims *claims, struct derived_nest *draft,
		 struct stencil_binding *binding);
/* lifts.c: the one of NEST's FIELDS on whose higher grid it can lie, or -1. */
int64_t find_anchor(const struct grid *grid, const struct stencil_nest *nest,
		    const struct stencil_field *fields, const struct stencil_binding *binding);
void lift_nest(struct derived_nest *draft, int64_t anchor, struct stencil_binding *binding);
/* folds.c. This and needs_scaling also learn from SUBMISSION. */
bool needs_fold(struct grid *grid, const struct claims *claims, const struct submission *submission,
		struct chart *chart);
void fold_nest(const struct claims *claims, struct derived_nest *draft,
	       struct stencil_binding *binding);
/* levels.c: sets each axis's PITCH. */
bool needs_scaling(struct grid *grid, const struct submission *submission, int64_t *pitch);
bool has_scaled_track(const struct stencil_nest *nest, const struct stencil_field *fields);
void scale_nest(struct derived_nest *draft, const int64_t *pitches,
		struct stencil_binding *binding);

#endif
