/* examples/vadv.c in one launch. Only the columns are independent, so each has a thread. It loads
   and stores what the example does. */
struct fields {
	double *u, *w, *tend, *c, *d;
	double dtr;
	int ni, nj, nk;
};

#ifdef __CUDACC__

/* The pointers are to the foot of a column, whose levels are STRIDE apart. */
__device__ __forceinline__ void solve(int nk, long stride, double dtr, const double *__restrict__ u,
				      const double *__restrict__ w, double *__restrict__ tend,
				      double *__restrict__ c, double *__restrict__ d)
{
	double up = 0.25 * w[stride], pivot = 1 / (dtr - up), down, rhs;
	long at = stride;

	c[0] = up * pivot;
	d[0] = (dtr * u[0] + tend[0] - up * (u[stride] - u[0])) * pivot;
	for (int k = 1; k < nk - 1; k++, at += stride) {
		down = -0.25 * w[at];
		up = 0.25 * w[at + stride];
		rhs = dtr * u[at] + tend[at] - down * (u[at - stride] - u[at]) -
		      up * (u[at + stride] - u[at]);
		pivot = 1 / (dtr - down - up - c[at - stride] * down);
		c[at] = up * pivot;
		d[at] = (rhs - d[at - stride] * down) * pivot;
	}
	down = -0.25 * w[at];
	rhs = dtr * u[at] + tend[at] - down * (u[at - stride] - u[at]);
	d[at] = (rhs - d[at - stride] * down) / (dtr - down - c[at - stride] * down);
	tend[at] = dtr * (d[at] - u[at]);
	for (int k = nk - 2; k >= 0; k--) {
		at -= stride;
		d[at] -= c[at] * d[at + stride];
		tend[at] = dtr * (d[at] - u[at]);
	}
}

extern "C" __global__ void advect(const fields arg)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
	long at = (long)j * arg.ni + i;

	if (i < arg.ni && j < arg.nj)
		solve(arg.nk, (long)arg.nj * arg.ni, arg.dtr, arg.u + at, arg.w + at, arg.tend + at,
		      arg.c + at, arg.d + at);
}

#else
#include "baseline.h"

static struct kernel *advect;
static struct fields fields;

static void step(int t, struct shape block)
{
	(void)t;
	launch(advect, (struct shape){ fields.ni, fields.nj, 1 }, block, &fields);
}

int main(int argc, char **argv)
{
	int ni = arg(argc, argv, 1, 53), nj = arg(argc, argv, 2, 31), nk = arg(argc, argv, 3, 17);
	int calls = arg(argc, argv, 4, 2);
	size_t cells = (size_t)ni * nj * nk, bytes = cells * sizeof(double);
	double *u = doubles(cells, 0, 1), *w = doubles(cells, -1, 1), *tend = doubles(cells, 0, 1);
	/* The example fills its work arrays, and that is part of its whole time. */
	double *c = doubles(cells, 0, 1), *d = doubles(cells, 0, 1);
	double start = now();

	open_device();
	load_kernels(this_file);
	advect = find_kernel("advect");
	fields = (struct fields){ upload(u, bytes),
				  upload(w, bytes),
				  upload(tend, bytes),
				  allocate(bytes),
				  allocate(bytes),
				  3.0,
				  ni,
				  nj,
				  nk };
	run_steps(step, calls, 2);
	download(tend, fields.tend, bytes);
	print_seconds_since(start);

	print_hash("tend", tend, bytes);
	free(u);
	free(w);
	free(tend);
	free(c);
	free(d);
}

#endif
