/* Types. Equal types are the same pointer. */
#pragma once

#include "support.h"

/* Kind, name, bytes on a PE, cells in the simulator. A type without cells exists only at compile
   time. The integers come first, and the signed ones first among them. */
#define BASIC_TYPES(X)                            \
	X(I8, "i8", 1, 1)                         \
	X(I16, "i16", 2, 1)                       \
	X(I32, "i32", 4, 1)                       \
	X(U8, "u8", 1, 1)                         \
	X(U16, "u16", 2, 1)                       \
	X(U32, "u32", 4, 1)                       \
	X(COMPTIME_INT, "comptime_int", 0, 0)     \
	X(F32, "f32", 4, 1)                       \
	X(COMPTIME_FLOAT, "comptime_float", 0, 0) \
	X(BOOL, "bool", 2, 1)                     \
	X(COLOR, "color", 2, 1)                   \
	X(DIRECTION, "direction", 2, 1)           \
	X(INPUT_QUEUE, "input_queue", 2, 1)       \
	X(OUTPUT_QUEUE, "output_queue", 2, 1)     \
	X(LOCAL_TASK_ID, "local_task_id", 2, 1)   \
	X(DATA_TASK_ID, "data_task_id", 2, 1)     \
	X(UT_ID, "ut_id", 2, 1)                   \
	X(MEM1D_DSD, "mem1d_dsd", 8, 4)           \
	X(MEM4D_DSD, "mem4d_dsd", 20, 10)         \
	X(FABIN_DSD, "fabin_dsd", 8, 4)           \
	X(FABOUT_DSD, "fabout_dsd", 8, 4)         \
	X(VOID, "void", 0, 0)                     \
	X(TYPE, "type", 0, 0)                     \
	X(STRING, "comptime_string", 0, 0)        \
	X(MODULE, "imported_module", 0, 0)        \
	X(STRUCT, "an anonymous struct", 0, 0)    \
	X(TASK, "a task", 0, 0)                   \
	X(LIBRARY_FUNCTION, "a library function", 0, 0)

enum type_kind {
#define X(kind, name, bytes, cells) kind,
	BASIC_TYPES(X)
#undef X
		ARRAY,
	POINTER,
	MANY_POINTER,
	FUNCTION,
	/* What is coerced to one is still an anonymous struct, whose fields have been checked. */
	NAMED_STRUCT,
};

enum { MOST_DIMENSIONS = 4 };

struct type {
	const char *name;
	enum type_kind kind;
	uint32_t bytes, cells;
	uint32_t length; /* All elements of an array; a function's parameters; a struct's fields. */
	uint32_t dimensions, extents[MOST_DIMENSIONS];
	const struct type *element; /* Or a function's result. */
	const struct type *const *parameters;
	const char *const *field_names;
};

extern const struct type basic_types[ARRAY];

static inline const struct type *basic(enum type_kind kind)
{
	return &basic_types[kind];
}

static inline bool is_integer(const struct type *type)
{
	return type->kind <= COMPTIME_INT;
}

static inline bool is_float(const struct type *type)
{
	return type->kind == F32 || type->kind == COMPTIME_FLOAT;
}

static inline bool is_pointer(const struct type *type)
{
	return type->kind == POINTER || type->kind == MANY_POINTER;
}

static inline bool is_dsd(const struct type *type)
{
	return type->kind >= MEM1D_DSD && type->kind <= FABOUT_DSD;
}

/* What an array holds; any other type itself. */
static inline const struct type *scalar_of(const struct type *type)
{
	return type->kind == ARRAY ? type->element : type;
}

const struct type *array_type(const struct type *element, const uint32_t *extents,
			      uint32_t dimensions);
const struct type *pointer_type(enum type_kind kind, const struct type *element);
const struct type *function_type(const struct type *result, const struct type *const *parameters,
				 uint32_t count);
