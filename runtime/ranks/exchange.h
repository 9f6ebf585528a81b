/* Boxes on their way between ranks. Those for one peer share a message, up to a limit; the rest
   follow in further rounds. Both sides must list their common moves in the same order.  */
#ifndef STENCIL_EXCHANGE_H
#define STENCIL_EXCHANGE_H

#include "ranks.h"

enum way { SENDS, RECEIVES, ADDS };

struct move {
	enum way way;
	int peer;
	struct buffer buffer;
	/* Set where the buffer is the program's own, and the box may be wider than its array. */
	struct replica *home;
	struct stencil_box box;
	/* What ADDS adds. */
	enum stencil_scalar scalar;
};

/* With the first two members set, all zeros is an empty one. It can be used again. */
struct exchange {
	struct stencil_group *group;
	int64_t message_limit;
	struct piece *pieces;
	struct message *messages;
	int64_t piece_count, message_count, capacity, rounds;
	/* Whether small sends may still be on their way after end_exchange; and whether some are.
	   Then they lie in the OTHER space.  */
	bool may_linger, lingers;
	struct space {
		char *memory;
		int64_t bytes;
	} space, other;
	/* By this rank. */
	int64_t bytes_sent;
};

void add_move(struct exchange *exchange, const struct move *move);
/* If it then has one round, the boxes that it sends may change. */
void begin_exchange(struct exchange *exchange);
/* False if the ranks disagree on the sizes. */
bool end_exchange(struct exchange *exchange);
void finish_sends(struct exchange *exchange);
void free_exchange(struct exchange *exchange);

#endif
