/* The types and library functions that device code has. */
#include "cuda.h"

#include <stdlib.h>
#include <string.h>

const char *cuda_type(struct type type)
{
	static const char *const signs[] = { "signed char", "short", "int", "i64" };
	static const char *const unsigns[] = { "unsigned char", "unsigned short", "unsigned",
					       "u64" };

	if (type.kind == KIND_REAL)
		return type.bits == 32 ? "float" : type.bits == 64 ? "double" : NULL;
	if (type.bits == 1)
		return "bool";
	if (type.bits > 64)
		return NULL;
	return (type.kind == KIND_SIGNED ? signs : unsigns)[__builtin_ctz(type.bytes)];
}

const char *stored_type(struct type type)
{
	return type.bits == 1 ? "unsigned char" : cuda_type(type);
}

static bool is_among(const char *name, size_t length, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		if (strlen(names[i]) == length && !strncmp(name, names[i], length))
			return true;
	return false;
}

const char *cuda_function(const struct expr *call, bool *is_exact)
{
	static const char *const exact[] = { "ceil",	  "copysign",  "fabs",	 "fdim",
					     "floor",	  "fma",       "fmax",	 "fmin",
					     "fmod",	  "ldexp",     "llrint", "llround",
					     "logb",	  "lrint",     "lround", "nearbyint",
					     "nextafter", "remainder", "rint",	 "round",
					     "scalbn",	  "sqrt",      "trunc" };
	static const char *const approximate[] = {
		"acos",	 "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt",  "cos",
		"cosh",	 "erf",	  "erfc", "exp",   "exp2", "expm1", "hypot", "log",   "log10",
		"log1p", "log2",  "pow",  "sin",   "sinh", "tan",   "tanh",  "tgamma"
	};
	size_t length = strlen(call->name);

	/* The names of the float functions end in an f. */
	if (call->arg[0]->type.kind == KIND_REAL && call->arg[0]->type.bits == 32 &&
	    call->name[length - 1] == 'f')
		length--;
	*is_exact = is_among(call->name, length, exact, COUNT(exact));
	return *is_exact || is_among(call->name, length, approximate, COUNT(approximate))
		       ? call->name
		       : NULL;
}

bool is_square(const struct expr *e)
{
	return !strncmp(e->name, "pow", 3) && e->arg[1]->op == OP_REAL &&
	       strtod(e->arg[1]->name, NULL) == 2;
}
