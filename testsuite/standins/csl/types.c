#include "types.h"

#include <string.h>

const struct type basic_types[ARRAY] = {
#define X(kind_, name_, bytes_, cells_) \
	{ .kind = (kind_), .name = (name_), .bytes = (bytes_), .cells = (cells_) },
	BASIC_TYPES(X)
#undef X
};

static const char *spell(const struct type *type)
{
	const char *parameters = "";

	for (uint32_t d = 0; d < type->dimensions; d++)
		parameters = format("%s%s%u", parameters, d ? ", " : "", type->extents[d]);
	if (type->kind == ARRAY)
		return format("[%s]%s", parameters, type->element->name);
	if (type->kind != FUNCTION)
		return format("%s%s", type->kind == POINTER ? "*" : "[*]", type->element->name);
	for (uint32_t i = 0; i < type->length; i++)
		parameters = format("%s%s%s", parameters, i ? ", " : "", type->parameters[i]->name);
	return format("fn(%s)%s", parameters, type->element->name);
}

static const struct type *unique(struct type wanted)
{
	static LIST(const struct type *) made;

	for (size_t i = 0; i < made.count; i++) {
		const struct type *type = made.items[i];

		if (type->kind == wanted.kind && type->element == wanted.element &&
		    type->length == wanted.length &&
		    !memcmp(type->extents, wanted.extents, sizeof wanted.extents) &&
		    (!wanted.parameters || !memcmp(type->parameters, wanted.parameters,
						   wanted.length * sizeof *wanted.parameters)))
			return type;
	}
	wanted.name = spell(&wanted);
	return APPEND(made, duplicate(&wanted, sizeof wanted));
}

const struct type *array_type(const struct type *element, const uint32_t *extents,
			      uint32_t dimensions)
{
	struct type type = {
		.kind = ARRAY, .element = element, .length = 1, .dimensions = dimensions
	};

	for (uint32_t d = 0; d < dimensions; d++)
		type.length *= type.extents[d] = extents[d];
	type.bytes = element->bytes * type.length;
	type.cells = element->cells * type.length;
	return unique(type);
}

const struct type *pointer_type(enum type_kind kind, const struct type *element)
{
	return unique((struct type){ .kind = kind, .bytes = 2, .cells = 1, .element = element });
}

const struct type *function_type(const struct type *result, const struct type *const *parameters,
				 uint32_t count)
{
	return unique((struct type){
		.kind = FUNCTION, .element = result, .length = count, .parameters = parameters });
}
