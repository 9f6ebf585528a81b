/* examples/heat3d.c with a thread a cell and a launch a step. */
struct sweep {
	double *u, *next;
	double r, centre;
	int nx, ny, nz;
};

#ifdef __CUDACC__

extern "C" __global__ void conduct(const sweep arg)
{
	int k = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
	int i = blockIdx.z * blockDim.z + threadIdx.z;
	int row = arg.nz, plane = arg.ny * row;

	if (i < 1 || i >= arg.nx - 1 || j < 1 || j >= arg.ny - 1 || k < 1 || k >= arg.nz - 1)
		return;

	long at = (long)i * plane + (j * row + k);
	const double *u = arg.u + at;

	arg.next[at] = arg.centre * u[0] +
		       arg.r * (u[-plane] + u[plane] + u[-row] + u[row] + u[-1] + u[1]);
}

#else
#include "baseline.h"

static struct kernel *conduct;
static struct sweep sweep;

static void step(int t, struct shape block)
{
	double *previous = sweep.u;

	(void)t;
	launch(conduct, (struct shape){ sweep.nz, sweep.ny, sweep.nx }, block, &sweep);
	sweep.u = sweep.next;
	sweep.next = previous;
}

int main(int argc, char **argv)
{
	int nx = arg(argc, argv, 1, 37), ny = arg(argc, argv, 2, 29), nz = arg(argc, argv, 3, 43);
	int steps = arg(argc, argv, 4, 13);
	size_t cells = (size_t)nx * ny * nz, bytes = cells * sizeof(double);
	double *u = doubles(cells, 0, 1), *next = doubles(cells, 0, 1);
	double r = 0.1 + 0.01 * noise(), centre = 1 - 6 * r;
	double start = now();

	open_device();
	load_kernels(this_file);
	conduct = find_kernel("conduct");
	sweep = (struct sweep){ upload(u, bytes), upload(next, bytes), r, centre, nx, ny, nz };
	run_steps(step, steps, 3);
	download(u, sweep.u, bytes);
	download(next, sweep.next, bytes);
	print_seconds_since(start);

	print_hash("u", u, bytes);
	print_hash("next", next, bytes);
	free(u);
	free(next);
}

#endif
