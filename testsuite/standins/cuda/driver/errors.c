#include "driver.h"

static const struct {
	CUresult error;
	const char *text;
} texts[] = {
	{ CUDA_SUCCESS, "no error" },
	{ CUDA_ERROR_INVALID_VALUE, "invalid argument" },
	{ CUDA_ERROR_OUT_OF_MEMORY, "out of memory" },
	{ CUDA_ERROR_NOT_INITIALIZED, "driver not initialised" },
	{ CUDA_ERROR_NO_DEVICE, "no device" },
	{ CUDA_ERROR_INVALID_DEVICE, "invalid device" },
	{ CUDA_ERROR_INVALID_IMAGE, "invalid image" },
	{ CUDA_ERROR_INVALID_CONTEXT, "invalid context" },
	{ CUDA_ERROR_NO_BINARY_FOR_GPU, "image for another architecture" },
	{ CUDA_ERROR_INVALID_HANDLE, "invalid handle" },
	{ CUDA_ERROR_NOT_FOUND, "name not found" },
	{ CUDA_ERROR_NOT_READY, "not ready" },
	{ CUDA_ERROR_ILLEGAL_ADDRESS, "illegal memory access" },
	{ CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "launch out of resources" },
	{ CUDA_ERROR_CONTEXT_IS_DESTROYED, "context destroyed" },
	{ CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction" },
	{ CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address" },
	{ CUDA_ERROR_LAUNCH_FAILED, "launch failure" },
	{ CUDA_ERROR_UNKNOWN, "unknown error" },
};

CUresult cuGetErrorString(CUresult error, const char **text)
{
	if (!text)
		return CUDA_ERROR_INVALID_VALUE;
	*text = NULL;
	for (size_t i = 0; i < COUNT(texts); i++)
		if (texts[i].error == error)
			*text = texts[i].text;
	return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
