/* Device and pinned allocations. Each has its own mapping between wide margins, and no address is
   used twice, so that an overrun or a stale pointer does not land in another allocation. */
#include "driver.h"

#include <string.h>
#include <sys/mman.h>
#include <wchar.h>

/* An allocation is aligned as well as CUDA promises, and no better. */
enum { MARGIN = 16 << 20, ALIGNMENT = 256 };

struct allocation {
	struct allocation *next;
	struct span span;
};

struct pool {
	struct allocation *allocations;
	uint64_t bytes;
	int protection;
};

static struct pool device = { .protection = PROT_NONE };
static struct pool pinned = { .protection = PROT_READ | PROT_WRITE };

void poison(struct span span)
{
	/* A NaN as a float and as a double, and a wild index. */
	const wchar_t pattern = 0x7ffda5a5;
	size_t tail = span.bytes % sizeof pattern;

	wmemset((wchar_t *)span.start, pattern, span.bytes / sizeof pattern);
	memcpy(span.start + span.bytes - tail, &pattern, tail);
}

static bool protect(struct span span, int protection)
{
	return !mprotect(span.start - ALIGNMENT, span.bytes + ALIGNMENT, protection);
}

static struct span with_margins(struct span span)
{
	return (struct span){ span.start - ALIGNMENT - MARGIN,
			      span.bytes + ALIGNMENT + 2 * (size_t)MARGIN };
}

static char *allocate(struct pool *pool, size_t bytes)
{
	if (bytes > PTRDIFF_MAX)
		return NULL;

	size_t mapped = bytes + ALIGNMENT + 2 * (size_t)MARGIN;
	char *mapping = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mapping == MAP_FAILED)
		return NULL;

	struct span span = { mapping + MARGIN + ALIGNMENT, bytes };

	if (!protect(span, PROT_READ | PROT_WRITE)) {
		munmap(mapping, mapped);
		return NULL;
	}
	if (!standin_settings.dry_folder)
		poison(span);
	protect(span, pool->protection);

	struct allocation *allocation = must(malloc(sizeof *allocation));

	*allocation = (struct allocation){ pool->allocations, span };
	pool->allocations = allocation;
	pool->bytes += bytes;
	return span.start;
}

static bool release(struct pool *pool, const void *start)
{
	struct allocation **link = &pool->allocations;

	while (*link && (*link)->span.start != start)
		link = &(*link)->next;

	struct allocation *allocation = *link;

	if (!allocation)
		return false;

	struct span mapping = with_margins(allocation->span);

	/* Drops the pages and keeps the addresses. */
	if (mmap(mapping.start, mapping.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) == MAP_FAILED)
		must(NULL);
	pool->bytes -= allocation->span.bytes;
	*link = allocation->next;
	free(allocation);
	return true;
}

void release_all_memory(void)
{
	while (device.allocations)
		release(&device, device.allocations->span.start);
	while (pinned.allocations)
		release(&pinned, pinned.allocations->span.start);
	standin_counts.allocations = 0;
}

static struct span near(const struct pool *pool, const void *address)
{
	for (const struct allocation *each = pool->allocations; each; each = each->next)
		if (holds(with_margins(each->span), address, 1))
			return each->span;
	return (struct span){ 0 };
}

struct span device_memory_near(const void *address)
{
	return near(&device, address);
}

struct span pinned_memory_near(const void *address)
{
	return near(&pinned, address);
}

void expose_device_memory(bool exposed)
{
	for (const struct allocation *each = device.allocations; each; each = each->next)
		if (!protect(each->span, exposed ? PROT_READ | PROT_WRITE : PROT_NONE))
			must(NULL);
}

static CUresult allocate_device(CUdeviceptr *address, size_t bytes)
{
	if (!address || !bytes)
		return CUDA_ERROR_INVALID_VALUE;
	if (standin_injects(FAULT_ALLOC) || bytes > standin_settings.memory_bytes - device.bytes)
		return CUDA_ERROR_OUT_OF_MEMORY;

	char *start = allocate(&device, bytes);

	if (!start)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*address = (uintptr_t)start;
	standin_counts.allocations++;
	if (standin_counts.peak_bytes < device.bytes)
		standin_counts.peak_bytes = device.bytes;
	return CUDA_SUCCESS;
}

static CUresult allocate_pinned(void **address, size_t bytes)
{
	if (!address || !bytes)
		return CUDA_ERROR_INVALID_VALUE;
	*address = standin_injects(FAULT_HOST_ALLOC) ? NULL : allocate(&pinned, bytes);
	return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* A dead context fails the call but frees the memory, so that a tidy program shows no leak. */
static CUresult free_in(struct pool *pool, const void *address)
{
	CUresult error = finish_everything();

	if (!address)
		return error;
	if (!release(pool, address))
		return error ?: CUDA_ERROR_INVALID_VALUE;
	standin_counts.allocations -= pool == &device;
	return error;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
	return IN_CONTEXT(allocate_device(address, bytes));
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes)
{
	return IN_CONTEXT(allocate_pinned(address, bytes));
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
	return leave_context(enter_context() ?: free_in(&device, as_pointer(address)));
}

CUresult cuMemFreeHost(void *address)
{
	return leave_context(enter_context() ?: free_in(&pinned, address));
}
