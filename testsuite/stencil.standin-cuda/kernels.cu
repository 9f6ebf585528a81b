/* Kernels for probe.c, right and wrong. Each gets 64 cells, a host address and a number. */
struct arguments {
	double *cells;
	double *host;
	long n;
};

struct __align__(16) pair {
	double x, y;
};

struct oversized {
	char bytes[4097];
};

extern __shared__ __align__(16) char shared_memory[];

constexpr unsigned ALL = 0xffffffff;
__device__ const double primes[] = { 2, 3, 5, 7 };

extern "C" __global__ void nothing(const arguments arg)
{
}

extern "C" __global__ void __launch_bounds__(2 * 32, 1)
	bounded(const __grid_constant__ arguments arg)
{
}

extern "C" __global__ void wide(const oversized arg)
{
}

#if 0
extern "C" __global__ void absent(const arguments arg)
{
}
#endif

extern "C" __global__ void coordinates(const arguments arg)
{
	int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
	int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
	int i = block * blockDim.x * blockDim.y * blockDim.z + thread;

	arg.cells[i] = i;
}

extern "C" __global__ void block_order(const arguments arg)
{
	arg.cells[1 + (int)arg.cells[0]++] = blockIdx.x;
}

template <class T> __device__ __forceinline__ double shuffled(T scale, long kind)
{
	T value = scale * threadIdx.x;

	if (kind == 0)
		return __shfl_sync(ALL, value, 35) / scale;
	if (kind == 1)
		return __shfl_up_sync(ALL, value, 2) / scale;
	if (kind == 2)
		return __shfl_down_sync(ALL, value, 2) / scale;
	return __shfl_xor_sync(ALL, value, 1) / scale;
}

/* Stores the lane that was read, if all types agree on it. */
extern "C" __global__ void shuffle(const arguments arg)
{
	double lanes[] = { shuffled(1, arg.n),	       shuffled(3u, arg.n),
			   shuffled(-1L << 40, arg.n), shuffled(1UL << 40, arg.n),
			   shuffled(1LL << 40, arg.n), shuffled(0.5f, arg.n),
			   shuffled(0x1p-900, arg.n) };

	arg.cells[threadIdx.x] = lanes[0];
#pragma unroll
	for (int i = 1; i < 7; i++)
		if (lanes[i] != lanes[0])
			arg.cells[threadIdx.x] = -1;
}

/* Reverses the cells through both kinds of shared memory; with a barrier only if n is 1. */
extern "C" __global__ void reverse(const arguments arg)
{
	__shared__ double fixed[64];
	double *dynamic = (double *)shared_memory;
	int i = threadIdx.x;

	fixed[i] = dynamic[i] = i;
	if (arg.n)
		__syncthreads();
	arg.cells[i] = (fixed[63 - i] + dynamic[63 - i]) / 2;
}

template <int N> __device__ __noinline__ double *scratch()
{
	static __shared__ double cells[N];

	return cells;
}

extern "C" __global__ void fresh_shared(const arguments arg)
{
	float *dynamic = (float *)shared_memory;

	arg.cells[2 * blockIdx.x] = scratch<4>()[arg.n];
	arg.cells[2 * blockIdx.x + 1] = dynamic[0];
	scratch<4>()[arg.n] = dynamic[0] = 1;
}

extern "C" __global__ void divergent(const arguments arg)
{
	int i = threadIdx.x;

	if (arg.n == 0 && i < 32)
		__syncthreads();
	if (arg.n == 1 && i % 2)
		__syncthreads();
	if (arg.n == 1 && i % 2 == 0)
		__syncthreads();
	if (arg.n == 2 && i != 5)
		arg.cells[i] = __shfl_up_sync(ALL, i, 1);
	if (arg.n == 3)
		arg.cells[i] = __shfl_up_sync(0xffff, i, 1);
}

extern "C" __global__ void store_byte(const arguments arg)
{
	((char *)arg.cells)[arg.n] = 0;
}

extern "C" __global__ void load_pair(const arguments arg)
{
	pair both = *(const pair *)(arg.cells + arg.n);

	arg.cells[0] = both.x + 1;
}

static_assert(alignof(uchar4) == 4 && alignof(float2) == 8 && alignof(float4) == 16 &&
	      alignof(double2) == 16 && sizeof(int3) == 12);

extern "C" __global__ void vectors(const arguments arg)
{
	float4 *quad = (float4 *)(arg.cells + arg.n);
	auto sum = [](float4 v) { return v.x + v.y + v.z + v.w; };

	*(double2 *)arg.cells = make_double2(sum(__ldg(quad)) + 1, __float_as_uint(0x1p-149f));
}

extern "C" __global__ void load_host(const arguments arg)
{
	arg.cells[0] = *arg.host;
}

extern "C" __global__ void store_shared(const arguments arg)
{
	shared_memory[arg.n] = 1;
}

extern "C" __global__ void subscript(const arguments arg)
{
	const double *table = primes;
	double local[3] = { 1, 2, 3 };

	arg.cells[0] = local[arg.n] * table[arg.n];
}

extern "C" __global__ void arithmetic(const arguments arg)
{
	double one = arg.n, unix = one + 0x1p-30, y1 = one - 0x1p-30;

	arg.cells[0] = (unix * y1 - one) * 0x1p60;
	arg.cells[1] = SCALE * sqrt(4 * one) + powf(2, 3 * one);
	arg.cells[2] = sizeof sqrt(1.0f) + min(arg.n, 5L) + max(0.5, 0.25f);
	arg.cells[3] = isnan(__longlong_as_double(-arg.n)) + isinf(__int_as_float(0x7f800000)) +
		       isfinite(one) + signbit(-one);
}
