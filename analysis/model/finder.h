/* What the parts of the pass `fields` share. fields.c has an example. */
#ifndef STENCIL_FINDER_H
#define STENCIL_FINDER_H

#include "delinearise.h"
#include "meaning.h"
#include "analysis/passes.h"

/* An address: ROOT plus an offset; and for each further level, the pointer found there plus one. */
struct route {
	struct stmt *stmt;
	struct expr *root;
	int levels;
	const struct poly *offset[MAX_RANK];
	struct access *access;
	/* Bytes from ROOT to the field's base. */
	const struct poly *displacement;
};

typedef LIST(struct route) route_list;

/* What the region knows of one level of one array. */
struct known_shape {
	struct shape shape;
	const struct nest *nest;
	/* Some loop runs through the pointers that lead to this level. */
	bool is_row;
	/* The outermost subscripts at which its fields start. */
	LIST(int64_t) origins;
};

struct finder {
	struct plan *plan;
	struct nest *nest;
	struct sweep *sweep;
	struct table load_of;
	/* The nest's invariant atoms, by meaning. */
	struct table atoms;
	struct table field_at;
};

/* routes.c: those of the statements that are more than a step on another's route. */
bool trace_all(struct finder *finder, route_list *routes, struct refusal *refusal);
/* Null if it is unknown, unless it is to CREATE one. */
struct known_shape *known_shape(struct finder *finder, struct expr *root, int level, bool create);
struct type scalar_of(const struct stmt *stmt);
int bytes_at(const struct route *route, int level);

/* shapes.c */
void learn_atoms(struct finder *finder, const struct poly *p);
/* The region's shape for the array if it serves, so that nests agree; or the nest's own. */
bool choose_shape(struct finder *finder, route_list routes, int level, struct shape *shape);

/* subscripts.c: gives each access those of LEVEL, from the subscript FIRST on. */
bool add_subscripts(struct finder *finder, route_list routes, int level, const struct shape *shape,
		    int first);

#endif
