#include "coherence/replicas.h"
#include "coherence/resident.h"
#include "frame.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What the kept blocks may add to the program's own peak. */
enum { SPARE_BYTES = 1 << 20 };

/* From stencil_calloc to stencil_must_clear. */
static _Thread_local bool must_clear;

static bool is_replaced;

static void find_replacements(void)
{
	static const char *const symbols[] = { "malloc", "calloc",  "free",   "_Znwm",	"_Znam",
					       "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm" };

	for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
		void *function = dlsym(RTLD_DEFAULT, symbols[i]);
		Dl_info place;

		is_replaced |= function && !(dladdr(function, &place) &&
					     (strstr(place.dli_fname, "/libc.so") ||
					      strstr(place.dli_fname, "/libstdc++.so")));
	}
}

bool has_own_allocator(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int error = errno;

	pthread_once(&once, find_replacements);
	errno = error;
	return is_replaced;
}

static void call_freer(const struct heap_block *block)
{
	if (block->is_sized)
		((void (*)(void *, size_t))block->freer)(block->at, (size_t)block->bytes);
	else
		((void (*)(void *))block->freer)(block->at);
}

void empty_heap(struct heap *heap)
{
	while (heap->count) {
		const struct heap_block *block = &heap->blocks[--heap->count];
		int error = errno;

		if (block->freer)
			call_freer(block);
		errno = error;
	}
	heap->peak_bytes = 0;
	heap->is_in_new = false;
}

static bool is_swept_after(const struct heap_block *block, const struct claims *claims,
			   int64_t submission)
{
	struct span span = { block->at, block->at + block->bytes };

	for (int64_t i = 0; i < claims->count; i++)
		if (claims->at[i]->epoch == claims->epoch &&
		    claims->at[i]->submission > submission &&
		    share_bytes(span, hull_of_data(&claims->at[i]->buffer)))
			return true;
	return false;
}

bool has_unsettled_block(const struct heap *heap, const struct claims *claims)
{
	for (const struct heap_block *block = heap->blocks; block < heap->blocks + heap->count;
	     block++)
		if (!block->freer && block->former_submission &&
		    !is_swept_after(block, claims, block->former_submission))
			return true;
	return false;
}

void forget_other_blocks(struct heap *heap, const struct claims *claims)
{
	for (int i = heap->count; i--;)
		if (!heap->blocks[i].freer && !is_swept_after(&heap->blocks[i], claims, -1))
			heap->blocks[i] = heap->blocks[--heap->count];
}

/* Null if every call must be made as it stands. */
static struct heap *heap_of(struct stencil_frame *frame)
{
	if (!frame || is_shared_frame(frame) || frame->region->ranks || has_holds() ||
	    has_own_allocator())
		return NULL;
	if (frame->heap.is_in_new)
		stencil_flush(frame);
	return &frame->heap;
}

/* As stencil_call, before code that frees none of the program's blocks on record. */
static void flush_around_blocks(struct stencil_frame *frame, const char *names)
{
	struct heap *heap = &frame->heap;
	struct heap_block own[MOST_BLOCKS];
	int count = 0;

	for (int i = heap->count; i--;)
		if (!heap->blocks[i].freer) {
			own[count++] = heap->blocks[i];
			heap->blocks[i] = heap->blocks[--heap->count];
		}
	stencil_call(frame, NULL, names);
	while (count--)
		heap->blocks[heap->count++] = own[count];
}

static void *reuse(struct stencil_frame *frame, size_t bytes, const void *maker, bool clears)
{
	struct heap *heap = &frame->heap;

	for (struct heap_block *block = heap->blocks; block < heap->blocks + heap->count; block++)
		if (block->freer && block->maker == maker && (size_t)block->bytes == bytes) {
			block->freer = NULL;
			block->former_submission =
				clears ? STENCIL_FAR : frame->queue->claims.submissions;
			return block->at;
		}
	return NULL;
}

/* Before so many BYTES more are allocated, frees the kept blocks if they would raise the peak. */
static void make_room(struct stencil_frame *frame, size_t bytes)
{
	const struct heap *heap = &frame->heap;
	int64_t own = bytes < STENCIL_FAR ? (int64_t)bytes : STENCIL_FAR, kept = 0;

	for (int i = 0; i < heap->count; i++)
		*(heap->blocks[i].freer ? &kept : &own) += heap->blocks[i].bytes;
	if (kept &&
	    (heap->count == MOST_BLOCKS || own + kept > max(heap->peak_bytes, own) + SPARE_BYTES))
		flush_around_blocks(frame, "");
}

static void *note_block(struct heap *heap, void *at, size_t bytes, void *maker)
{
	int64_t own = 0;

	if (at && heap->count < MOST_BLOCKS)
		heap->blocks[heap->count++] =
			(struct heap_block){ .at = at, .bytes = (int64_t)bytes, .maker = maker };
	for (int i = 0; i < heap->count; i++)
		own += heap->blocks[i].freer ? 0 : heap->blocks[i].bytes;
	heap->peak_bytes = max(heap->peak_bytes, own);
	return at;
}

void *stencil_malloc(struct stencil_frame *frame, void *(*function)(size_t), size_t bytes)
{
	/* They differ if the linker has wrapped it. */
	struct heap *heap = function == malloc ? heap_of(frame) : NULL;
	void *at = heap ? reuse(frame, bytes, NULL, false) : NULL;

	if (!heap)
		return function(bytes);
	if (!at)
		make_room(frame, bytes);
	return at ? at : note_block(heap, function(bytes), bytes, NULL);
}

void *stencil_calloc(struct stencil_frame *frame, void *(*function)(size_t, size_t), size_t count,
		     size_t size)
{
	struct heap *heap = function == calloc ? heap_of(frame) : NULL;
	size_t bytes;

	if (!heap || __builtin_mul_overflow(count, size, &bytes))
		return function(count, size);

	void *at = reuse(frame, bytes, NULL, true);

	must_clear = at;
	if (!at)
		make_room(frame, bytes);
	return at ? at : note_block(heap, function(count, size), bytes, NULL);
}

int64_t stencil_must_clear(void)
{
	bool must = must_clear;

	must_clear = false;
	return must;
}

/* The code that an exception passes through has no fences, so a real call finds the queue empty. */
void *stencil_new(struct stencil_frame *frame, void *(*function)(size_t), size_t bytes)
{
	struct heap *heap = heap_of(frame);
	void *at = heap ? reuse(frame, bytes, (void *)function, false) : NULL;

	if (at)
		return at;
	if (!heap) {
		stencil_flush(frame);
		return function(bytes);
	}
	make_room(frame, bytes);
	stencil_wait(frame);
	recall_all();
	heap->is_in_new = true;
	at = function(bytes);
	heap->is_in_new = false;
	return note_block(heap, at, bytes, (void *)function);
}

void stencil_free(struct stencil_frame *frame, void *function, void *at, int64_t bytes,
		  const char *names)
{
	struct heap *heap = heap_of(frame);

	for (int i = 0; heap && i < heap->count; i++) {
		struct heap_block *block = &heap->blocks[i];

		if (block->at == at && !block->freer) {
			block->freer = function;
			block->is_sized = bytes >= 0;
			return;
		}
	}
	if (at && heap)
		flush_around_blocks(frame, names);
	else if (at)
		stencil_call(frame, NULL, names);
	call_freer(&(struct heap_block){
		.at = at, .bytes = bytes, .freer = function, .is_sized = bytes >= 0 });
}
