/* examples/jacobi2d.c with a thread a cell and a launch a sweep. */
struct sweep {
	double *from, *to;
	int n;
};

#ifdef __CUDACC__

extern "C" __global__ void relax(const sweep arg)
{
	int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
	int n = arg.n;

	if (i < 1 || i >= n - 1 || j < 1 || j >= n - 1)
		return;

	long at = (long)i * n + j;
	const double *a = arg.from + at;

	arg.to[at] = 0.2 * (a[0] + a[-1] + a[1] + a[-n] + a[n]);
}

#else
#include "baseline.h"

static struct kernel *relax;
static struct sweep forth;

static void step(int t, struct shape block)
{
	struct shape cells = { forth.n, forth.n, 1 };

	(void)t;
	launch(relax, cells, block, &forth);
	launch(relax, cells, block, &(struct sweep){ forth.to, forth.from, forth.n });
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 203), steps = arg(argc, argv, 2, 21);
	size_t cells = (size_t)n * n, bytes = cells * sizeof(double);
	double *a = doubles(cells, 0, 1), *b = doubles(cells, 0, 1);
	double start = now();

	open_device();
	load_kernels(this_file);
	relax = find_kernel("relax");
	forth = (struct sweep){ upload(a, bytes), upload(b, bytes), n };
	run_steps(step, steps, 2);
	download(a, forth.from, bytes);
	download(b, forth.to, bytes);
	print_seconds_since(start);

	print_hash("a", a, bytes);
	print_hash("b", b, bytes);
	free(a);
	free(b);
}

#endif
