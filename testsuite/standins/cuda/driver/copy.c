/* Copies. As with the real driver, only pinned host memory is touched after the call returns. */
#include "driver.h"

#include <string.h>

struct copy {
	struct work work;
	void *to;
	const void *from;
	size_t bytes;
	char staged[];
};

static CUresult run_copy(struct work *work)
{
	struct copy *copy = (struct copy *)work;

	if (!standin_settings.dry_folder)
		memcpy(copy->to, copy->from, copy->bytes);
	return CUDA_SUCCESS;
}

static void enqueue_copy(void *to, const void *from, size_t bytes, CUstream stream, bool staged)
{
	struct copy *copy = must(malloc(sizeof *copy + (staged ? bytes : 0)));

	*copy = (struct copy){ { .stream = stream, .run = run_copy }, to, from, bytes };
	if (staged)
		copy->from = memcpy(copy->staged, from, bytes);
	enqueue(&copy->work);
}

static bool fits_device(const void *address, size_t bytes)
{
	if (holds(device_memory_near(address), address, bytes))
		return true;
	standin_say("a copy of %zu bytes at %p is not within a device allocation", bytes, address);
	return false;
}

static bool is_pinned(const void *address)
{
	return pinned_memory_near(address).start;
}

static bool fits_host(const void *address, size_t bytes)
{
	if (is_pinned(address) ? holds(pinned_memory_near(address), address, bytes)
			       : address && !device_memory_near(address).start)
		return true;
	standin_say("a copy of %zu bytes at %p is not within a host allocation", bytes, address);
	return false;
}

static CUresult upload(void *to, const void *from, size_t bytes, CUstream stream)
{
	if (!fits_device(to, bytes) || !fits_host(from, bytes))
		return CUDA_ERROR_INVALID_VALUE;
	if (standin_injects(FAULT_UPLOAD))
		return CUDA_ERROR_UNKNOWN;
	standin_counts.bytes_to_device += bytes;
	standin_counts.pageable_bytes += is_pinned(from) ? 0 : bytes;
	enqueue_copy(to, from, bytes, stream, !is_pinned(from));
	return CUDA_SUCCESS;
}

static CUresult download(void *to, const void *from, size_t bytes, CUstream stream)
{
	if (!fits_host(to, bytes) || !fits_device(from, bytes))
		return CUDA_ERROR_INVALID_VALUE;
	if (standin_injects(FAULT_DOWNLOAD))
		return CUDA_ERROR_UNKNOWN;
	standin_counts.bytes_from_device += bytes;
	enqueue_copy(to, from, bytes, stream, false);
	if (is_pinned(to))
		return CUDA_SUCCESS;
	standin_counts.pageable_bytes += bytes;
	return finish_stream(stream);
}

static CUresult duplicate(void *to, const void *from, size_t bytes, CUstream stream)
{
	if (!fits_device(to, bytes) || !fits_device(from, bytes))
		return CUDA_ERROR_INVALID_VALUE;
	if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes) {
		standin_say("a copy of %zu bytes from %p to %p overlaps itself", bytes, from, to);
		return CUDA_ERROR_INVALID_VALUE;
	}
	enqueue_copy(to, from, bytes, stream, false);
	return CUDA_SUCCESS;
}

typedef CUresult direction(void *to, const void *from, size_t bytes, CUstream stream);

static CUresult request(direction *copy, void *to, const void *from, size_t bytes, CUstream stream)
{
	if (!is_stream(stream))
		return CUDA_ERROR_INVALID_HANDLE;
	return bytes ? copy(to, from, bytes, stream) : CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
	return IN_CONTEXT(request(upload, as_pointer(to), from, bytes, stream));
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
	return IN_CONTEXT(request(download, to, as_pointer(from), bytes, stream));
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
	return IN_CONTEXT(request(duplicate, as_pointer(to), as_pointer(from), bytes, stream));
}
