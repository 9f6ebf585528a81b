#include "builder.h"

int add_words(struct layout *layout, struct type type)
{
	int first = layout->word_count;

	layout->word_count += (type.bytes + 7) / 8;
	return first;
}

int word_for(struct layout *layout, struct expr *value)
{
	struct arena *arena = layout->plan->arena;
	struct expr *word = table_get(&layout->word_of, value);

	if (!word) {
		word = number(value->pool, add_words(layout, value->type));
		table_put(arena, &layout->word_of, value, word);
		push(arena, layout->values, (struct transfer){ value, (int)word->value });
	}
	return (int)word->value;
}

int linked_word(struct layout *layout, const struct fusion_link *link)
{
	return word_for(layout,
			link->field ? table_get(&layout->base_of, link->field) : link->value);
}

carried_list state_of(const struct sweep *sweep)
{
	return sweep->nest->outermost ? sweep->nest->outermost->carried : (carried_list){ 0 };
}

static void add_bound(struct layout *layout, struct table *table, struct field *field,
		      struct type type)
{
	struct expr *temp = new_temp(layout->plan->pool, type, field->name, 0);

	table_put(layout->plan->arena, table, field, temp);
	table_put(layout->plan->arena, &layout->bound, temp, temp);
	word_for(layout, temp);
}

struct layout *new_layout(struct plan *plan, struct sweep *sweep, const char *name)
{
	struct layout *layout = make(plan->arena, struct layout);
	carried_list state = state_of(sweep);

	*layout = (struct layout){ .plan = plan, .sweep = sweep, .name = name };
	each (carried, state)
		table_put(plan->arena, &layout->word_of, *carried,
			  number(plan->pool, add_words(layout, (*carried)->type)));
	layout->state_words = layout->word_count;
	layout->word_count *= 2;
	each (field, sweep->fields) {
		add_bound(layout, &layout->base_of, *field, pointer_type);
		if ((*field)->private_array)
			add_bound(layout, &layout->offset_of, *field, index_type);
	}
	each (inspection, sweep->inspections) {
		table_put(plan->arena, &layout->bound, inspection->low, inspection);
		table_put(plan->arena, &layout->bound, inspection->high, inspection);
	}
	find_local_cells(layout);
	return layout;
}

struct expr *state_address(struct builder *builder, struct expr *state,
			   const struct carried *carried)
{
	const struct expr *word = table_get(&builder->layout->word_of, carried);

	return offset_by(state, 8 * word->value);
}

static bool truncates(struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	bool to_integer = false, to_real = false;

	each (stmt, statements)
		collect_stmt(*stmt, &seen, &nodes);
	each (item, nodes) {
		const struct expr *e = *item;

		if (e->op != OP_CONVERT)
			continue;
		to_integer |= e->arg[0]->type.kind == KIND_REAL && e->type.kind != KIND_REAL;
		to_real |= e->arg[0]->type.kind != KIND_REAL && e->type.kind == KIND_REAL;
	}
	return to_integer && to_real;
}

struct builder *begin_routine(struct layout *layout, const char *suffix, enum routine_role role)
{
	struct arena *arena = layout->plan->arena;
	struct builder *builder = make(arena, struct builder);
	struct routine *routine = make(arena, struct routine);

	*routine = (struct routine){ .name = arena_printf(arena, "%s.%s", layout->name, suffix),
				     .where = layout->sweep->nest->where,
				     .role = role,
				     .truncates = role == ROUTINE_KERNEL &&
						  truncates(arena, layout->sweep->nest) };
	*builder = (struct builder){ .layout = layout,
				     .sweep = layout->sweep,
				     .pool = layout->plan->pool,
				     .arena = arena,
				     .routine = routine,
				     .block = &routine->body,
				     .where = routine->where };
	return builder;
}

struct routine *end_routine(struct builder *builder)
{
	each (code, builder->routine->body)
		push(builder->arena, builder->prologue, *code);
	builder->routine->body = builder->prologue;
	return builder->routine;
}

struct expr *new_local(struct builder *builder, struct type type, const char *name)
{
	return new_temp(builder->pool, type, name, 0);
}

struct expr *new_param(struct builder *builder, const char *name)
{
	return *push(builder->arena, builder->routine->params,
		     new_local(builder, pointer_type, name));
}

static struct expr *fetch(struct builder *builder, struct expr *value)
{
	struct code *code = make(builder->arena, struct code);

	*code = (struct code){
		CODE_LOAD, builder->routine->where, new_local(builder, value->type, value->name),
		.address = offset_by(builder->args, 8 * (int64_t)word_for(builder->layout, value))
	};
	push(builder->arena, builder->prologue, code);
	return code->local;
}

struct expr *spell(struct builder *builder, struct expr *e)
{
	struct expr *result = e ? table_get(&builder->spelled, e) : NULL, *args[MAX_OPERANDS];

	if (!e || result)
		return result;
	if (find_private(builder->sweep->nest, e)) {
		/* Accesses go to scratch memory, so this only ever meets pointers into the same
		 * array. */
		result = integer(builder->pool, pointer_type, (e->value + 1) << 40);
	} else if (e->op == OP_VARIABLE || e->op == OP_OBJECT ||
		   (!builder->binding &&
		    (e->op == OP_CELL || table_get(&builder->layout->bound, e)))) {
		result = fetch(builder, e);
	} else if (e->op == OP_COUNTER) {
		result = convert(e->type, builder->walk.counter[e->value]);
	} else if (e->op == OP_CONVERT && e->arg[0]->op == OP_COUNTER &&
		   same_type(e->type, index_type)) {
		result = builder->walk.counter[e->arg[0]->value];
	} else {
		for (int i = 0; i < MAX_OPERANDS; i++)
			args[i] = spell(builder, e->arg[i]);
		result = rebuild(e, args);
	}
	table_put(builder->arena, &builder->spelled, e, result);
	return result;
}

struct code *emit(struct builder *builder, struct code code)
{
	struct code *added = make(builder->arena, struct code);

	*added = code;
	added->where = builder->where;
	added->address = spell(builder, code.address);
	added->value = spell(builder, code.value);
	added->end = spell(builder, code.end);
	added->mask = spell(builder, code.mask);
	each (arg, added->args)
		*arg = spell(builder, *arg);
	push(builder->arena, *builder->block, added);
	return added;
}

void emit_set(struct builder *builder, struct expr *local, struct expr *value)
{
	emit(builder, (struct code){ CODE_SET, .local = local, .value = value });
}

struct expr *emit_let(struct builder *builder, const char *name, struct expr *value)
{
	struct expr *local = new_local(builder, value->type, name);

	emit_set(builder, local, value);
	return local;
}

struct expr *emit_load(struct builder *builder, struct type type, const char *name,
		       struct expr *address)
{
	return emit(builder, (struct code){ CODE_LOAD, .local = new_local(builder, type, name),
					    .address = address })
		->local;
}

void emit_store(struct builder *builder, struct expr *address, struct expr *value)
{
	emit(builder, (struct code){ CODE_STORE, .address = address, .value = value });
}

struct expr *emit_array(struct builder *builder, const char *name, int64_t bytes)
{
	return emit(builder,
		    (struct code){ CODE_ARRAY, .local = new_local(builder, pointer_type, name),
				   .amount = bytes })
		->local;
}

struct code *emit_call(struct builder *builder, const char *callee, struct expr *const *args,
		       int count)
{
	struct code code = { CODE_CALL, .callee = callee };

	for (int i = 0; i < count; i++)
		push(builder->arena, code.args, args[i]);
	return emit(builder, code);
}

block *open_if(struct builder *builder, struct expr *condition)
{
	block *outer = builder->block;

	if (!is_constant(condition, 1))
		builder->block = &emit(builder, (struct code){ CODE_IF, .value = condition })->body;
	return outer;
}

block *open_rare_if(struct builder *builder, struct expr *condition)
{
	block *outer = builder->block;

	builder->block =
		&emit(builder, (struct code){ CODE_IF, .value = condition, .is_rare = true })->body;
	return outer;
}

void open_else(struct builder *builder, block *outer)
{
	builder->block = &outer->at[outer->count - 1]->otherwise;
}

block *open_for(struct builder *builder, struct expr *local, struct expr *first, struct expr *end,
		int64_t step, enum loop_tag tag)
{
	block *outer = builder->block;

	builder->block = &emit(builder, (struct code){ CODE_FOR, .local = local, .value = first,
						       .end = end, .amount = step, .tag = tag })
				  ->body;
	return outer;
}
