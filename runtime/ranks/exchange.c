#include "exchange.h"

#include <stdlib.h>
#include <string.h>

/* MPI libraries deliver a message of this size with no further call by its sender. */
enum { EAGER_BYTES = 4000 };

struct message {
	int peer;
	bool sends;
	int64_t round, bytes, offset;
};

struct piece {
	struct move move;
	int64_t message, offset, bytes;
};

static struct message *message_for(struct exchange *exchange, const struct move *move,
				   int64_t bytes)
{
	struct message fresh = { .peer = move->peer, .sends = move->way == SENDS };

	for (int64_t i = exchange->message_count; i-- && !fresh.round;) {
		struct message *message = &exchange->messages[i];

		if (message->peer != fresh.peer || message->sends != fresh.sends)
			continue;
		if (message->bytes + bytes <= exchange->message_limit)
			return message;
		fresh.round = message->round + 1;
	}
	exchange->rounds = max(exchange->rounds, fresh.round + 1);
	exchange->messages[exchange->message_count] = fresh;
	return &exchange->messages[exchange->message_count++];
}

void add_move(struct exchange *exchange, const struct move *move)
{
	const struct buffer *buffer = &move->buffer;
	int64_t cells = max(exchange->message_limit / buffer->element_bytes, 1);

	for (struct stencil_box box = { 0 }; next_piece(&box, &move->box, buffer->rank, cells);) {
		if (exchange->piece_count == exchange->capacity) {
			exchange->capacity = 2 * exchange->capacity + 8;
			exchange->pieces = reallocate(exchange->pieces, exchange->capacity,
						      sizeof(struct piece));
			exchange->messages = reallocate(exchange->messages, exchange->capacity,
							sizeof(struct message));
		}

		int64_t bytes = volume_of(&box, buffer->rank) * buffer->element_bytes;
		struct message *message = message_for(exchange, move, bytes);
		struct piece *piece = &exchange->pieces[exchange->piece_count++];

		piece->move = *move;
		piece->move.box = box;
		piece->message = message - exchange->messages;
		piece->offset = message->bytes;
		piece->bytes = bytes;
		message->bytes += bytes;
	}
}

static void pack(const struct move *move, char *packed)
{
	recall_box(&move->buffer, &move->box, false);
	if (move->home)
		read_host(move->home, &move->box, packed);
	else
		pack_box(&move->buffer, &move->box, packed);
}

static void add_scalar(char *sum, const char *part, enum stencil_scalar scalar, size_t bytes)
{
	union {
		uint64_t integer;
		float single;
		double twice;
	} a = { 0 }, b = { 0 };

	memcpy(&a, sum, bytes);
	memcpy(&b, part, bytes);
	if (scalar != STENCIL_REAL)
		a.integer += b.integer;
	else if (bytes == sizeof(float))
		a.single += b.single;
	else
		a.twice += b.twice;
	memcpy(sum, &a, bytes);
}

static void unpack(const struct piece *piece, char *packed)
{
	const struct move *move = &piece->move;

	if (move->way == ADDS) {
		char *own = allocate(piece->bytes, 1);

		pack(move, own);
		for (int64_t at = 0; at < piece->bytes; at += move->buffer.element_bytes)
			add_scalar(packed + at, own + at, move->scalar,
				   (size_t)move->buffer.element_bytes);
		free(own);
	}
	recall_box(&move->buffer, &move->box, true);
	if (move->home)
		write_host(move->home, &move->box, packed);
	else
		unpack_box(&move->buffer, &move->box, packed);
}

static void post_messages(struct exchange *exchange, int64_t round, bool sends)
{
	for (int64_t i = 0; i < exchange->message_count; i++) {
		const struct message *message = &exchange->messages[i];

		if (message->round != round || message->sends != sends)
			continue;
		transport->post(exchange->group, sends, message->peer,
				exchange->space.memory + message->offset, (int)message->bytes);
		exchange->bytes_sent += sends * message->bytes;
	}
}

/* Packs the round's sends, or unpacks what it has received. */
static void copy_pieces(const struct exchange *exchange, int64_t round, bool sends)
{
	for (int64_t i = 0; i < exchange->piece_count; i++) {
		const struct piece *piece = &exchange->pieces[i];
		const struct message *message = &exchange->messages[piece->message];

		if (message->round != round || message->sends != sends)
			continue;
		if (sends)
			pack(&piece->move,
			     exchange->space.memory + message->offset + piece->offset);
		else
			unpack(piece, exchange->space.memory + message->offset + piece->offset);
	}
}

static void begin_round(struct exchange *exchange, int64_t round)
{
	int64_t bytes = 0;

	for (int64_t i = 0; i < exchange->message_count; i++)
		if (exchange->messages[i].round == round) {
			exchange->messages[i].offset = bytes;
			bytes += exchange->messages[i].bytes;
		}
	if (bytes > exchange->space.bytes)
		exchange->space =
			(struct space){ reallocate(exchange->space.memory, bytes, 1), bytes };
	post_messages(exchange, round, false);
	copy_pieces(exchange, round, true);
	post_messages(exchange, round, true);
}

void begin_exchange(struct exchange *exchange)
{
	begin_round(exchange, 0);
}

/* A send is complete only once its receiver has answered, which would double the latency. */
static bool may_leave_sends(const struct exchange *exchange)
{
	for (int64_t i = 0; i < exchange->message_count; i++)
		if (exchange->messages[i].sends && exchange->messages[i].bytes > EAGER_BYTES)
			return false;
	return exchange->may_linger;
}

bool end_exchange(struct exchange *exchange)
{
	for (int64_t round = 0; round < exchange->rounds; round++) {
		if (round)
			begin_round(exchange, round);
		exchange->lingers = may_leave_sends(exchange);
		if (!transport->wait(exchange->group, exchange->lingers))
			return false;
		copy_pieces(exchange, round, false);
		if (exchange->lingers) {
			struct space sent = exchange->space;

			exchange->space = exchange->other;
			exchange->other = sent;
		}
	}
	exchange->piece_count = exchange->message_count = exchange->rounds = 0;
	return true;
}

void finish_sends(struct exchange *exchange)
{
	if (exchange->lingers)
		transport->wait(exchange->group, false);
	exchange->lingers = false;
}

void free_exchange(struct exchange *exchange)
{
	free(exchange->pieces);
	free(exchange->messages);
	free(exchange->space.memory);
	free(exchange->other.memory);
}
