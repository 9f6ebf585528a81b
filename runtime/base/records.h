/* The program's regions, and the report on them at exit. */
#ifndef STENCIL_RECORDS_H
#define STENCIL_RECORDS_H

#include "base.h"
#include "estimate.h"

/* One for each region. It outlives the library that holds the region. */
struct stencil_record {
	struct stencil_record *next;
	/* Null once its library is unloaded. */
	struct stencil_region *region;
	char *file;
	int64_t line;
	enum stencil_target target;
	/* Why every entry runs as written, or null. */
	const char *disabled;
	/* As written, some of its nests are `omp parallel for`. */
	atomic_bool starts_teams;
	/* Some of its arrays are `temp`; and it has a line in the report only if it ran on its own.
	 */
	bool has_temporaries, is_routine;
	/* STENCIL_VERIFY has told of a difference that the user's options allow. */
	atomic_bool rounds_otherwise;
	/* A frame that no entry is using. */
	_Atomic(struct stencil_frame *) spare;

	atomic_llong runs, fallbacks, fused, periodic_tiles, nanoseconds;
	/* The most threads that ran, the most steps in a tile, and the races that changed a tiling.
	 */
	atomic_llong threads, tile_steps, retuned;
	/* The times that only part of the queue ran, that a probe answered a test, and that nobody
	   wanted the result of a sweep.  */
	atomic_llong regridded, unqueued, cones, probed_tests, dropped_sweeps;
	/* The latest depth of a rank that keeps time with others; or zero. */
	atomic_llong cadence;
	/* The tiles whose unchecked reciprocals were right, and those that ran again. */
	atomic_llong speculated, redone;
	/* The tapes that have been played. */
	atomic_llong tapes;
	/* The loops' time over the kernels', when they were last timed; or zero. */
	atomic_llong speedup_percent;
	/* For the profile; and the kernels that are running now. */
	_Atomic(struct tally *) tallies;
	atomic_llong running;
	/* Of the first fallback; and why the region's device was first passed over. */
	_Atomic(char *) reason, passed_over;
	/* Why the latest batch was not worth moving there, or null. The text is static. */
	_Atomic(const char *) not_worth_moving;

	/* Its nests have all been small so far, and have run as written. */
	atomic_bool is_on_probation;
	atomic_bool offloaded;
	/* As work_of counts it, in the latest batches that stayed on the CPU; or zero. */
	struct estimate cpu_seconds_per_work;
	/* The stays on the device that lost time. Each doubles what the next must promise. */
	int failed_moves;
	atomic_llong compile_nanoseconds, kernel_nanoseconds, bytes_to_device, bytes_from_device;
	/* The most steps that one kernel on the device has run. */
	atomic_llong depth;

	/* The most ranks that a stage has used, on this grid; and the most steps to an exchange. */
	int64_t ranks, grid[RANK], halo_steps;
	atomic_llong bytes_sent, overlaps, scatter_nanoseconds, gather_nanoseconds;
};

extern const char *const target_names[STENCIL_TARGETS];

/* With no memory REGION gets none, and runs as written. */
void open_record(struct stencil_region *region);
void close_record(const struct stencil_region *region);
/* Unless some region uses a device or ranks, which may hold the arrays. */
void set_least_points(struct stencil_region *region, int64_t points);
void raise_to(atomic_llong *most, int64_t value);
void count_fallback(struct stencil_record *record, const char *reason, const char *subject);
void note_passed_over(struct stencil_record *record, const char *reason);
bool has_region_for(enum stencil_target target);

#endif
