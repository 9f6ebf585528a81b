/* An offer as bytes, for another process of the same plugin. One function does both directions: it
   writes what it is given, or reads what it returns.  */
#include "offer.h"

#include <string.h>

struct stream {
	FILE *file;
	/* Null while writing. */
	struct pool *pool;
};

static int64_t pass_number(const struct stream *stream, int64_t value)
{
	if (stream->pool)
		return fread(&value, sizeof value, 1, stream->file) ? value : 0;
	fwrite(&value, sizeof value, 1, stream->file);
	return value;
}

#define PASS(place) ((place) = (__typeof__(place))pass_number(stream, (int64_t)(place)))
#define PASS_LENGTH(list)                                                                  \
	do {                                                                               \
		PASS((list).count);                                                        \
		if (stream->pool)                                                          \
			(list).at = make_many(stream->pool->arena, __typeof__(*(list).at), \
					      (list).count);                               \
	} while (0)

static const char *pass_bytes(const struct stream *stream, const char *bytes, size_t count)
{
	count = (size_t)pass_number(stream, bytes ? (int64_t)count : 0);
	if (!count)
		return NULL;
	if (!stream->pool) {
		fwrite(bytes, 1, count, stream->file);
		return bytes;
	}

	char *copy = arena_alloc(stream->pool->arena, count);

	return fread(copy, 1, count, stream->file) ? copy : NULL;
}

static void pass_text(const struct stream *stream, const char **text)
{
	*text = pass_bytes(stream, *text, *text ? strlen(*text) + 1 : 0);
}

static void pass_expr(const struct stream *stream, struct expr **e)
{
	if (!pass_number(stream, *e != NULL))
		return;

	struct expr node = *e ? **e : (struct expr){ 0 };

	PASS(node.op);
	PASS(node.type.kind);
	PASS(node.type.bits);
	PASS(node.type.bytes);
	PASS(node.value);
	pass_text(stream, &node.name);
	for (int i = 0; i < MAX_OPERANDS; i++)
		pass_expr(stream, &node.arg[i]);
	if (stream->pool)
		*e = node.arg[0] ? operation(node)
				 : leaf(stream->pool, node.op, node.type, node.value, node.name);
}

static void pass_exprs(const struct stream *stream, expr_list *list)
{
	PASS_LENGTH(*list);
	each (e, *list)
		pass_expr(stream, e);
}

static void pass_linkage(const struct stream *stream, struct linkage *linkage)
{
	pass_text(stream, &linkage->symbol);
	pass_text(stream, &linkage->name);
	pass_exprs(stream, &linkage->args);
	pass_exprs(stream, &linkage->results);
}

/* With all that a nest may ask of it. The rest serves only a skeleton. */
static void pass_instr(const struct stream *stream, struct instr *instr)
{
	PASS(instr->kind);
	PASS(instr->fence);
	pass_expr(stream, &instr->result);
	pass_expr(stream, &instr->address);
	pass_expr(stream, &instr->value);
	pass_expr(stream, &instr->struct_pointer);
	PASS(instr->label);
	PASS(instr->other_label);
	PASS(instr->reason);
	pass_text(stream, &instr->subject);
	pass_text(stream, &instr->name);
	PASS(instr->returns);
	PASS(instr->stores);
	PASS(instr->prints);
	PASS(instr->is_unexpected);
	PASS(instr->is_packed);
	PASS(instr->callee);
	PASS(instr->heap);
	PASS(instr->may_sweep);
	pass_exprs(stream, &instr->uses);
	PASS_LENGTH(instr->exits);
	each (label, instr->exits)
		PASS(*label);
	if (!pass_number(stream, instr->linkage != NULL))
		return;
	if (stream->pool)
		instr->linkage = make(stream->pool->arena, struct linkage);
	pass_linkage(stream, instr->linkage);
}

static void pass_offer(const struct stream *stream, struct offer *offer)
{
	struct listing *listing = &offer->listing;

	pass_linkage(stream, &offer->self);
	PASS(offer->rules);
	PASS(listing->labels.count);
	PASS_LENGTH(listing->variables);
	each (variable, listing->variables) {
		pass_expr(stream, &variable->name);
		PASS(variable->temporary);
	}
	PASS_LENGTH(listing->objects);
	each (object, listing->objects) {
		pass_expr(stream, &object->address);
		PASS(object->bytes);
		PASS(object->automatic);
		PASS(object->is_function);
		pass_text(stream, &object->symbol);
		object->contents = pass_bytes(stream, object->contents, (size_t)object->bytes);
	}
	PASS_LENGTH(listing->instrs);
	each (instr, listing->instrs)
		pass_instr(stream, instr);
}

void write_offer(FILE *out, struct offer *offer)
{
	pass_offer(&(struct stream){ out, NULL }, offer);
}

struct offer *read_offer(FILE *in, struct pool *pool)
{
	struct offer *offer = make(pool->arena, struct offer);

	pass_offer(&(struct stream){ in, pool }, offer);
	return offer->self.symbol ? offer : NULL;
}
