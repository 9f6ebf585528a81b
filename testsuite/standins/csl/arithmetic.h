/* Scalar arithmetic, the same at compile time and at run time. */
#pragma once

#include "program.h"

#include <math.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline float float_of(uint32_t bits)
{
	float number;

	memcpy(&number, &bits, sizeof number);
	return number;
}

static inline uint32_t bits_of(float number)
{
	uint32_t bits;

	memcpy(&bits, &number, sizeof bits);
	return bits;
}

/* A cell holds a narrow integer already extended. */
static inline int64_t integer_of(uint32_t cell, enum type_kind type)
{
	return type == U32 ? (int64_t)cell : (int32_t)cell;
}

static inline int64_t wrap(int64_t number, enum type_kind type)
{
	switch (type) {
	case I8:
		return ((number & 0xff) ^ 0x80) - 0x80;
	case I16:
		return (int16_t)number;
	case I32:
		return (int32_t)number;
	case U8:
		return (uint8_t)number;
	case U16:
		return (uint16_t)number;
	case U32:
		return (uint32_t)number;
	default:
		return number;
	}
}

/* Whether NUMBER, less its fraction, is a value of an integer type. */
static inline bool truncates_into(double number, enum type_kind type)
{
	return fabs(number) < 0x1p62 && wrap((int64_t)number, type) == (int64_t)number;
}

/* Returns what is wrong, or null. Unsigned integers wrap; signed ones must not overflow. */
ALWAYS_INLINE const char *integer_operation(enum opcode opcode, enum type_kind type, int64_t a,
					    int64_t b, int64_t *result)
{
	bool overflows = false;
	int64_t exact = 0;

	switch (opcode) {
	case OP_ADD:
		overflows = __builtin_add_overflow(a, b, &exact);
		break;
	case OP_SUBTRACT:
		overflows = __builtin_sub_overflow(a, b, &exact);
		break;
	case OP_MULTIPLY:
		overflows = __builtin_mul_overflow(a, b, &exact);
		break;
	case OP_DIVIDE:
	case OP_REMAINDER:
		if (!b)
			return "division by zero";
		overflows = a == INT64_MIN && b == -1;
		if (!overflows)
			exact = opcode == OP_DIVIDE ? a / b : a % b;
		break;
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		if (b < 0 || b >= (type == COMPTIME_INT ? 63 : 8 * (int64_t)basic(type)->bytes))
			return "the shift is wider than its type";
		if (opcode == OP_SHIFT_LEFT)
			overflows = __builtin_mul_overflow(a, (int64_t)1 << b, &exact);
		exact = wrap(opcode == OP_SHIFT_LEFT ? exact : a >> b, type);
		break;
	case OP_AND:
		exact = a & b;
		break;
	case OP_OR:
		exact = a | b;
		break;
	case OP_XOR:
		exact = a ^ b;
		break;
	case OP_MIN:
		exact = a < b ? a : b;
		break;
	case OP_MAX:
		exact = a > b ? a : b;
		break;
	case OP_LESS:
		exact = a < b;
		break;
	case OP_AT_MOST:
		exact = a <= b;
		break;
	case OP_EQUAL:
		exact = a == b;
		break;
	default:
		exact = a != b;
	}
	*result = wrap(exact, type);
	if ((overflows || *result != exact) && (type < U8 || type > U32))
		return "integer overflow";
	return NULL;
}

ALWAYS_INLINE uint32_t float_operation(enum opcode opcode, uint32_t a_bits, uint32_t b_bits)
{
	float a = float_of(a_bits), b = float_of(b_bits);

	switch (opcode) {
	case OP_FADD:
		return bits_of(a + b);
	case OP_FSUBTRACT:
		return bits_of(a - b);
	case OP_FMULTIPLY:
		return bits_of(a * b);
	case OP_FDIVIDE:
		return bits_of(a / b);
	case OP_FMIN:
		return a < b ? a_bits : b_bits;
	case OP_FMAX:
		return a > b ? a_bits : b_bits;
	case OP_FNEGATE:
		return bits_of(-a);
	case OP_FABS:
		return bits_of(fabsf(a));
	case OP_FSQRT:
		return bits_of(sqrtf(a));
	case OP_FINVERSE:
		return bits_of(1 / a);
	case OP_FINVERSE_SQRT:
		return bits_of(1 / sqrtf(a));
	case OP_FFLOOR:
		return bits_of(floorf(a));
	case OP_FCEIL:
		return bits_of(ceilf(a));
	case OP_FEXP:
		return bits_of(expf(a));
	case OP_FLOG:
		return bits_of(logf(a));
	case OP_FSIN:
		return bits_of(sinf(a));
	case OP_FCOS:
		return bits_of(cosf(a));
	case OP_FPOW:
		return bits_of(powf(a, b));
	case OP_FLESS:
		return a < b;
	case OP_FAT_MOST:
		return a <= b;
	case OP_FEQUAL:
		return a == b;
	case OP_FUNEQUAL:
		return a != b;
	case OP_FIS_NAN:
		return isnan(a) != 0;
	case OP_FIS_INFINITE:
		return isinf(a) != 0;
	default:
		return isfinite(a) != 0;
	}
}
