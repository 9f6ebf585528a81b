/* Flip-flop variables: scalars that take two values in turn, as the colour of a row does.

       for (j = 0; j < m; j++, start = 3 - start)     ->     j & 1 ? 3 - start : start  */
#include "reader.h"

static bool maps(const struct phi *phi, int64_t from, int64_t to)
{
	struct expr *value = integer(phi->symbol->pool, phi->symbol->type, from);

	return is_constant(replace(phi->next, phi->symbol, value), to);
}

/* The value in the odd iterations, or NULL. */
static struct expr *other_value(struct reader *reader, struct frame *frame, const struct phi *phi)
{
	struct type type = phi->symbol->type;
	struct expr *other = replace(phi->next, phi->symbol, phi->first);

	if (varies_at(other, frame->loop->depth))
		return NULL;
	if (phi->next == unary(OP_NEGATE, phi->symbol))
		return other;
	if (!is_integer(type) || type.bits > 64)
		return NULL;

	const struct poly *sum = poly_add(poly_of(phi->next), poly_of(phi->symbol), 1);

	if (!poly_varies_at(sum, frame->loop->depth) && !sum->fits.count)
		return other;
	if (!maps(phi, 0, 1) || !maps(phi, 1, 0) || uses_load(reader, phi->first))
		return NULL;

	/* As with !x or x ^ 1. The model sees more in 1 - x. */
	struct expr *first = widen(phi->first);

	add_stmt_to(reader, frame->loop,
		    (struct stmt){ STMT_ASSUME, .value = within(first, number(reader->pool, 0),
								number(reader->pool, 2)) });
	return type.bits == 1 ? other : minus(integer(reader->pool, type, 1), phi->first);
}

struct expr *flip_flop_form(struct reader *reader, struct frame *frame, const struct phi *phi)
{
	struct expr *other = other_value(reader, frame, phi);
	struct expr *parity = binary(OP_AND, steps_done(frame->loop), number(reader->pool, 1));

	return other ? choose(binary(OP_EQUAL, parity, number(reader->pool, 0)), phi->first, other)
		     : NULL;
}
