/* Loads and stores of vectors, by their kind. */
#include "vectors.h"

enum { USES_OF_PIN = 16 };

static const struct pack all_lanes;

static struct expr *times(struct expr *e, int64_t factor)
{
	return multiply(e, number(e->pool, factor));
}

/* The lanes' copies of the scratch memory follow the scalar one. */
static struct expr *private_address(struct row *row, const struct access *access)
{
	struct builder *builder = row->builder;
	const struct field *field = access->field;
	struct expr *offset =
		offset_by(table_get(&builder->layout->offset_of, field), access->member.offset);

	for (int d = 0; d < field->rank; d++)
		offset = plus(offset, multiply(poly_expr(subscripts_of(builder, access)[d]),
					       field->stride[d]));
	return plus(plus(builder->scratch, builder->layout->private_bytes),
		    times(offset, row->lanes));
}

struct expr *along_line(struct row *row, const struct line *line)
{
	struct builder *builder = row->builder;
	struct expr *pointer = line->pointer;

	if (line->slot) {
		/* Or GCC would keep what it has loaded from there. */
		if (row->table_uses++ % USES_OF_PIN == 0)
			emit(builder, (struct code){ CODE_PIN, .local = row->line_table,
						     .value = row->line_table });
		pointer = emit_load(builder, pointer_type, NULL, line->slot);
	}
	return plus(pointer, times(row->counter, line->bytes));
}

struct expr *first_address(struct row *row, const struct action *action)
{
	const struct line *line = action->line;

	if (action->kind == ACCESS_BUFFERED)
		return plus(action->buffer,
			    times(minus(row->counter, row->first), action->type.bytes));
	if (action->kind == ACCESS_PRIVATE)
		return private_address(row, action->access);
	if (!line || !line->pointer)
		return address_of(row->builder, action->access);
	return offset_by(along_line(row, line), action->offset);
}

/* Where each lane of an access lies, when they go one by one. */
struct walker {
	struct vector *vector;
	const struct action *action;
	struct expr *first;
	/* The loaded values that a gather's subscripts use. */
	expr_list indices;
	/* Those that lie in memory are loaded from there. */
	bool reloads;
};

static struct walker walk_lanes(struct vector *vector, const struct action *action)
{
	struct builder *builder = vector->row->builder;
	struct walker walker = { .vector = vector, .action = action };

	if (action->kind == ACCESS_GATHERED) {
		struct action bare = { .access = action->access, .kind = action->kind };

		add_operands(vector->row, &bare, &walker.indices);
		return walker;
	}
	/* Unpinned, each lane of each access would get a pointer of its own, on the stack. */
	walker.first = new_local(builder, pointer_type, NULL);
	emit(builder,
	     (struct code){ action->kind == ACCESS_STRIDED ? CODE_PIN : CODE_SET,
			    .local = walker.first, .value = first_address(vector->row, action) });
	return walker;
}

static struct expr *scalar_in(struct row *row, struct pack pack, int lane)
{
	return convert(pack.type, lane_of(convert_pack(row, pack, in_memory(pack.type)), lane));
}

/* The counter is at LANE. To load the index again is cheaper than to take a register apart. */
static struct expr *index_in_lane(const struct walker *walker, struct expr *index, int lane)
{
	struct row *row = walker->vector->row;
	const struct action *source = table_get(&row->source_of, index);

	if (walker->reloads && source->does == STMT_LOAD && source->kind == ACCESS_CONTIGUOUS &&
	    source->stmt->parent == row->loop && !source->access->field->written &&
	    is_constant(source->when, 1) && same_type(source->type, index->type))
		return emit_load(row->builder, index->type, NULL, first_address(row, source));
	return scalar_in(row, pack_of(walker->vector, index), lane);
}

static struct expr *lane_address(const struct walker *walker, int lane)
{
	const struct action *action = walker->action;
	struct vector *vector = walker->vector;
	struct row *row = vector->row;

	if (action->kind == ACCESS_STRIDED)
		return plus(walker->first, times(action->stride, lane));
	if (walker->first)
		return offset_by(walker->first, (int64_t)lane * action->pitch * action->type.bytes);
	emit_set(row->builder, row->counter, offset_by(vector->at, lane * row->step));
	each (index, walker->indices)
		if (differs_by_lane(row, *index))
			emit_set(row->builder, *index, index_in_lane(walker, *index, lane));
	return address_of(row->builder, action->access);
}

static block *open_lane(struct row *row, struct pack mask, int lane)
{
	return open_if(row->builder,
		       mask.count ? scalar_in(row, mask, lane) : truth(row->builder->pool, true));
}

static void end_walk(const struct walker *walker)
{
	const struct vector *vector = walker->vector;

	if (!walker->first)
		emit_set(vector->row->builder, vector->row->counter, vector->at);
}

static struct pack load_lanes(struct walker walker, struct pack mask)
{
	struct vector *vector = walker.vector;
	const struct action *action = walker.action;
	struct builder *builder = vector->row->builder;
	struct expr *lanes[MAX_LANES];

	for (int lane = 0; lane < vector->row->lanes; lane++) {
		lanes[lane] = mask.count
				      ? emit_let(builder, NULL, zero(builder->pool, action->type))
				      : new_local(builder, action->type, NULL);

		block *outer = open_lane(vector->row, mask, lane);

		emit(builder, (struct code){ CODE_LOAD, .local = lanes[lane],
					     .address = lane_address(&walker, lane) });
		builder->block = outer;
	}
	end_walk(&walker);
	return join_lanes(vector->row, action->type, lanes);
}

/* Neighbouring cells are mostly of one material, as in ca[material[i][j]]. One load then serves. */
static struct pack look_up(struct walker walker, struct pack mask)
{
	struct vector *vector = walker.vector;
	const struct action *action = walker.action;
	struct row *row = vector->row;
	struct builder *builder = row->builder;
	struct pack alike = mask;

	each (index, walker.indices)
		if (differs_by_lane(row, *index))
			alike = both_masks(like_first_lane(pack_of(vector, *index)), alike);

	struct pack result = new_pack(row, action->type, NULL);
	block *outer = open_if(builder, any_lane(invert_mask(alike)));
	struct walker apart = walker;

	apart.reloads = true;
	set_pack(row, result, load_lanes(apart, mask));
	open_else(builder, outer);
	set_pack(row, result,
		 broadcast(row, emit_load(builder, action->type, NULL, lane_address(&walker, 0))));
	end_walk(&walker);
	builder->block = outer;
	return result;
}

static void store_lanes(struct vector *vector, const struct action *action, struct pack value,
			struct pack mask, int step)
{
	struct builder *builder = vector->row->builder;
	struct walker walker = walk_lanes(vector, action);

	for (int lane = 0; lane < vector->row->lanes; lane += step) {
		block *outer = open_lane(vector->row, mask, lane);

		emit_store(builder, lane_address(&walker, lane), lane_of(value, lane));
		builder->block = outer;
	}
	end_walk(&walker);
}

static struct pack from_window(const struct row *row, const struct action *action)
{
	const struct window_of_registers *window = &action->line->window;
	int64_t words = action->offset / 4;
	bool is_behind = words < 0;
	struct expr *low = is_behind ? window->before : window->here;
	struct expr *high = is_behind ? window->here : window->after;

	return (struct pack){ action->type,
			      1,
			      { slide(row, low, high, words + is_behind * row->isa->bytes / 4) } };
}

struct expr *slide(const struct row *row, struct expr *low, struct expr *high, int64_t words)
{
	/* GCC would choose a permutation that overwrites an operand, and so costs a copy. */
	return !words ? low
		      : operation((struct expr){ .op = OP_MACHINE,
						 .type = low->type,
						 .name = row->isa->slide,
						 .arg = { high, low, number(low->pool, words) } });
}

/* Whether the lanes of ACTION are one block of memory, which MASK can be applied to. */
static bool is_whole(const struct row *row, const struct action *action, struct pack mask)
{
	return action->pitch == 1 && (!mask.count || can_mask_alone(row, action->type));
}

/* Where the row has no masked load. Most vectors have no idle lane. */
static struct pack load_if_all(struct walker walker, struct pack mask)
{
	struct row *row = walker.vector->row;
	struct pack result = new_pack(row, walker.action->type, NULL);
	block *outer = open_if(row->builder, any_lane(invert_mask(mask)));

	set_pack(row, result, load_lanes(walker, mask));
	open_else(row->builder, outer);
	set_pack(row, result, load_pack(row, walker.action->type, walker.first, all_lanes));
	row->builder->block = outer;
	return result;
}

static struct pack load_alone(struct vector *vector, const struct action *action, struct pack mask)
{
	struct row *row = vector->row;

	if (action->in_window && (vector->is_steady || vector->is_partial))
		return from_window(row, action);
	if (is_whole(row, action, mask))
		return load_pack(row, action->type, first_address(row, action), mask);

	struct walker walker = walk_lanes(vector, action);

	if (action->kind == ACCESS_CONTIGUOUS)
		return load_if_all(walker, mask);
	return is_lookup(row, action) ? look_up(walker, mask) : load_lanes(walker, mask);
}

/* Most vectors of a masked row have no idle lane, and take the faster way. */
static void load_cells(struct row *row, const struct group *group, struct pack mask,
		       struct pack *values)
{
	struct builder *builder = row->builder;

	if (!transposes(row, group)) {
		load_group(row, group, mask, values);
		return;
	}
	if (!mask.count) {
		load_transposed(row, group, values);
		return;
	}

	struct pack *loaded = make_many(builder->arena, struct pack, group->members.count);
	block *outer = open_if(builder, any_lane(invert_mask(mask)));

	load_group(row, group, mask, loaded);
	for (int i = 0; i < group->members.count; i++)
		values[i] = let_pack(row, loaded[i]);
	open_else(builder, outer);
	load_transposed(row, group, loaded);
	for (int i = 0; i < group->members.count; i++)
		set_pack(row, values[i], loaded[i]);
	builder->block = outer;
}

static void store_cells(struct row *row, const struct group *group, struct pack mask,
			const struct pack *values)
{
	block *outer = row->builder->block;
	bool is_wide = transposes(row, group);

	if (mask.count && is_wide)
		open_if(row->builder, any_lane(invert_mask(mask)));
	if (mask.count || !is_wide)
		store_group(row, group, mask, values);
	if (mask.count && is_wide)
		open_else(row->builder, outer);
	if (is_wide)
		store_transposed(row, group, values);
	row->builder->block = outer;
}

/* Whether ACTION reads a scalar, or a row pointer, that may exist only if some lane needs it. */
static bool needs_a_lane(const struct action *action)
{
	return action->kind == ACCESS_UNIFORM || (action->access && action->access->field->tables &&
						  (!action->line || !action->line->pointer));
}

static action_list members_of(struct arena *arena, const struct action *action)
{
	action_list alone = { 0 };

	if (action->group)
		return action->group->members;
	push(arena, alone, (struct action *)action);
	return alone;
}

void emit_vector_load(struct vector *vector, const struct action *action, struct pack mask)
{
	struct row *row = vector->row;
	struct builder *builder = row->builder;
	action_list members = members_of(builder->arena, action);
	struct pack *values = make_many(builder->arena, struct pack, members.count);
	struct pack *results = make_many(builder->arena, struct pack, members.count);
	bool branches = mask.count && needs_a_lane(action);
	block *outer = builder->block;

	/* An idle lane may have seen new values, and so take a branch that the source does not. But
	   one that stores again must load as it did before.  */
	if (mask.count && row->stores_once)
		mask = both_masks(mask, vector->active);
	for (int i = 0; i < members.count && branches; i++)
		results[i] = let_pack(row, broadcast(row, zero(builder->pool, action->type)));
	if (branches)
		open_if(builder, any_lane(mask));
	if (action->kind == ACCESS_UNIFORM) {
		emit(builder, (struct code){ CODE_LOAD, .local = action->stmt->result,
					     .address = first_address(row, action) });
		builder->block = outer;
		return;
	}
	if (action->group)
		load_cells(row, action->group, mask, values);
	else
		values[0] = load_alone(vector, action, mask);
	for (int i = 0; i < members.count && branches; i++)
		set_pack(row, results[i], values[i]);
	builder->block = outer;
	for (int i = 0; i < members.count; i++) {
		struct expr *result = members.at[i]->stmt->result;

		define_pack(vector, result,
			    convert_pack(row, branches ? results[i] : values[i], result->type));
	}
}

/* The values go through memory, so that one short loop can visit the cells in order. */
static void scatter(struct row *row, const struct group *group, struct pack mask,
		    const struct pack *values)
{
	struct builder *builder = row->builder;
	const struct action *leader = group->leader;
	struct type type = leader->type, flag = integer_type(KIND_SIGNED, type.bytes);
	int64_t bytes = (int64_t)row->lanes * type.bytes, count = group->members.count;
	struct expr *staged = emit_array(builder, "staged", (count + 1) * bytes);
	struct expr *first = emit_let(builder, NULL, first_address(row, leader));
	struct expr *at = new_local(builder, index_type, "lane");

	for (int i = 0; i < count; i++)
		store_pack(row, offset_by(staged, i * bytes), values[i], all_lanes);
	if (mask.count)
		store_pack(row, offset_by(staged, count * bytes), convert_pack(row, mask, flag),
			   all_lanes);

	block *outer = open_for(builder, at, number(at->pool, 0), number(at->pool, bytes),
				type.bytes, LOOP_SERIAL);
	struct expr *lane = new_local(builder, pointer_type, NULL);

	/* Or GCC would unroll the loop, and take the values from their registers one by one. */
	emit(builder, (struct code){ CODE_PIN, .local = lane, .value = plus(staged, at) });
	prefetch_scattered(row, group, plus(first, times(at, leader->pitch)));
	if (mask.count)
		open_if(builder,
			binary(OP_LESS, zero(at->pool, flag),
			       emit_load(builder, flag, NULL, offset_by(lane, count * bytes))));
	for (int i = 0; i < count; i++)
		emit_store(builder,
			   offset_by(plus(first, times(at, leader->pitch)),
				     group->members.at[i]->offset - leader->offset),
			   emit_load(builder, flag, NULL, offset_by(lane, i * bytes)));
	builder->block = outer;
}

static void store_all(struct vector *vector, const struct action *action, action_list members,
		      const struct pack *values, struct pack mask)
{
	struct row *row = vector->row;

	if (action->group && action->group->scatters) {
		scatter(row, action->group, mask, values);
	} else if (action->group && (!mask.count || can_mask(row, action->type))) {
		store_cells(row, action->group, mask, values);
	} else if (is_whole(row, action, mask)) {
		store_pack(row, first_address(row, action), values[0], mask);
	} else {
		for (int i = 0; i < members.count; i++)
			store_lanes(vector, members.at[i], values[i], mask, 1);
	}
}

static void stream(struct row *row, const struct action *action, struct pack value)
{
	struct builder *builder = row->builder;
	struct expr *address = first_address(row, action);
	block *outer = open_if(builder, row->streams);

	for (int i = 0; i < value.count; i++)
		emit(builder,
		     (struct code){ CODE_STREAM, .value = value.part[i],
				    .address = offset_by(address, (int64_t)i * row->isa->bytes) });
	open_else(builder, outer);
	store_pack(row, address, value, all_lanes);
	builder->block = outer;
}

/* The idle lanes are cells of this row, so their old values may be stored again. */
static void keep_idle_lanes(struct vector *vector, const struct action *action, action_list members,
			    struct pack *values)
{
	struct pack *old = make_many(vector->row->builder->arena, struct pack, members.count);

	if (action->group)
		load_cells(vector->row, action->group, all_lanes, old);
	else
		old[0] = load_alone(vector, action, all_lanes);
	for (int i = 0; i < members.count; i++)
		values[i] = select_pack(vector->active, values[i], old[i]);
}

void emit_vector_store(struct vector *vector, const struct action *action, struct pack mask)
{
	struct row *row = vector->row;
	struct builder *builder = row->builder;
	action_list members = members_of(builder->arena, action);
	struct pack *values = make_many(builder->arena, struct pack, members.count);
	bool has_fast_masks = (action->group && action->group->scatters) ||
			      (row->isa->has_mask_registers &&
			       (action->group ? can_mask(row, action->type) : action->pitch == 1));
	block *outer = builder->block;

	for (int i = 0; i < members.count; i++)
		values[i] = convert_pack(row, pack_of(vector, members.at[i]->value), action->type);
	if (row->streams && vector->is_steady && action == row->anchor) {
		stream(row, action, values[0]);
		return;
	}
	if (vector->is_steady && stores_even_lanes(row)) {
		store_lanes(vector, action, values[0], mask, 2);
		return;
	}
	if (vector->active.count && row->stores_once) {
		if (mask.count || has_fast_masks || row->alternates)
			mask = both_masks(mask, vector->active);
		else
			keep_idle_lanes(vector, action, members, values);
	}
	if (mask.count && !has_fast_masks) {
		open_if(builder, any_lane(invert_mask(mask)));
		open_else(builder, outer);
		store_all(vector, action, members, values, all_lanes);
		builder->block = &outer->at[outer->count - 1]->body;
	}
	if (mask.count && (!has_fast_masks || needs_a_lane(action)))
		open_if(builder, any_lane(mask));
	store_all(vector, action, members, values, mask);
	builder->block = outer;
}
