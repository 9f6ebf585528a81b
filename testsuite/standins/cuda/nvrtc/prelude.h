/* What CUDA C++ has without an #include, for the host's compiler. It follows link.h. Every name
   that CUDA lacks starts with two underscores, and so does every macro and parameter: -D options
   are in force here. */

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
/* Blocks run one at a time. No array is as large as the alignment, so a gap follows each. */
#define __shared__ static __attribute__((aligned(1 << 16)))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

extern const __standin_xyz threadIdx asm("__standin_thread");
extern const __standin_xyz blockIdx asm("__standin_block");
extern const __standin_xyz blockDim asm("__standin_block_size");
extern const __standin_xyz gridDim asm("__standin_grid_size");
static const int warpSize = 32;

/* The sanitizers' own names may be taken, by a program that runs under them. */
asm(".irp size,1,2,4,8,16,N\n"
    ".set __asan_load\\size\\()_noabort, __standin_load\\size\n"
    ".set __asan_store\\size\\()_noabort, __standin_store\\size\n"
    ".endr\n"
    ".set __ubsan_handle_type_mismatch_v1_abort, __standin_misaligned\n"
    ".set __ubsan_handle_out_of_bounds_abort, __standin_bad_subscript");

/* The sanitizer calls this before a function that does not return. */
extern "C" void __asan_handle_no_return()
{
}

template <class __Parameter> __Parameter __standin_parameter_of(void (*)(__Parameter));

template <auto __kernel>
__attribute__((no_sanitize("kernel-address", "alignment"))) void
__standin_enter(const void *__bytes)
{
	decltype(__standin_parameter_of(__kernel)) __parameter;

	__builtin_memcpy(&__parameter, __bytes, sizeof __parameter);
	__kernel(__parameter);
}

constexpr unsigned __standin_max_threads(unsigned __threads, unsigned = 0, unsigned = 0)
{
	return __threads;
}

#define __STANDIN_DESCRIBE(name, bounds)                                                         \
	extern "C" __attribute__((visibility("default")))                                        \
	const __standin_kernel __standin_kernel_##name = { __standin_enter<name>,                \
							   sizeof(__standin_parameter_of(name)), \
							   __standin_max_threads bounds }

inline void __syncthreads(int __line = __builtin_LINE())
{
	__standin_barrier(__line);
}

template <class __Type> inline __Type __ldg(const __Type *__address)
{
	return *__address;
}

/* A vector of two or four is aligned to its size, up to 16 bytes. */
#define __STANDIN_VECTORS(name, type)                                         \
	struct __align__(2 * sizeof(type)) name##2                            \
	{                                                                     \
		type x, y;                                                    \
	};                                                                    \
	struct name##3                                                        \
	{                                                                     \
		type x, y, z;                                                 \
	};                                                                    \
	struct __align__(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4    \
	{                                                                     \
		type x, y, z, w;                                              \
	};                                                                    \
	inline name##2 make_##name##2(type __x, type __y)                     \
	{                                                                     \
		return { __x, __y };                                          \
	}                                                                     \
	inline name##3 make_##name##3(type __x, type __y, type __z)           \
	{                                                                     \
		return { __x, __y, __z };                                     \
	}                                                                     \
	inline name##4 make_##name##4(type __x, type __y, type __z, type __w) \
	{                                                                     \
		return { __x, __y, __z, __w };                                \
	}

__STANDIN_VECTORS(char, signed char)
__STANDIN_VECTORS(uchar, unsigned char)
__STANDIN_VECTORS(short, short)
__STANDIN_VECTORS(ushort, unsigned short)
__STANDIN_VECTORS(int, int)
__STANDIN_VECTORS(uint, unsigned)
__STANDIN_VECTORS(long, long)
__STANDIN_VECTORS(ulong, unsigned long)
__STANDIN_VECTORS(longlong, long long)
__STANDIN_VECTORS(ulonglong, unsigned long long)
__STANDIN_VECTORS(float, float)
__STANDIN_VECTORS(double, double)

template <class __To, class __From> inline __To __standin_pun(__From __value)
{
	union {
		__From __from;
		__To __to;
	} __both = { __value };

	return __both.__to;
}

#define __STANDIN_SHUFFLE(name, kind, type, bits)                                                 \
	inline type name(unsigned __mask, type __value, unsigned __operand, int __width = 32,     \
			 int __line = __builtin_LINE())                                           \
	{                                                                                         \
		return __standin_pun<type, bits>(__standin_shuffle(                               \
			kind, __mask, __standin_pun<bits>(__value), __operand, __width, __line)); \
	}
#define __STANDIN_SHUFFLES(type, bits)                                  \
	__STANDIN_SHUFFLE(__shfl_sync, __STANDIN_INDEX, type, bits)     \
	__STANDIN_SHUFFLE(__shfl_up_sync, __STANDIN_UP, type, bits)     \
	__STANDIN_SHUFFLE(__shfl_down_sync, __STANDIN_DOWN, type, bits) \
	__STANDIN_SHUFFLE(__shfl_xor_sync, __STANDIN_XOR, type, bits)

__STANDIN_SHUFFLES(int, unsigned)
__STANDIN_SHUFFLES(unsigned, unsigned)
__STANDIN_SHUFFLES(float, unsigned)
__STANDIN_SHUFFLES(long, unsigned long)
__STANDIN_SHUFFLES(unsigned long, unsigned long)
__STANDIN_SHUFFLES(long long, unsigned long)
__STANDIN_SHUFFLES(unsigned long long, unsigned long)
__STANDIN_SHUFFLES(double, unsigned long)

#define __STANDIN_FUNCTION(result, name, type, value) \
	inline result name(type __x)                  \
	{                                             \
		return value;                         \
	}

__STANDIN_FUNCTION(double, __longlong_as_double, long long, __standin_pun<double>(__x))
__STANDIN_FUNCTION(long long, __double_as_longlong, double, __standin_pun<long long>(__x))
__STANDIN_FUNCTION(float, __int_as_float, int, __standin_pun<float>(__x))
__STANDIN_FUNCTION(int, __float_as_int, float, __standin_pun<int>(__x))
__STANDIN_FUNCTION(float, __uint_as_float, unsigned, __standin_pun<float>(__x))
__STANDIN_FUNCTION(unsigned, __float_as_uint, float, __standin_pun<unsigned>(__x))
__STANDIN_FUNCTION(int, abs, int, __x < 0 ? -__x : __x)
__STANDIN_FUNCTION(long, abs, long, __x < 0 ? -__x : __x)
__STANDIN_FUNCTION(long long, abs, long long, __x < 0 ? -__x : __x)
__device__ inline void *memcpy(void *__to, const void *__from, __SIZE_TYPE__ __bytes)
{
	return __builtin_memcpy(__to, __from, __bytes);
}

__STANDIN_FUNCTION(float, abs, float, __builtin_fabsf(__x))
__STANDIN_FUNCTION(double, abs, double, __builtin_fabs(__x))
__STANDIN_FUNCTION(long, labs, long, abs(__x))
__STANDIN_FUNCTION(long long, llabs, long long, abs(__x))

#define __STANDIN_CLASSIFY(name)                                     \
	__STANDIN_FUNCTION(bool, name, float, __builtin_##name(__x)) \
	__STANDIN_FUNCTION(bool, name, double, __builtin_##name(__x))

__STANDIN_CLASSIFY(isnan)
__STANDIN_CLASSIFY(isinf)
__STANDIN_CLASSIFY(isfinite)
__STANDIN_CLASSIFY(signbit)

/* NAME in double, NAMEf, and NAME overloaded for float. TYPES is a macro of the floating type. */
#define __STANDIN_LIBM(name, types)           \
	extern "C" auto name types(double);   \
	extern "C" auto name##f types(float); \
	auto name types(float) asm(#name "f");
#define __STANDIN_UNARY(real) (real)->real
#define __STANDIN_BINARY(real) (real, real)->real
#define __STANDIN_TERNARY(real) (real, real, real)->real
#define __STANDIN_TO_INT(real) (real)->int
#define __STANDIN_TO_LONG(real) (real)->long
#define __STANDIN_TO_LONG_LONG(real) (real)->long long
#define __STANDIN_WITH_INT(real) (real, int)->real
#define __STANDIN_WITH_LONG(real) (real, long)->real
#define __STANDIN_FREXP(real) (real, int *)->real
#define __STANDIN_MODF(real) (real, real *)->real
#define __STANDIN_REMQUO(real) (real, real, int *)->real

__STANDIN_LIBM(acos, __STANDIN_UNARY)
__STANDIN_LIBM(acosh, __STANDIN_UNARY)
__STANDIN_LIBM(asin, __STANDIN_UNARY)
__STANDIN_LIBM(asinh, __STANDIN_UNARY)
__STANDIN_LIBM(atan, __STANDIN_UNARY)
__STANDIN_LIBM(atanh, __STANDIN_UNARY)
__STANDIN_LIBM(cbrt, __STANDIN_UNARY)
__STANDIN_LIBM(ceil, __STANDIN_UNARY)
__STANDIN_LIBM(cos, __STANDIN_UNARY)
__STANDIN_LIBM(cosh, __STANDIN_UNARY)
__STANDIN_LIBM(erf, __STANDIN_UNARY)
__STANDIN_LIBM(erfc, __STANDIN_UNARY)
__STANDIN_LIBM(exp, __STANDIN_UNARY)
__STANDIN_LIBM(exp2, __STANDIN_UNARY)
__STANDIN_LIBM(expm1, __STANDIN_UNARY)
__STANDIN_LIBM(fabs, __STANDIN_UNARY)
__STANDIN_LIBM(floor, __STANDIN_UNARY)
__STANDIN_LIBM(lgamma, __STANDIN_UNARY)
__STANDIN_LIBM(log, __STANDIN_UNARY)
__STANDIN_LIBM(log10, __STANDIN_UNARY)
__STANDIN_LIBM(log1p, __STANDIN_UNARY)
__STANDIN_LIBM(log2, __STANDIN_UNARY)
__STANDIN_LIBM(logb, __STANDIN_UNARY)
__STANDIN_LIBM(nearbyint, __STANDIN_UNARY)
__STANDIN_LIBM(rint, __STANDIN_UNARY)
__STANDIN_LIBM(round, __STANDIN_UNARY)
__STANDIN_LIBM(sin, __STANDIN_UNARY)
__STANDIN_LIBM(sinh, __STANDIN_UNARY)
__STANDIN_LIBM(sqrt, __STANDIN_UNARY)
__STANDIN_LIBM(tan, __STANDIN_UNARY)
__STANDIN_LIBM(tanh, __STANDIN_UNARY)
__STANDIN_LIBM(tgamma, __STANDIN_UNARY)
__STANDIN_LIBM(trunc, __STANDIN_UNARY)
__STANDIN_LIBM(atan2, __STANDIN_BINARY)
__STANDIN_LIBM(copysign, __STANDIN_BINARY)
__STANDIN_LIBM(fdim, __STANDIN_BINARY)
__STANDIN_LIBM(fmax, __STANDIN_BINARY)
__STANDIN_LIBM(fmin, __STANDIN_BINARY)
__STANDIN_LIBM(fmod, __STANDIN_BINARY)
__STANDIN_LIBM(hypot, __STANDIN_BINARY)
__STANDIN_LIBM(nextafter, __STANDIN_BINARY)
__STANDIN_LIBM(pow, __STANDIN_BINARY)
__STANDIN_LIBM(remainder, __STANDIN_BINARY)
__STANDIN_LIBM(fma, __STANDIN_TERNARY)
__STANDIN_LIBM(ilogb, __STANDIN_TO_INT)
__STANDIN_LIBM(lrint, __STANDIN_TO_LONG)
__STANDIN_LIBM(lround, __STANDIN_TO_LONG)
__STANDIN_LIBM(llrint, __STANDIN_TO_LONG_LONG)
__STANDIN_LIBM(llround, __STANDIN_TO_LONG_LONG)
__STANDIN_LIBM(ldexp, __STANDIN_WITH_INT)
__STANDIN_LIBM(scalbn, __STANDIN_WITH_INT)
__STANDIN_LIBM(scalbln, __STANDIN_WITH_LONG)
__STANDIN_LIBM(frexp, __STANDIN_FREXP)
__STANDIN_LIBM(modf, __STANDIN_MODF)
__STANDIN_LIBM(remquo, __STANDIN_REMQUO)

/* Only CUDA's overloads, so that min(int, long) is as ambiguous as it is there. */
#define __STANDIN_EXTREMES(result, left, right, least, greatest) \
	inline result min(left __a, right __b)                   \
	{                                                        \
		return least;                                    \
	}                                                        \
	inline result max(left __a, right __b)                   \
	{                                                        \
		return greatest;                                 \
	}
#define __STANDIN_INTEGERS(result, left, right) \
	__STANDIN_EXTREMES(result, left, right, __a<__b ? __a : __b, __a> __b ? __a : __b)
#define __STANDIN_SIGNS(type)                                           \
	__STANDIN_INTEGERS(type, type, type)                            \
	__STANDIN_INTEGERS(unsigned type, unsigned type, unsigned type) \
	__STANDIN_INTEGERS(unsigned type, unsigned type, type)          \
	__STANDIN_INTEGERS(unsigned type, type, unsigned type)
#define __STANDIN_REALS(result, left, right)                                    \
	__STANDIN_EXTREMES(result, left, right, fmin((result)__a, (result)__b), \
			   fmax((result)__a, (result)__b))

__STANDIN_SIGNS(int)
__STANDIN_SIGNS(long)
__STANDIN_SIGNS(long long)
__STANDIN_REALS(float, float, float)
__STANDIN_REALS(double, double, double)
__STANDIN_REALS(double, float, double)
__STANDIN_REALS(double, double, float)
