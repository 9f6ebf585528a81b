/* The first GPU, through the driver API and NVRTC. A call that fails ends the program. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stddef.h>

struct shape {
	unsigned x, y, z;
};

struct kernel;

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void open_device(void);
const char *device_name(void);

/* Device memory lasts until the program ends. */
void *allocate(size_t bytes);
void *upload(const void *from, size_t bytes);
void download(void *to, const void *from, size_t bytes);
void copy_on_device(void *to, const void *from, size_t bytes);

/* Compiles TEXT for this card, with multiply-add off. */
void load_kernels(const char *text);
struct kernel *find_kernel(const char *name);
/* Starts enough blocks for a thread at each of CELLS. */
void launch(struct kernel *kernel, struct shape cells, struct shape block, void *argument);

/* The device's own time for the work that is asked for between the two calls. */
void start_timer(void);
double timer_seconds(void);

#endif
