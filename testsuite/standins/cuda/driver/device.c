/* The card that the stand-in claims to be: an H100 SXM, but for the settings. */
#include "driver.h"

static const struct {
	CUdevice_attribute attribute;
	int value;
} attributes[] = {
	{ CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_THREADS },
	{ CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, MAX_THREADS },
	{ CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, MAX_THREADS },
	{ CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, MAX_BLOCK_Z },
	{ CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, MAX_GRID_X },
	{ CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, MAX_GRID_YZ },
	{ CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, MAX_GRID_YZ },
	{ CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, USUAL_SHARED_BYTES },
	{ CU_DEVICE_ATTRIBUTE_WARP_SIZE, WARP },
	{ CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536 },
	{ CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000 },
	{ CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132 },
	{ CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000 },
	{ CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120 },
	{ CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20 },
	{ CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048 },
	{ CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10 },
	{ CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536 },
	{ CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2 },
	{ CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, MAX_SHARED_BYTES },
	{ CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32 },
	{ CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024 },
};

CUresult check_device(CUdevice device)
{
	return check_initialised()
		       ?: device >= 0 && device < MOST_CARDS &&
				  (uint64_t)device < standin_settings.cards
			  ? CUDA_SUCCESS
			  : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
	if (!version)
		return CUDA_ERROR_INVALID_VALUE;
	*version = 13000;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	CUresult error = check_device(ordinal);

	if (error || !device)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	*device = ordinal;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
	CUresult error = check_initialised();

	if (error || !count)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	*count = (int)standin_settings.cards;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
	CUresult error = check_device(device);

	if (error || !name || size <= 0)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	snprintf(name, size, "Stand-in H100");
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
	CUresult error = check_device(device);

	if (error || !value)
		return error ?: CUDA_ERROR_INVALID_VALUE;
	/* Drivers give zero for a clock that a card does not tell. */
	if (attribute == standin_settings.missing_attribute) {
		*value = 0;
		return attribute == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
			       ? CUDA_SUCCESS
			       : CUDA_ERROR_INVALID_VALUE;
	}
	if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ||
	    attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
		int both = (int)standin_settings.architecture;

		*value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? both / 10
										   : both % 10;
		return CUDA_SUCCESS;
	}
	for (size_t i = 0; i < COUNT(attributes); i++)
		if (attributes[i].attribute == attribute) {
			*value = attributes[i].value;
			return CUDA_SUCCESS;
		}
	standin_say("device attribute %d is not modelled", attribute);
	return CUDA_ERROR_INVALID_VALUE;
}

/* The real NVRTC asks any driver that it finds for private interfaces, and crashes without this. */
CUresult cuGetExportTable(const void **table, const CUuuid *name)
{
	(void)name;
	if (!table)
		return CUDA_ERROR_INVALID_VALUE;
	*table = NULL;
	return CUDA_ERROR_NOT_FOUND;
}
