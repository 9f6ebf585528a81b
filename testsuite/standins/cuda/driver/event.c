#include "driver.h"

struct CUevent_st {
	enum tag tag;
	bool timed, recorded;
	/* The latest record, until it has run. */
	struct work *awaited;
	double milliseconds;
};

struct record {
	struct work work;
	CUevent event;
};

static CUresult create_event(CUevent *event, unsigned flags)
{
	if (!event || flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
		return CUDA_ERROR_INVALID_VALUE;
	*event = keep_handle(must(malloc(sizeof **event)));
	**event = (struct CUevent_st){ .tag = TAG_EVENT,
				       .timed = !(flags & CU_EVENT_DISABLE_TIMING) };
	return CUDA_SUCCESS;
}

static CUresult run_record(struct work *work)
{
	CUevent event = ((struct record *)work)->event;

	if (event->awaited == work) {
		event->awaited = NULL;
		event->milliseconds = device_milliseconds();
	}
	return CUDA_SUCCESS;
}

static CUresult record_event(CUevent event, CUstream stream)
{
	if (!is_handle(event, TAG_EVENT) || !is_stream(stream))
		return CUDA_ERROR_INVALID_HANDLE;

	struct record *record = must(malloc(sizeof *record));

	*record = (struct record){ { .stream = stream, .run = run_record }, event };
	event->recorded = true;
	event->awaited = &record->work;
	enqueue(&record->work);
	return CUDA_SUCCESS;
}

static bool has_time(CUevent event)
{
	return is_handle(event, TAG_EVENT) && event->timed && event->recorded;
}

static CUresult elapsed_time(float *milliseconds, CUevent start, CUevent end)
{
	if (!milliseconds)
		return CUDA_ERROR_INVALID_VALUE;
	if (!has_time(start) || !has_time(end))
		return CUDA_ERROR_INVALID_HANDLE;
	if (start->awaited || end->awaited)
		return CUDA_ERROR_NOT_READY;
	*milliseconds = (float)(end->milliseconds - start->milliseconds);
	return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	return IN_CONTEXT(create_event(event, flags));
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	return IN_CONTEXT(record_event(event, stream));
}

CUresult cuEventSynchronize(CUevent event)
{
	return IN_CONTEXT(is_handle(event, TAG_EVENT) ? finish_work(event->awaited)
						      : CUDA_ERROR_INVALID_HANDLE);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
	return IN_CONTEXT(elapsed_time(milliseconds, start, end));
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
	return cuEventElapsedTime(milliseconds, start, end);
}
