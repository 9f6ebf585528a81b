/* What the parts of libstencil share. */
#ifndef STENCIL_INTERNAL_H
#define STENCIL_INTERNAL_H

#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "stencil_runtime.h"

enum { RANK = STENCIL_MAX_RANK };

static inline int64_t smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
	return (a + b - 1) / b;
}

static inline bool is_empty(const struct stencil_box *box, int64_t rank)
{
	for (int d = 0; d < rank; d++)
		if (box->low[d] >= box->high[d])
			return true;
	return false;
}

/* settings.c: the environment and the processor, read when the first region registers. */
struct settings {
	bool report, verify, original;
	/* Use threads however small the problem. */
	bool forced;
	/* Use each region's device however small the problem; and end the program if the one that
	   is DEMANDED fails.  */
	bool offloads;
	enum stencil_target demanded;
	/* libgomp's threads do not survive a fork, and it would wait for them. */
	bool forked;
	const char *skip;
	enum stencil_isa isa;
	bool isa_is_fixed;
	int64_t l1_bytes, l2_bytes;
	/* Zero stands for no limit. */
	int rank_on_node, most_threads;
};

extern struct settings settings;
void read_settings(void);
bool is_skipped(const char *file, int64_t line);
_Noreturn void quit(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Zeroed, or else the program ends. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, int64_t count, size_t size) __attribute__((returns_nonnull));
char *new_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* interface.c: ends the program if REGION was compiled for a newer runtime. */
void require_interface(const struct stencil_region *region);
/* ABI lies in libstencil_mpi. */
void require_same_build(const int64_t *abi);

/* records.c: one for each region, which outlives the library that holds it. */
struct stencil_record {
	struct stencil_record *next;
	/* Null once it is unloaded. */
	struct stencil_region *region;
	char *file;
	int64_t line;
	/* Why every entry runs as written, or null. */
	const char *disabled;
	atomic_llong runs, fallbacks, fused, copies_saved, steps_ahead, periodic_tiles, nanoseconds;
	/* Of the first fallback; and why the region's device was first passed over. */
	_Atomic(char *) reason, passed_over;
	atomic_bool offloaded;
	atomic_llong kernel_nanoseconds, bytes_to_device, bytes_from_device;
	/* The most steps that one kernel on the device has run. */
	atomic_llong depth;
	enum stencil_target target;
	/* The most ranks that a stage has used, on this grid; and the most steps to an exchange. */
	int64_t ranks, grid[RANK], halo_steps;
	atomic_llong bytes_sent, overlaps, scatter_nanoseconds, gather_nanoseconds;
	/* A frame that no entry is using. */
	_Atomic(struct stencil_frame *) spare;
};

void count_fallback(struct stencil_record *record, const char *reason, const char *subject);
void note_passed_over(struct stencil_record *record, const char *reason);
bool has_region_for(enum stencil_target target);
int64_t now(void);

/* spans.c */
struct span {
	char *low, *high;
};

/* Sorted and disjoint, once sealed. */
struct spans {
	struct span *at;
	int64_t count, capacity;
};

bool add_span(struct spans *spans, struct span span);
/* Returns whether any overlapped. */
bool seal_spans(struct spans *spans);
/* The first span that shares a byte with SPAN, or null. */
const struct span *find_span(const struct spans *spans, struct span span);
bool spans_meet(const struct spans *a, const struct spans *b);

/* memory.c: the memory of a field, as far as the nests so far have used it. */
struct buffer {
	const char *name;
	int64_t rank, tables, element_bytes;
	bool speculative;
	struct stencil_view view;
	/* Its elements, and its row tables. */
	struct spans data, table_spans;
	/* Each table and row, in the order of their subscripts. */
	struct spans rows;
	/* Some distinct subscripts may share memory. */
	bool folds;

	bool written;
	/* It has changed since it was last found apart from the others. */
	bool unchecked;
	/* The frame's submissions so far, when it was last claimed. */
	int64_t claimed;
	bool written_by_claimant;
	/* The frame's era when it was last claimed. */
	int64_t era;

	/* Since the last flush. */
	struct {
		bool used, written, mixed, unstored;
		int64_t id, group, step;
	} queue;
	/* While the queue is fused, last stage first: whether something later may read it, the
	   fused stage that overwrites it before that, and the one that is known not to read it.  */
	bool wanted;
	const struct stage *rewriter, *unread_by;
	/* Under STENCIL_VERIFY: the copy that the kernels work on. */
	struct shadow *shadow;
};

/* An unmapped buffer for just this use. */
struct buffer buffer_for(const struct stencil_field *field, const struct stencil_view *view);
bool is_same_grid(const struct buffer *buffer, const struct stencil_field *field,
		  const struct stencil_view *view);
bool covers(const struct buffer *buffer, const struct stencil_field *field,
	    const struct stencil_view *view);
/* Makes BUFFER cover this use too, after which it must be mapped again. */
void grow_buffer(struct buffer *buffer, const struct stencil_field *field,
		 const struct stencil_view *view);
/* Whether distinct subscripts within each row, and the rows of flat arrays, are distinct memory. */
bool rows_fit(const struct buffer *buffer);
/* The last subscript that counts from the same pointer as D. */
int last_of_level(const struct buffer *buffer, int d);
/* The bytes that the subscripts from FIRST up to the next table, or the last, span from BASE. */
struct span level_span(const struct buffer *buffer, char *base, int first);
/* Finds the buffer's spans anew. False if a table cannot be read, or memory cannot be had. */
bool map_buffer(struct buffer *buffer);
/* Whether its row tables still hold what map_buffer found. */
bool tables_unchanged(const struct buffer *buffer);
char *element_at(const struct buffer *buffer, const int64_t *subscripts);
void free_buffer(struct buffer *buffer);

/* thrift.c */
struct thrift {
	bool resting;
	int64_t seen, skips;
	double surplus;
};

/* Whether to decline without even binding the nest. */
static inline bool skips_submission(struct thrift *thrift)
{
	return thrift->skips > 0 && thrift->skips--;
}

bool is_too_small(struct thrift *thrift, const struct stencil_nest *nest,
		  const struct stencil_box *box);

/* One run of a nest, waiting in the queue. */
struct stage {
	const struct stencil_nest *nest;
	stencil_kernel *kernel;
	stencil_word *args;
	struct stencil_box box;
	int64_t step;
};

/* Stages of one phase that run together. */
struct batch {
	const struct stage *first, *end;
};

/* A stage that copies one array to another. */
struct copy_back {
	struct buffer *from, *to;
	struct stage stage;
};

struct cell {
	struct span span;
	bool written;
};

/* The state of one entry into a region. It is kept for the next. */
struct stencil_frame {
	struct stencil_region *region;
	bool ran, fell_back, fused;
	/* The stages at hand are this rank's share of a distributed batch. */
	bool is_share;
	/* The region is ending, so its `temp` arrays are no longer wanted. */
	bool closing;
	/* Why this entry runs as written, or null. Only a `halo` region has a frame then. */
	const char *disabled;
	struct halo *halo;
	int64_t started, submissions;
	/* Counts the times when the program may have freed memory, or the buffers were forgotten.
	 */
	int64_t era;
	/* The seconds that the device would have saved since the fields were last needed here. */
	double forgone;
	/* Threads at most, and OpenMP's nesting level, on entry. */
	int threads, level;
	/* Held by a team's thread while it uses the frame. */
	omp_nest_lock_t lock;
	int64_t team_outcome;

	struct thrift thrift;
	struct stencil_binding *binding;
	struct cell *cells;
	int64_t cell_count;
	struct buffer *buffers;
	int64_t buffer_count, buffer_capacity;

	struct stage *stages;
	int64_t stage_count, stage_capacity, stage_words;
	stencil_word *words;
	/* If the region has fusions, stages of several phases wait together. For each stage: what
	   runs in its place, and its share of the fused nests' words.  */
	struct stage *fused_stages, *trials;
	stencil_word *fused_words;
	int64_t fused_share;
	struct stencil_binding *fused_binding;
	/* Of the latest submission. */
	const struct stencil_nest *latest;
	int64_t step;
	/* The one stage must not be cut. */
	bool whole;
	/* Unless its buffers are null, each holds the other's values within its box. */
	struct copy_back exchanged;
	bool keeps_copies;
	/* While it is ahead, two arrays hold other steps than the host has asked for. */
	struct ahead *ahead;
	bool is_ahead;
	/* The submission at which it became so. */
	int64_t ahead_since;
	/* What the queued stages' cores have in common, if any of them has seams; and the seam axes
	   along which the stages at hand stay inside it.  */
	bool has_core;
	struct stencil_box core;
	int64_t skirted;

	/* For each thread: scratch arrays, and then two states. */
	char *private_memory;
	int64_t private_bytes, scratch_bytes, private_capacity;
	/* Under STENCIL_VERIFY: the arguments of the nest that is now running as written. */
	stencil_word *awaited;
};

static inline bool has_work(const struct stencil_frame *frame)
{
	return frame->latest || frame->exchanged.to || frame->is_ahead;
}

static inline char *scratch_of(const struct stencil_frame *frame, int thread)
{
	return frame->private_memory + thread * frame->private_bytes;
}

/* frame.c */
/* The region's spare frame or a new one, or null; and back. */
struct stencil_frame *take_frame(struct stencil_region *region);
void keep_frame(struct stencil_frame *frame);
/* To this rank's share of its node. */
void limit_threads(struct stencil_frame *frame);
void free_frame(struct stencil_frame *frame);

/* queue.c */
void run_on_cpu(struct stencil_frame *frame, struct batch all);
bool share_tiles(const struct stage *a, const struct stage *b);
void flush_queue(struct stencil_frame *frame);
bool reserve_private_memory(struct stencil_frame *frame, int64_t scratch_bytes);
int64_t submit_nest(struct stencil_frame *frame, const struct stencil_nest *nest,
		    stencil_word *args);
void check_as_written(struct stencil_frame *frame, const struct stencil_nest *nest,
		      const stencil_word *args);

/* copy_back.c. False, with nothing done, unless BATCH is a copy and a sweep that allow it. */
bool run_without_copy(struct stencil_frame *frame, struct batch batch);
/* May run the first stage, and then takes it off BATCH. */
void undo_exchange(struct stencil_frame *frame, struct batch *batch);

/* ahead/guess.c. False, with the arrays right and BATCH still to run, unless it is a step of a
   relaxation that has been run with others.  */
bool run_ahead(struct stencil_frame *frame, struct batch batch);
/* Puts the arrays right if the frame is ahead. May run the first stage, and takes it off BATCH. */
void catch_up(struct stencil_frame *frame, struct batch *batch);

/* seams.c */
void narrow_core(struct stencil_frame *frame, const struct stencil_phase *phase,
		 const struct stencil_box *core);
void run_with_seams(struct stencil_frame *frame, struct batch batch);
/* Runs the points of STAGE that are not DONE. */
void run_outside(struct stencil_frame *frame, const struct stage *stage,
		 const struct stencil_box *done);

/* fusions.c: the queue, with fused nests in place of their members where they may be. */
struct batch fuse_queue(struct stencil_frame *frame, bool on_device);

/* claims.c */
struct problem {
	const char *reason, *subject;
};

/* Records the memory that the bound NEST uses. No reason means that the plan holds for it. */
struct problem claim_memory(struct stencil_frame *frame, const struct stencil_nest *nest);
void forget_buffers(struct stencil_frame *frame);
/* Whether touching SPAN must wait for the queue. */
bool awaits_queue(const struct stencil_frame *frame, struct span span, bool writes);
struct buffer *find_buffer(struct stencil_frame *frame, const struct stencil_field *field,
			   const struct stencil_view *view);

/* sizes.c */
struct tiling {
	int threads;
	/* The axis along which threads share the grid. */
	int split;
	/* The fields do not fit the threads' second-level caches. */
	bool spills;
	/* Nor does one stage's block, so that even later steps find it cold. */
	bool stays_cold;
	/* One stage runs alone, over fields that no cache holds. */
	bool streams;
	/* The stages just run in turn. */
	bool is_plain;
	/* The most stages in a time tile. */
	int64_t depth;
	int64_t size[RANK];
	struct stencil_box hull;
};

struct tiling choose_tiling(const struct stencil_frame *frame, struct batch batch, int threads);
stencil_kernel *kernel_of(const struct stencil_region *region, const struct stencil_nest *nest,
			  const struct stencil_box *box);

static inline int64_t lag_of(const struct stage *stage, int d)
{
	return stage->nest->shift.lag[d] + stage->step * stage->nest->phase->per_step.lag[d];
}

static inline int64_t lead_of(const struct stage *stage, int d)
{
	return stage->nest->shift.lead[d] + stage->step * stage->nest->phase->per_step.lead[d];
}

/* tiles.c */
void run_stages(struct stencil_frame *frame, struct batch batch);

/* verify.c */
/* Points ARGS at copies of the bound NEST's fields. */
void redirect_to_shadows(struct stencil_frame *frame, const struct stencil_nest *nest,
			 stencil_word *args);
/* The base that the stages' arguments have for BUFFER. */
char *queued_base(const struct buffer *buffer);
/* Ends the program at the first difference. Frees the shadows. */
void compare_shadows(struct stencil_frame *frame);
void compare_results(const struct stencil_frame *frame, const struct stencil_nest *nest,
		     const stencil_word *generated, const stencil_word *written);

#endif
