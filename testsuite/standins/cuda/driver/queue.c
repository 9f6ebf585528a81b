/* Streams. Work runs as late as it may, on the thread that waits for it. */
#include "driver.h"

#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <time.h>

struct CUstream_st {
	enum tag tag;
	CUstream next;
	bool waits_for_default;
};

static CUstream streams;
/* Of all streams, oldest first. */
static struct work *pending, **pending_end = &pending;
static double busy_milliseconds;

bool is_stream(CUstream stream)
{
	return !stream || is_handle(stream, TAG_STREAM);
}

static bool are_ordered(CUstream a, CUstream b)
{
	return a == b || (!a && b->waits_for_default) || (!b && a->waits_for_default);
}

void enqueue(struct work *work)
{
	work->next = NULL;
	*pending_end = work;
	pending_end = &work->next;
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

double device_milliseconds(void)
{
	return busy_milliseconds;
}

/* The link to the oldest pending work that is ordered with STREAM. There must be some. */
static struct work **oldest_ordered_with(CUstream stream)
{
	struct work **link = &pending;

	while (*link && !are_ordered((*link)->stream, stream))
		link = &(*link)->next;
	assert(*link);
	return link;
}

static void run_with_predecessors(struct work *work)
{
	struct work **link;

	while (*(link = oldest_ordered_with(work->stream)) != work)
		run_with_predecessors(*link);
	*link = work->next;
	if (!*link)
		pending_end = link;

	double start = milliseconds();

	sticky_error = sticky_error ?: work->run(work);
	busy_milliseconds += milliseconds() - start;
	free(work);
}

CUresult finish_work(struct work *work)
{
	fenv_t host;
	int host_errno = errno;

	if (!work)
		return sticky_error;
	/* A device shares neither the host's rounding and flags nor its errno. */
	fegetenv(&host);
	fesetenv(FE_DFL_ENV);
	expose_device_memory(true);
	run_with_predecessors(work);
	expose_device_memory(false);
	fesetenv(&host);
	errno = host_errno;
	return sticky_error;
}

static struct work *newest_work(CUstream stream)
{
	struct work *newest = NULL;

	for (struct work *work = pending; work; work = work->next)
		if (work->stream == stream)
			newest = work;
	return newest;
}

CUresult finish_stream(CUstream stream)
{
	if (!stream)
		for (CUstream other = streams; other; other = other->next)
			if (other->waits_for_default)
				finish_work(newest_work(other));
	return finish_work(newest_work(stream));
}

/* The stream with the newest work goes first, which exposes a missing wait between streams. */
CUresult finish_everything(void)
{
	while (pending) {
		struct work *newest = pending;

		while (newest->next)
			newest = newest->next;
		finish_work(newest);
	}
	return sticky_error;
}

static CUresult create_stream(CUstream *stream, unsigned flags)
{
	if (!stream || flags & ~CU_STREAM_NON_BLOCKING)
		return CUDA_ERROR_INVALID_VALUE;
	*stream = keep_handle(must(malloc(sizeof **stream)));
	**stream = (struct CUstream_st){ TAG_STREAM, streams, !flags };
	streams = *stream;
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
	return IN_CONTEXT(create_stream(stream, flags));
}

CUresult cuStreamSynchronize(CUstream stream)
{
	return IN_CONTEXT(is_stream(stream) ? finish_stream(stream) : CUDA_ERROR_INVALID_HANDLE);
}
