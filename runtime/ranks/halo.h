/* `halo`: each rank runs the program on its own block, and nests wait for their ghosts. */
#ifndef STENCIL_HALO_H
#define STENCIL_HALO_H

#include "exchange.h"

/* A direction has a digit for each axis of the communicator. */
enum side { BELOW, ABOVE, LEVEL, SIDES };
enum { MOST_DIRECTIONS = 243 };

/* The ghosts of one field that a nest reads. Those of all ranks join by their maximum. */
struct ghosts {
	/* Along the communicator's axes, how deep they are; along the others, minus the low edge,
	   and the high edge.  */
	int64_t extent[RANK][2];
	int64_t element_bytes;
	int64_t is_read[MOST_DIRECTIONS];
};

/* Ghosts that hold what their owners do. */
struct fresh {
	const char *base, *root;
	struct ghosts ghosts;
};

/* A move that waits in the queue, before the stage at POSITION. Those with one SERIAL go together.
 */
struct queued_move {
	struct move move;
	int64_t position, serial;
};

/* What the ranks have agreed that a nest reads. */
struct agreement {
	/* The nest's points when this rank last looked. */
	struct stencil_box box;
	/* By field. */
	struct ghosts ghosts[];
};

struct halo {
	const struct stencil_region *region;
	struct halo_queue queue;
	struct stencil_box owned;
	struct exchange exchange;
	/* By nest, or null. */
	struct agreement **agreements;
	struct queued_move *moves;
	int64_t move_count, move_capacity;
	/* The distinct ones among those that the stages at hand wait for. */
	const struct move **awaited;
	int64_t awaited_count;
	/* The exchanges since entry; and the layers that they have brought since the queue last ran
	   on all ranks together.  */
	int64_t serial, layers;
	struct fresh *fresh;
	int64_t fresh_count, fresh_capacity;
	/* The deepest of the queued moves. */
	int64_t depth;
};

/* ghosts.c */
int direction_count(const struct stencil_group *group);
struct ghosts ghosts_read(const struct halo *halo, const struct task *survey, int64_t field);
bool includes(const struct stencil_group *group, const struct ghosts *outer,
	      const struct ghosts *inner, int direction);
bool has_neighbour(const struct stencil_group *group, int d, enum side side);
/* Queues what this rank sends and receives so that every rank gets its ghosts in DIRECTION. */
void add_ghost_moves(struct halo *halo, const struct buffer *buffer, const struct ghosts *ghosts,
		     int direction);

#endif
