/* Measures what bounds a stencil on this machine, on all threads together: the bandwidth of memory
   and of the L2 caches, and the rate of additions and multiplications.  */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if defined __AVX512F__
#define VECTOR_BYTES 64
#elif defined __AVX__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));

enum {
	LANES = VECTOR_BYTES / sizeof(double),
	/* Independent operations: enough to hide latency, few enough for sixteen registers. */
	CHAINS = 12,
	TRIALS = 7,
	ARITHMETIC_REPEATS = 20000000,
};

static const size_t memory_bytes = (size_t)1 << 30;

/* One thread's work. A kernel returns the bytes or operations that it got through. */
struct job {
	vector *data;
	size_t count; /* a multiple of 2 * CHAINS */
	size_t repeats;
};
typedef double kernel(struct job job);

/* The compiler can neither fold what comes from here nor drop what goes there. */
static volatile double one = 1;
static _Thread_local volatile double sink;

#define UNROLLED _Pragma("GCC unroll 12")

static inline void start_chains(vector *chains)
{
	UNROLLED
	for (int c = 0; c < CHAINS; c++)
		chains[c] = (vector){ 0 } + one;
}

static inline void keep_chains(const vector *chains)
{
	vector sum = { 0 };

	UNROLLED
	for (int c = 0; c < CHAINS; c++)
		sum += chains[c];
	for (int lane = 0; lane < LANES; lane++)
		sink = sum[lane];
}

static void forget_memory(void)
{
	__asm__ volatile("" ::: "memory");
}

static double read_all(struct job job)
{
	vector sums[CHAINS];

	start_chains(sums);
	for (size_t r = 0; r < job.repeats; r++)
		for (size_t i = 0; i < job.count; i += CHAINS) {
			UNROLLED
			for (int c = 0; c < CHAINS; c++)
				sums[c] += job.data[i + c];
		}
	keep_chains(sums);
	return (double)(job.repeats * job.count * sizeof(vector));
}

/* Scales, so that the loop does not become memcpy, whose stores may bypass the cache. */
static double copy_half(struct job job)
{
	size_t half = job.count / 2;
	double factor = one;

	for (size_t r = 0; r < job.repeats; r++) {
		for (size_t i = 0; i < half; i++)
			job.data[half + i] = factor * job.data[i];
		forget_memory();
	}
	return (double)(job.repeats * job.count * sizeof(vector));
}

static double update_all(struct job job)
{
	double factor = one;

	for (size_t r = 0; r < job.repeats; r++) {
		for (size_t i = 0; i < job.count; i++)
			job.data[i] *= factor;
		forget_memory();
	}
	return (double)(2 * job.repeats * job.count * sizeof(vector));
}

/* The first ADDERS chains add, and the rest multiply. */
static inline __attribute__((always_inline)) double calculate(size_t repeats, int adders)
{
	vector chains[CHAINS];
	double operand = one;

	start_chains(chains);
	for (size_t r = 0; r < repeats; r++) {
		UNROLLED
		for (int c = 0; c < CHAINS; c++)
			chains[c] = c < adders ? chains[c] + operand : chains[c] * operand;
	}
	keep_chains(chains);
	return (double)(repeats * CHAINS * LANES);
}

static double add(struct job job)
{
	return calculate(job.repeats, CHAINS);
}

static double multiply(struct job job)
{
	return calculate(job.repeats, 0);
}

static double add_and_multiply(struct job job)
{
	return calculate(job.repeats, CHAINS / 2);
}

/* Called by the thread that will use the data, so that its pages are near. */
static struct job new_job(size_t bytes, size_t repeats)
{
	size_t block = 2 * (size_t)CHAINS, count = (bytes / sizeof(vector) / block + 1) * block;
	struct job job = { aligned_alloc(sizeof(vector), count * sizeof(vector)), count, repeats };

	if (!job.data) {
		fputs("limits: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	for (size_t i = 0; i < count; i++)
		job.data[i] = (vector){ 0 } + one;
	return job;
}

/* In 10^9 a second. A limit is the best that was seen, not the median. */
static double best_rate(kernel *run, size_t bytes_a_thread, size_t repeats)
{
	double best = 0, start = 0, work = 0;

#pragma omp parallel
	{
		struct job job = new_job(bytes_a_thread, repeats);

		for (int trial = 0; trial < TRIALS; trial++) {
#pragma omp barrier
#pragma omp single
			{
				work = 0;
				start = omp_get_wtime();
			}
			double done = run(job);
#pragma omp atomic
			work += done;
#pragma omp barrier
#pragma omp single
			{
				double rate = 1e-9 * work / (omp_get_wtime() - start);

				best = rate > best ? rate : best;
			}
		}
		free(job.data);
	}
	return best;
}

static void print_bandwidth(const char *level, size_t bytes_a_thread, size_t repeats)
{
	printf("%-7s GB/s:  read %.1f", level, best_rate(read_all, bytes_a_thread, repeats));
	printf(", copy %.1f", best_rate(copy_half, bytes_a_thread, repeats));
	printf(", update in place %.1f\n", best_rate(update_all, bytes_a_thread, repeats));
}

int main(void)
{
	int threads = omp_get_max_threads();
	long l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);

	printf("%d threads, vectors of %d bytes\n", threads, VECTOR_BYTES);
	print_bandwidth("memory", memory_bytes / threads, 1);
	if (l2_bytes > 0)
		print_bandwidth("L2", l2_bytes / 2, 4 * memory_bytes / l2_bytes);
	else
		puts("L2 was not measured: its size is unknown");
	printf("double  Gop/s: add %.1f", best_rate(add, 0, ARITHMETIC_REPEATS));
	printf(", multiply %.1f", best_rate(multiply, 0, ARITHMETIC_REPEATS));
	printf(", both at once %.1f\n", best_rate(add_and_multiply, 0, ARITHMETIC_REPEATS));
	puts("\nBytes are those that the loop loads and stores. A copy also fetches the lines that it\n"
	     "overwrites, which is not counted. No multiply-add is fused.");
}
