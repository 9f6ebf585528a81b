/* examples/wave3d.c with a thread a cell, and a launch each for the sweep and the source. */
struct sweep {
	float *before, *cur, *after, *vel;
	float wavelet;
	int n;
};

#ifdef __CUDACC__

extern "C" __global__ void propagate(const sweep arg)
{
	constexpr int R = 4;
	constexpr float weight[R + 1] = { -8.541667f, 1.6f, -0.2f, 0.025396825f, -0.0017857143f };
	int z = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	int x = blockIdx.z * blockDim.z + threadIdx.z;
	int n = arg.n, plane = n * n;

	if (x < R || x >= n - R || y < R || y >= n - R || z < R || z >= n - R)
		return;

	long at = (long)x * plane + (y * n + z);
	const float *p = arg.cur + at;
	float lap = weight[0] * p[0];

#pragma unroll
	for (int d = 1; d <= R; d++)
		lap += weight[d] *
		       (p[-d * plane] + p[d * plane] + p[-d * n] + p[d * n] + p[-d] + p[d]);
	arg.after[at] = 2 * p[0] - arg.before[at] + arg.vel[at] * lap;
}

extern "C" __global__ void inject(const sweep arg)
{
	long middle = arg.n / 2;

	arg.after[(middle * arg.n + middle) * arg.n + middle] += arg.wavelet;
}

#else
#include "baseline.h"

static struct kernel *propagate, *inject;
static float *device_p, *device_vel, *wavelet;
static int n;

static float *level(int t)
{
	return device_p + (size_t)(t % 3) * n * n * n;
}

static void step(int t, struct shape block)
{
	struct sweep sweep = { level(t), level(t + 1), level(t + 2), device_vel, wavelet[t], n };
	struct shape one = { 1, 1, 1 };

	launch(propagate, (struct shape){ n, n, n }, block, &sweep);
	launch(inject, one, one, &sweep);
}

int main(int argc, char **argv)
{
	n = arg(argc, argv, 1, 41);

	int steps = arg(argc, argv, 2, 11);
	size_t cells = (size_t)n * n * n, bytes = cells * sizeof(float);
	float *p = floats(3 * cells, -1, 1), *vel = floats(cells, 0.02, 0.1);

	wavelet = floats(steps, -1, 1);

	double start = now();

	open_device();
	load_kernels(this_file);
	propagate = find_kernel("propagate");
	inject = find_kernel("inject");
	device_p = upload(p, 3 * bytes);
	device_vel = upload(vel, bytes);
	run_steps(step, steps, 3);
	download(p, device_p, 3 * bytes);
	print_seconds_since(start);

	print_hash("p", p, 3 * bytes);
	free(p);
	free(vel);
	free(wavelet);
}

#endif
