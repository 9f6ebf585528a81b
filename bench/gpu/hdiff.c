/* examples/hdiff.c with a thread a cell and a launch a nest. */
struct fields {
	double *in, *coeff, *out, *lap, *flx, *fly;
	int ni, nj, nk;
};

#ifdef __CUDACC__

/* This thread's cell, or -1 if it comes before the first or within MARGIN of the far edges. */
__device__ __forceinline__ long cell(const fields &arg, int first_i, int first_j, int margin)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
	int k = blockIdx.z * blockDim.z + threadIdx.z;

	if (i < first_i || i >= arg.ni - margin || j < first_j || j >= arg.nj - margin ||
	    k >= arg.nk)
		return -1;
	return (long)(k * arg.nj + j) * arg.ni + i;
}

__device__ __forceinline__ double limited_flux(const fields &arg, long at, int stride)
{
	double flux = arg.lap[at + stride] - arg.lap[at];

	return flux * (arg.in[at + stride] - arg.in[at]) > 0 ? 0 : flux;
}

extern "C" __global__ void laplacian(const fields arg)
{
	long at = cell(arg, 1, 1, 1);
	const double *in = arg.in;

	if (at >= 0)
		arg.lap[at] =
			4 * in[at] - (in[at + 1] + in[at - 1] + in[at + arg.ni] + in[at - arg.ni]);
}

extern "C" __global__ void flux_x(const fields arg)
{
	long at = cell(arg, 1, 2, 2);

	if (at >= 0)
		arg.flx[at] = limited_flux(arg, at, 1);
}

extern "C" __global__ void flux_y(const fields arg)
{
	long at = cell(arg, 2, 1, 2);

	if (at >= 0)
		arg.fly[at] = limited_flux(arg, at, arg.ni);
}

extern "C" __global__ void update(const fields arg)
{
	long at = cell(arg, 2, 2, 2);

	if (at >= 0)
		arg.out[at] = arg.in[at] - arg.coeff[at] * (arg.flx[at] - arg.flx[at - 1] +
							    arg.fly[at] - arg.fly[at - arg.ni]);
}

#else
#include "baseline.h"

enum { NESTS = 4 };

static const char *const nest_names[NESTS] = { "laplacian", "flux_x", "flux_y", "update" };
static struct kernel *nests[NESTS];
static struct fields fields;

static void step(int t, struct shape block)
{
	struct fields call = fields;

	call.in = t % 2 ? fields.out : fields.in;
	call.out = t % 2 ? fields.in : fields.out;
	for (int i = 0; i < NESTS; i++)
		launch(nests[i], (struct shape){ call.ni, call.nj, call.nk }, block, &call);
}

int main(int argc, char **argv)
{
	int ni = arg(argc, argv, 1, 67), nj = arg(argc, argv, 2, 45), nk = arg(argc, argv, 3, 7);
	int calls = arg(argc, argv, 4, 2);
	size_t cells = (size_t)ni * nj * nk, bytes = cells * sizeof(double);
	double *in = doubles(cells, 0, 1), *out = doubles(cells, 0, 1);
	/* The example fills its work arrays, and that is part of its whole time. */
	double *coeff = doubles(cells, 0.01, 0.03), *work = doubles(3 * cells, 0, 1);
	double start = now();

	open_device();
	load_kernels(this_file);
	for (int i = 0; i < NESTS; i++)
		nests[i] = find_kernel(nest_names[i]);
	fields = (struct fields){ upload(in, bytes),
				  upload(coeff, bytes),
				  upload(out, bytes),
				  allocate(bytes),
				  allocate(bytes),
				  allocate(bytes),
				  ni,
				  nj,
				  nk };
	run_steps(step, calls, 3);
	download(in, fields.in, bytes);
	download(out, fields.out, bytes);
	print_seconds_since(start);

	print_hash("in", in, bytes);
	print_hash("out", out, bytes);
	free(in);
	free(out);
	free(coeff);
	free(work);
}

#endif
