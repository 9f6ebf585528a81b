/* What libcuda shares with libnvrtc. */
#ifndef STANDIN_COMMON_H
#define STANDIN_COMMON_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "api.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum fault {
	FAULT_NONE,
	FAULT_INIT,
	FAULT_ALLOC,
	FAULT_HOST_ALLOC,
	FAULT_COMPILE,
	FAULT_LOAD,
	FAULT_LAUNCH,
	FAULT_EXECUTE,
	FAULT_UPLOAD,
	FAULT_DOWNLOAD,
};

struct settings {
	bool trace, has_late_streams;
	enum fault fault;
	uint64_t first_faulty_call, memory_bytes, spilling_modules, seed;
	uint64_t cards, architecture, missing_attribute;
	/* If not null, the driver takes real images, keeps them in this folder, and runs nothing.
	 */
	const char *dry_folder;
};

/* All but the first two are guarded by the driver's lock. */
struct counts {
	_Atomic uint64_t compilations, launches;
	uint64_t bytes_to_device, bytes_from_device, pageable_bytes;
	uint64_t peak_bytes, allocations, shuffles, barriers;
};

enum { PTX_ARCHITECTURES = 1 << 16 };

/* The "cubin" is this header and then a shared object of BYTES bytes. PTX is the same, with
 * PTX_ARCHITECTURES added to its architecture. */
struct image_header {
	char magic[16];
	uint64_t architecture, bytes, checksum;
};

#pragma GCC visibility push(default)

/* settings.c: the environment, read when the library loads. */
extern struct settings standin_settings;
/* Counts a call of this kind, and says whether it is to fail. */
bool standin_injects(enum fault kind);

/* trace.c */
extern struct counts standin_counts;
/* Prints a line on stderr. */
void standin_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* image.c */
struct image_header standin_image_header(int architecture, const void *object, size_t bytes);

#pragma GCC visibility pop

/* A file in memory with the shared object of IMAGE, or -1 if IMAGE is foreign or damaged. */
int unpack_image(const void *image, struct image_header *header);

/* For the stand-in's own bookkeeping, whose failure must not pass for one of the device. */
static inline void *must(void *pointer)
{
	if (!pointer) {
		perror("standin-cuda");
		abort();
	}
	return pointer;
}

#endif
