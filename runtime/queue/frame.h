/* One entry into a region. The frame is kept for the next, with what it has learnt. */
#ifndef STENCIL_FRAME_H
#define STENCIL_FRAME_H

#include <omp.h>

#include "base/watch.h"
#include "cones.h"
#include "heap.h"
#include "probes.h"
#include "profit.h"
#include "queue.h"
#include "schedule/cadence.h"
#include "tolls.h"

/* What keeps the host from running far ahead of the work, where someone could tell. */
struct pace {
	/* Operations that take about a quarter of a second; and whether the clock may say so. */
	int64_t limit;
	bool is_measured;
	/* Those since the program last ran code of its own that we cannot see. */
	int64_t epoch_work;
	/* Fields that another process can see may have been left on a device. */
	bool shares_replicas;
};

/* One thread's, on its stack. */
struct private_values {
	const void *at;
	const struct private_values *earlier;
};

/* For a region whose skeleton a team runs. */
struct team {
	/* Held by a thread while it uses the frame. */
	omp_nest_lock_t lock;
	/* The routines that have joined, and whose own teams may be using it. */
	atomic_int guests;
	/* Of the threads that have reached a collective nest. */
	_Atomic(const struct private_values *) arrivals;
	int64_t outcome;
};

enum { MOST_REQUESTS = 64 };

/* A non-blocking call of MPI that has not been completed: its handle's place, and what it fills. */
struct request_note {
	const char *handle;
	struct strided received;
};

/* Those of this epoch. */
struct requests {
	int count;
	struct request_note at[MOST_REQUESTS];
};

enum { MOST_CALLING_LOOPS = 4 };

/* The calls that have not joined since one did or a nest was taken, and the host loops since. */
struct plain_calls {
	int64_t count, loop_count;
	struct calling_loop {
		const void *head;
		/* The turns with such a call, or with nests too small to look at; and the count
		 * when the latest began. */
		int64_t turns, earlier_calls;
	} loops[MOST_CALLING_LOOPS];
};

struct stencil_frame {
	struct stencil_region *region;
	struct queue *queue;
	/* Why its nests run as written, or null; and the epoch for which that holds. */
	const char *disabled;
	int64_t checked_epoch;
	/* For the report. */
	bool ran, fell_back;
	/* A region that has joined, and has submitted nothing yet. */
	const struct stencil_region *guest;
	/* The first call that found no routine, in a region with no nests; or null. */
	const char *missed;
	/* The call of a `resident` scope from which it was entered, as end_trust gave it. */
	const char *trusted;
	int64_t started;
	/* Under STENCIL_VERIFY: the stage that is now running as written. */
	struct stage *awaited;
	/* The context's, between entries. */
	double forgone;
	struct profit profit;
	struct pace pace;
	struct halo *halo;
	struct team team;
	struct cones cones;
	struct probes probes;
	struct requests requests;
	struct heap heap;
	struct tolls tolls;
	struct plain_calls plain_calls;
	struct cadence cadence;
	/* When the program's call of MPI began, if its wait counts; or zero. */
	int64_t passing_since;
};

static inline bool has_work(const struct stencil_frame *frame)
{
	return frame->queue->submissions;
}

static inline bool is_shared_frame(const struct stencil_frame *frame)
{
	return frame->region->team || frame->team.guests;
}

/* Begins each entry point that uses the frame. */
static inline void lock_frame(struct stencil_frame *frame)
{
	end_watch();
	if (is_shared_frame(frame))
		omp_set_nest_lock(&frame->team.lock);
}

static inline void unlock_frame(struct stencil_frame *frame)
{
	if (is_shared_frame(frame))
		omp_unset_nest_lock(&frame->team.lock);
}

/* frame.c. The first may be called by any thread of a team, and the others by its first. */
struct stencil_frame *take_frame(struct stencil_region *region);
/* False if it has no queue. */
bool open_frame(struct stencil_frame *frame);
void attach_halo(struct stencil_frame *frame, const stencil_word *args);
/* REGION is about to submit to FRAME. */
void admit_guest(struct stencil_frame *frame, const struct stencil_region *region);
/* Counts a fallback for the first function of NAMES. */
void count_call(const struct stencil_frame *frame, const char *reason, const char *names);
void close_frame(struct stencil_frame *frame);
/* The program has run, or is about to run, code that we cannot see. */
void begin_epoch(struct stencil_frame *frame);

/* submit.c: returns a stencil_outcome. NEST is one of REGION's, which need not be the frame's. */
int64_t submit_nest(struct stencil_frame *frame, const struct stencil_region *region,
		    const struct stencil_nest *nest, stencil_word *args);
int64_t decline(struct stencil_frame *frame, struct objection objection);
void check_as_written(struct stencil_frame *frame, const stencil_word *args);

/* flush.c: these leave no work. The last is for the end of the region. */
void flush_queue(struct stencil_frame *frame);
void flush_for_good(struct stencil_frame *frame);

/* accesses.c: readies BYTES for the host. */
void await_bytes(struct stencil_frame *frame, const struct strided *bytes, bool writes);
/* Whether a nest of so many OPERATIONS had better run as written than end the tiles. */
bool suits_host(struct stencil_frame *frame, int64_t operations);
/* Whether the boxes of the nest at hand hold only a few planes of the queued grids. */
bool has_thin_fields(const struct stencil_frame *frame);
/* Readies what the nest at hand touches. False if that is not known. */
bool await_fields(struct stencil_frame *frame);

/* messages.c: the host is about to overwrite SPAN. */
void forget_requests_in(struct requests *requests, struct span span);

/* pace.c */
struct pace first_pace(const struct stencil_region *region);
/* Makes PACE suit the nests of REGION too. */
void share_pace(struct pace *pace, const struct stencil_region *region);
/* For a region with a device, after each batch. */
void note_place(struct pace *pace, bool is_on_device);
void note_pace(struct pace *pace, int64_t work, int64_t nanoseconds);
/* Whether the queue holds all that the host may be ahead by: a time tile, or a quarter second. */
bool is_far_ahead(const struct stencil_frame *frame);
/* Precedes anything that a signal handler could hold against the grids. */
void hide_deferred_work(struct stencil_frame *frame);
/* Lets signals in, if the grids are the program's or can be made so. Handlers may not return. */
void admit_signals(struct stencil_frame *frame);

#endif
