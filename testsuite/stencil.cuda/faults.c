/* Each failure either leaves the CPU with intact data, or ends the program with its cause. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		if (t % 2)
			printf("%a\n", a[1][1]);
	}
}

/* { dg-args "20 6" } */
/* { dg-final { ran-on-cuda } } */
/* { dg-final { proc faulty {setting args} { list [on-cuda STANDIN_CUDA_$setting STENCIL_CACHE=/dev/null {*}$args] } } } */
/* { dg-final { proc survives {setting cause} { with-runs {"20 6"} [faulty $setting STENCIL_TARGET=offload] [list scan-report "reason=.*$cause"] } } } */
/* { dg-final { proc ends {setting cause args} { with-runs {"20 6"} [faulty $setting {*}$args] [list fails-with "^stencil: .*$cause"] } } } */

/* { dg-final { survives FAULT=init {CUDA could not start} } } */
/* { dg-final { survives FAULT=host-alloc {pin host memory} } } */
/* { dg-final { survives FAULT=alloc:3 {allocate device memory} } } */
/* { dg-final { survives MEMORY=[expr {(16 << 20) + 4096}] {allocate device memory} } } */
/* { dg-final { survives FAULT=compile:2 {compile a kernel} } } */
/* { dg-final { survives FAULT=load:2 {load a kernel} } } */
/* { dg-final { survives FAULT=upload:2 {copy to the GPU} } } */
/* { dg-final { survives FAULT=launch:2 {launch a kernel} } } */
/* { dg-final { survives FAULT=execute:2 {CUDA could not} } } */

/* Once the device has the only copy, nothing can stand in for it. */
/* { dg-final { ends FAULT=download {'a' is lost: CUDA could not copy from the GPU} STENCIL_TARGET=offload } } */
/* { dg-final { ends FAULT=execute:11 {only the GPU had the arrays' latest values} STENCIL_TARGET=offload } } */
/* { dg-final { ends FAULT=init {STENCIL_TARGET=cuda, but CUDA could not start} } } */
/* { dg-final { ends FAULT=alloc:2 {faults.c:6: STENCIL_TARGET=cuda, but .*device memory} } } */

/* With no room for a second copy, or with kernels that spill, it still runs there. */
/* { dg-final { with-runs {"20 6"} [faulty FAULT=alloc:4] {ran-on-cuda; scan-report-not {depth=[2-9]}} } } */
/* { dg-final { with-runs {"20 6"} [list [on-cuda STANDIN_CUDA_SPILLS=2]] ran-on-cuda } } */
