/* glibc maps each large block by itself, and begins them all at one offset in a page. The cells
   that a sweep touches together then share a set of the first-level cache, and its loads seem to
   depend on its stores. So such blocks get several alignments in turn, which become their offsets.
   They are still glibc's, for any code to free or resize.  */
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENTS = 3, SYMBOLS = 4 };

/* Nearer offsets would put one array's loads just behind another's stores. */
static const size_t alignments[ALIGNMENTS] = { 2048, 4096, 1024 };

static const char *const symbols[SYMBOLS] = { "malloc", "calloc", "_Znwm", "_Znam" };
/* Null unless they are the libraries' own, whose blocks `free` and `delete` treat like memalign's.
 */
static void *allocators[SYMBOLS];

/* glibc keeps smaller blocks in its heap, where aligning them would leave holes. */
static atomic_size_t least_mapped = STENCIL_LARGE_BLOCK;

/* Not on first use: a thread would then wait for the loader's lock, which another may hold. */
__attribute__((constructor)) static void find_allocators(void)
{
	for (int i = 0; i < SYMBOLS && !has_own_allocator(); i++)
		allocators[i] = dlsym(RTLD_DEFAULT, symbols[i]);
	dlerror();
}

/* The linker may have given the caller another, as under --wrap. */
static bool is_known(const void *allocator)
{
	for (int i = 0; i < SYMBOLS; i++)
		if (allocators[i] == allocator)
			return true;
	return false;
}

static size_t to_next_page(const char *at)
{
	return -(uintptr_t)at & (size_t)(getpagesize() - 1);
}

/* Null if ALLOCATOR should make the block. */
static char *staggered(size_t bytes, const void *allocator)
{
	static atomic_uint turn;

	if (bytes < least_mapped || !is_known(allocator))
		return NULL;

	int error = errno;
	char *block = memalign(alignments[turn++ % ALIGNMENTS], bytes);
	size_t room = malloc_usable_size(block);

	/* A mapped block has all the rest of its last page. */
	if (block && (room == bytes || to_next_page(block + room))) {
		least_mapped = bytes + 1;
		free(block);
		block = NULL;
	}
	errno = error;
	return block;
}

void *stencil_stagger(void *(*function)(size_t), size_t bytes)
{
	void *block = staggered(bytes, (void *)function);

	return block ? block : function(bytes);
}

/* As calloc does, it leaves whole pages untouched, for the threads that use them to place. */
void *stencil_stagger_zeros(void *(*function)(size_t, size_t), size_t count, size_t size)
{
	size_t bytes;
	char *block = __builtin_mul_overflow(count, size, &bytes)
			      ? NULL
			      : staggered(bytes, (void *)function);

	if (!block)
		return function(count, size);

	int error = errno;
	size_t head = to_next_page(block);

	/* It fails for locked memory. */
	memset(block, 0, madvise(block + head, bytes - head, MADV_DONTNEED) ? bytes : head);
	errno = error;
	return block;
}
