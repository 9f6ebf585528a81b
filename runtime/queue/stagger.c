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
/* glibc keeps smaller blocks in its heap. The first so many begin on a cache line, which spares
   vectors from straddling two. More could fill the heap with holes.  */
enum { LEAST_MAPPED = 128 << 10, MOST_ALIGNED = 128 };

/* Nearer offsets would put one array's loads just behind another's stores. */
static const size_t alignments[ALIGNMENTS] = { 2048, 4096, 1024 };

static const char *const symbols[SYMBOLS] = { "malloc", "calloc", "_Znwm", "_Znam" };
/* Null unless they are the libraries' own, so that `free` and `delete` suit memalign's blocks. */
static void *allocators[SYMBOLS];

/* glibc raises its limit once a mapped block is freed. */
static atomic_size_t least_mapped = LEAST_MAPPED;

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

/* A mapped block has all the rest of its last page. */
static bool is_mapped(char *block)
{
	return !to_next_page(block + malloc_usable_size(block));
}

/* Null if ALLOCATOR should make the block. */
static char *staggered(size_t bytes, const void *allocator)
{
	static atomic_uint turn, aligned_count;

	if (bytes < STENCIL_LARGE_BLOCK || bytes > PTRDIFF_MAX / 2 || !is_known(allocator))
		return NULL;

	bool may_be_mapped = bytes >= least_mapped;

	if (!may_be_mapped && (bytes >= LEAST_MAPPED || aligned_count >= MOST_ALIGNED))
		return NULL;
	aligned_count += !may_be_mapped;

	int error = errno;
	size_t wanted = (size_t)round_up((int64_t)bytes, 2 * sizeof bytes);
	char *block =
		memalign(may_be_mapped ? alignments[turn++ % ALIGNMENTS] : CACHE_LINE, wanted);

	/* Valgrind, which would object to `delete`, differs from glibc by leaving no room. */
	if (block &&
	    (malloc_usable_size(block) == wanted || (may_be_mapped && !is_mapped(block)))) {
		least_mapped = may_be_mapped ? bytes + 1 : least_mapped;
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
	size_t head = (size_t)min((int64_t)to_next_page(block), (int64_t)bytes);
	/* The system refuses for locked memory. */
	bool is_clear = is_mapped(block) && !madvise(block + head, bytes - head, MADV_DONTNEED);

	memset(block, 0, is_clear ? head : bytes);
	errno = error;
	return block;
}
