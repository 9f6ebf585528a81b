/* A kernel's side of a tape: see analysis/model/tapes.c. The tile has one if the kernel is to write
   it, and the kernel's own state is then of no use.  */
#include "vectors.h"

#include <stddef.h>

static struct expr *member_at(const struct kernel *kernel, size_t offset)
{
	return offset_by(kernel->tape, (int64_t)offset);
}

void open_tape(struct kernel *kernel, const struct tape *tape)
{
	struct builder *builder = kernel->builder;
	int64_t bytes = 0;

	kernel->tape = emit_load(builder, pointer_type, "tape",
				 offset_by(kernel->tile, offsetof(struct stencil_tile, tape)));
	kernel->has_tape =
		emit_let(builder, "has_tape",
			 negation(binary(OP_EQUAL, widen(kernel->tape), number(builder->pool, 0))));
	kernel->taped = emit_let(builder, "taped", number(builder->pool, 0));
	each (track, tape->player->fields)
		emit_set(builder, (*track)->base, zero(builder->pool, pointer_type));

	block *outer = open_if(builder, kernel->has_tape);
	struct expr *memory = emit_load(builder, pointer_type, "memory",
					member_at(kernel, offsetof(struct stencil_tape, memory))),
		    *capacity =
			    emit_load(builder, index_type, "capacity",
				      member_at(kernel, offsetof(struct stencil_tape, capacity)));

	emit(builder,
	     (struct code){ CODE_LOAD, .local = kernel->taped,
			    .address = member_at(kernel, offsetof(struct stencil_tape, length)) });
	each (track, tape->player->fields) {
		emit_set(builder, (*track)->base,
			 plus(memory, multiply(capacity, number(builder->pool, bytes))));
		table_put(builder->arena, &builder->layout->base_of, *track, (*track)->base);
		bytes += (*track)->stride[0]->value;
	}
	builder->block = outer;
}

struct expr *tape_address(const struct kernel *kernel, const struct field *track)
{
	return plus(track->base, multiply(kernel->taped, track->stride[0]));
}

void tape_point(void *context, const struct loop *loop)
{
	struct kernel *kernel = context;
	struct builder *builder = kernel->builder;
	const struct tape *tape = builder->sweep->tape;

	if (!tape || loop != tape->loop)
		return;

	block *outer = open_if(builder, kernel->has_tape);

	for (int i = 0; i < tape->terms.count; i++)
		emit_store(builder, tape_address(kernel, tape->player->fields.at[i]),
			   specialised(builder, tape->terms.at[i]));
	emit_set(builder, kernel->taped, offset_by(kernel->taped, 1));
	builder->block = outer;
}

void close_tape(struct kernel *kernel)
{
	block *outer = open_if(kernel->builder, kernel->has_tape);

	emit_store(kernel->builder, member_at(kernel, offsetof(struct stencil_tape, length)),
		   kernel->taped);
	kernel->builder->block = outer;
}
