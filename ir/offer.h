/* A helper as its own file offers it to the nests of others, and its import into one of those.

       flux.c     double flux(double a, double b)     the offer; and a record, named by its digest
       step.c     f[i] = flux(u[i], u[i + 1]);        the offer's instructions stand for the call

   Only kernels use an import. The loops as written keep the call, and they run unless the program
   has that record, with the addresses that the importer expects.  */
#ifndef STENCIL_OFFER_H
#define STENCIL_OFFER_H

#include "listing.h"

struct offer {
	/* Its first object is the function itself. */
	struct listing listing;
	/* Its parameters and results, as variables. */
	struct linkage self;
	/* The options that give its operations their meaning, a bit for each. */
	int64_t rules;
	/* In an importer: its source file; and the compiler's handles for its record, and for each
	   object or null.  */
	const char *file;
	void *record, **handles;
};

/* offer_bytes.c. Equal offers give equal bytes, wherever they stand in their files. */
void write_offer(FILE *out, struct offer *offer);
/* NULL at the end of IN. */
struct offer *read_offer(FILE *in, struct pool *pool);

typedef LIST(int) number_list;

/* import.c. The record has the addresses of its variables, and then those of its FUNCTIONS. */
number_list recorded_objects(struct arena *arena, const struct offer *offer, bool functions);

struct importer {
	struct listing *listing;
	/* The offer for a call, or NULL. */
	const struct offer *(*find)(const struct linkage *call);
	/* The importer's leaf for one of an offer's objects that have a handle. */
	struct expr *(*object_for)(void *context, const struct offer *offer, int object);
	void *context;
};

/* Appends the instructions that stand for CALL, with the place and the site of LIKE. */
bool import_call(const struct importer *importer, const struct linkage *call, struct instr like,
		 struct import *import);

#endif
