/* What compiled kernels and the driver know of each other, in C and in C++. A change here needs a
   new magic string in image.c, since images outlive the stand-in in disk caches. */
#ifndef STANDIN_LINK_H
#define STANDIN_LINK_H

#ifdef __cplusplus
#define __STANDIN_FIXED const
extern "C" {
#else
#define __STANDIN_FIXED
#endif

struct __standin_xyz {
	unsigned x, y, z;
};

/* An image exports one for each kernel, as __standin_kernel_NAME. */
struct __standin_kernel {
	void (*enter)(const void *parameter);
	unsigned parameter_bytes, max_threads;
};

enum __standin_shuffle_kind { __STANDIN_INDEX, __STANDIN_UP, __STANDIN_DOWN, __STANDIN_XOR };

#pragma GCC visibility push(default)

/* The driver sets these whenever it switches threads, so to each thread they are constants. */
extern __STANDIN_FIXED struct __standin_xyz __standin_thread, __standin_block;
extern __STANDIN_FIXED struct __standin_xyz __standin_block_size, __standin_grid_size;
extern char *const __standin_dynamic_shared;

void __standin_barrier(int line);
unsigned long long __standin_shuffle(enum __standin_shuffle_kind kind, unsigned mask,
				     unsigned long long bits, unsigned operand, int width,
				     int line);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
