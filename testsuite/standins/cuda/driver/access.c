/* Checks a kernel's loads and stores. The compiler's sanitizers call these functions, under the
   names that prelude.h gives them. */
#include "driver.h"

#include <inttypes.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { PROMISED_ALIGNMENT = 16, CHUNK_BITS = 24, CHUNKS = 256 };

/* How the sanitizers' descriptions of a check begin. */
struct place {
	const char *file;
	unsigned line, column;
};

static _Alignas(2 * PROMISED_ALIGNMENT) char shared_space[PROMISED_ALIGNMENT + MAX_SHARED_BYTES];
char *const __standin_dynamic_shared = shared_space + PROMISED_ALIGNMENT;

static CUmodule module;
static struct span dynamic_shared;
/* The allocation that was last found in each chunk of addresses. */
static struct span recent[CHUNKS];

void grant_access(const struct launch *launch)
{
	module = launch->function->module;
	dynamic_shared = (struct span){ __standin_dynamic_shared, launch->shared_bytes };
	memset(recent, 0, sizeof recent);
}

void poison_shared_memory(void)
{
	poison(dynamic_shared);
	for (size_t i = 0; i < module->shared_count; i++)
		poison(module->shared[i].span);
}

static struct span *recent_near(const void *address)
{
	return &recent[((uintptr_t)address >> CHUNK_BITS) % CHUNKS];
}

static _Noreturn void refuse(const char *verb, const void *address, size_t bytes)
{
	struct span near = device_memory_near(address);
	const char *what = "a device allocation";

	if (!near.start &&
	    llabs((intptr_t)address - (intptr_t)dynamic_shared.start) < MAX_SHARED_BYTES + 4096) {
		near = dynamic_shared;
		what = "dynamic shared memory";
	}
	if (!near.start)
		kernel_fault(CUDA_ERROR_ILLEGAL_ADDRESS,
			     "%s of %zu bytes at %p, which is not device memory", verb, bytes,
			     address);
	kernel_fault(CUDA_ERROR_ILLEGAL_ADDRESS,
		     "%s of %zu bytes at %p, offset %" PRIdPTR " in %s of %zu bytes", verb, bytes,
		     address, (intptr_t)address - (intptr_t)near.start, what, near.bytes);
}

__attribute__((noinline)) static void search(const void *address, size_t bytes, bool is_store)
{
	for (size_t i = 0; i < module->shared_count; i++)
		if (holds(module->shared[i].span, address, bytes))
			return;
	if (!is_store && holds(module->constants, address, bytes))
		return;
	*recent_near(address) = device_memory_near(address);
	if (!holds(*recent_near(address), address, bytes))
		refuse(is_store ? "store" : "load", address, bytes);
}

static inline void check(const void *address, size_t bytes, bool is_store)
{
	if (!holds(fiber_stack, address, bytes) && !holds(*recent_near(address), address, bytes) &&
	    !holds(dynamic_shared, address, bytes))
		search(address, bytes, is_store);
}

#define CHECKS_OF_SIZE(bytes)                                     \
	EXPORTED void __standin_load##bytes(const void *address)  \
	{                                                         \
		check(address, bytes, false);                     \
	}                                                         \
	EXPORTED void __standin_store##bytes(const void *address) \
	{                                                         \
		check(address, bytes, true);                      \
	}

CHECKS_OF_SIZE(1)
CHECKS_OF_SIZE(2)
CHECKS_OF_SIZE(4)
CHECKS_OF_SIZE(8)
CHECKS_OF_SIZE(16)

EXPORTED void __standin_loadN(const void *address, size_t bytes)
{
	check(address, bytes, false);
}

EXPORTED void __standin_storeN(const void *address, size_t bytes)
{
	check(address, bytes, true);
}

EXPORTED void __standin_misaligned(const struct place *place, const void *address)
{
	kernel_fault(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access at %p on line %u", address,
		     place->line);
}

EXPORTED void __standin_bad_subscript(const struct place *place)
{
	kernel_fault(CUDA_ERROR_ILLEGAL_ADDRESS, "a subscript on line %u is outside its array",
		     place->line);
}
