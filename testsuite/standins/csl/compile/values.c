#include "compiler.h"

static bool has_cell_array(const struct type *type)
{
	return type->kind == ARRAY || is_dsd(type);
}

void value_to_cells(struct value value, uint32_t *cells)
{
	if (has_cell_array(value.type))
		memmove(cells, value.cells, value.type->cells * sizeof *cells);
	else
		*cells = (uint32_t)value.integer;
}

struct value value_from_cells(const struct type *type, uint32_t *cells)
{
	if (has_cell_array(type))
		return (struct value){ .type = type, .cells = cells };
	return (struct value){ .type = type,
			       .integer = integer_of(*cells, is_integer(type) ? type->kind : U32) };
}

struct value zero_value(const struct node *at, const struct type *type)
{
	if (!type->cells)
		fail(&at->where, "a variable of type %s needs a value", type->name);
	return value_from_cells(type, allocate(type->cells * sizeof(uint32_t)));
}

struct value snapshot(struct compiler *c, const struct node *at, struct value value)
{
	if (value.cell) {
		struct value copy = temporary(c, at, value.type);

		emit_move(c, at, copy.cell, value);
		return copy;
	}
	if (has_cell_array(value.type))
		value.cells = duplicate(value.cells, value.type->cells * sizeof *value.cells);
	return value;
}

static bool decays_to(const struct type *from, const struct type *to)
{
	return from->kind == POINTER && from->element->kind == ARRAY && to->kind == MANY_POINTER &&
	       from->element->element == to->element;
}

static struct value with_fields_of(const struct node *at, const struct record *record,
				   const struct type *type)
{
	struct field *fields = allocate(type->length * sizeof *fields);

	if (record->count != type->length)
		fail(&at->where, "expected %u fields, found %zu", type->length, record->count);
	for (uint32_t i = 0; i < type->length; i++) {
		fields[i].name = type->field_names[i];
		fields[i].value =
			coerce(at, *require_field(at, record, fields[i].name), type->parameters[i]);
	}
	return make_struct(fields, type->length);
}

struct value coerce(const struct node *at, struct value value, const struct type *type)
{
	if (value.type == type)
		return value;
	if (value.type->kind == STRUCT && type->kind == NAMED_STRUCT)
		return with_fields_of(at, value.record, type);
	if (is_integer(value.type) && is_integer(type) && !value.cell) {
		if (wrap(value.integer, type->kind) != value.integer)
			fail(&at->where, "%lld does not fit in %s", (long long)value.integer,
			     type->name);
		return known(type->kind, value.integer);
	}
	if (value.type->kind == COMPTIME_FLOAT && type->kind == F32) {
		if (isinf((float)value.real))
			fail(&at->where, "%g does not fit in f32", value.real);
		return known(F32, bits_of((float)value.real));
	}
	if (!decays_to(value.type, type))
		fail(&at->where, "expected %s, found %s", type->name, value.type->name);
	value.type = type;
	return value;
}

struct value require_known(const struct node *at, struct value value)
{
	if (value.cell)
		fail(&at->where, "this is not known at compile time");
	return value;
}

const struct value *find_field(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->count; i++)
		if (record->fields[i].name && !strcmp(record->fields[i].name, name))
			return &record->fields[i].value;
	return NULL;
}

const struct value *require_field(const struct node *at, const struct record *record,
				  const char *name)
{
	const struct value *value = find_field(record, name);

	if (!value)
		fail(&at->where, "the field .%s is missing", name);
	return value;
}

void allow_fields(const struct node *at, const struct record *record, const char *allowed)
{
	for (size_t i = 0; i < record->count; i++) {
		const char *name = record->fields[i].name;

		if (!name)
			fail(&at->where, "these fields need names");
		if (!strstr(allowed, format(" %s ", name)))
			fail(&at->where, "the field .%s is not modelled here; these are:%s", name,
			     allowed);
	}
}

struct value make_struct(const struct field *fields, size_t count)
{
	struct record record = { count, duplicate(fields, count * sizeof *fields) };

	return (struct value){ .type = basic(STRUCT), .record = duplicate(&record, sizeof record) };
}
