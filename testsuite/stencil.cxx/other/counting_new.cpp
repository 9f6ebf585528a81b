#include <cstdlib>
#include <new>

static long allocations;

long allocations_so_far()
{
	return allocations;
}

void *operator new(size_t bytes)
{
	void *block = malloc(bytes ? bytes : 1);

	if (!block)
		throw std::bad_alloc();
	allocations++;
	return block;
}

void operator delete(void *block) noexcept
{
	free(block);
}

void operator delete(void *block, size_t) noexcept
{
	free(block);
}
