/* What the parts of libcuda share. One lock guards all their state, and kernels run under it. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#include "../common.h"
#include "../link.h"

enum {
	MOST_CARDS = 16,
	WARP = 32,
	MAX_THREADS = 1024,
	MAX_BLOCK_Z = 64,
	MAX_GRID_X = INT32_MAX,
	MAX_GRID_YZ = 65535,
	MAX_PARAMETER_BYTES = 4096,
	USUAL_SHARED_BYTES = 48 << 10,
	MAX_SHARED_BYTES = 227 << 10,
};

/* The first member of each handle. Handles are never freed, so a stale one is recognised. */
enum tag { TAG_STALE, TAG_MODULE = 0x5afe0001, TAG_FUNCTION, TAG_STREAM, TAG_EVENT };

static inline bool is_handle(const void *handle, enum tag tag)
{
	return handle && *(const enum tag *)handle == tag;
}

struct span {
	char *start;
	size_t bytes;
};

static inline bool holds(struct span span, const void *address, size_t bytes)
{
	size_t offset = (uintptr_t)address - (uintptr_t)span.start;

	return offset < span.bytes && bytes <= span.bytes - offset;
}

static inline char *as_pointer(CUdeviceptr address)
{
	return (char *)(uintptr_t)address;
}

/* context.c */
/* The error that killed the context. */
extern CUresult sticky_error;
CUresult check_initialised(void);
/* A reset makes HANDLE stale, which must begin with its tag. Returns it. */
void *keep_handle(void *handle);
/* Takes the lock, even if it finds no current context. */
CUresult enter_context(void);
CUresult leave_context(CUresult result);
/* Evaluates CALL under the lock, if the calling thread has a context that works. */
#define IN_CONTEXT(call) leave_context(enter_context() ?: sticky_error ?: (call))

/* device.c */
CUresult check_device(CUdevice device);

/* memory.c */
/* The allocation that ADDRESS is in, or else in the unmapped margins of; empty if none. */
struct span device_memory_near(const void *address);
struct span pinned_memory_near(const void *address);
/* Device memory is mapped only while the device works, so the host faults on it. */
void expose_device_memory(bool exposed);
void poison(struct span span);
void release_all_memory(void);

/* queue.c: work that has been asked for, and waits until something synchronises with it. */
struct work {
	struct work *next;
	CUstream stream;
	CUresult (*run)(struct work *work);
};

/* Takes WORK, which is the head of a block from malloc. */
void enqueue(struct work *work);
bool is_stream(CUstream stream);
/* These return the sticky error. */
CUresult finish_work(struct work *work);
CUresult finish_stream(CUstream stream);
CUresult finish_everything(void);
/* The time that the device has spent working. */
double device_milliseconds(void);

/* module.c */
struct shared_array {
	struct span span;
	char *symbol;
};

struct CUmod_st {
	enum tag tag;
	void *library;
	int file;
	int local_bytes, registers;
	/* Of a dry run, in which LIBRARY is null. */
	size_t number;
	/* Code and constants, which kernels may read. */
	struct span constants;
	struct shared_array *shared;
	size_t shared_count;
	CUfunction functions;
};

struct CUfunc_st {
	enum tag tag;
	CUfunction next;
	CUmodule module;
	char *name;
	const struct __standin_kernel *kernel;
	unsigned static_shared_bytes, dynamic_shared_limit;
};

/* dry.c: keeps a real cubin or PTX as a file, and sets what MODULE knows of it. */
bool read_real_image(CUmodule module, const void *image);

/* symbols.c: sets the constants and the shared arrays of a module that has been loaded. */
void read_symbols(CUmodule module, size_t file_bytes);
unsigned static_shared_bytes(CUmodule module, const char *kernel);

/* launch.c */
struct launch {
	struct work work;
	CUfunction function;
	struct __standin_xyz grid, block;
	unsigned shared_bytes;
	char parameter[];
};

/* order.c: a seeded permutation of 0 to COUNT - 1, which needs no memory. */
struct order {
	uint64_t count, stride, at;
};

struct order shuffled_order(uint64_t count);
uint64_t next_in_order(struct order *order);

/* block.c */
CUresult run_block(const struct launch *launch, struct __standin_xyz index);
/* Ends the launch, from the thread that is running. */
_Noreturn void kernel_fault(CUresult error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* fiber.c */
struct fiber;
/* The stack of the fiber that is running. */
extern struct span fiber_stack;
/* The fiber calls BODY when it is first resumed. */
struct fiber *new_fiber(void (*body)(void));
/* Runs FIBER until it suspends itself or its body returns. In that case the fiber is recycled,
   and the result is false. */
bool resume_fiber(struct fiber *fiber);
void suspend_fiber(void);

/* access.c */
/* Says what memory the kernel may touch. */
void grant_access(const struct launch *launch);
void poison_shared_memory(void);

#endif
