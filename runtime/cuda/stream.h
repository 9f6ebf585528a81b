/* Streams: several queued sweeps as one kernel. lower/cuda/stream.cu.in has the other half. */
#ifndef STENCIL_CUDA_STREAM_H
#define STENCIL_CUDA_STREAM_H

#include "cuda.h"

enum { AXES = STENCIL_AXES, MOST_STAGES = 48, MOST_WINDOWS = 24 };
/* The stages beyond a stream that may show a buffer to be dead. */
enum { LOOK_AHEAD = 64 };
/* The layers that are on their way from memory. More gain nothing on an H100. */
enum { RING = 2 };

/* As in the CUDA text. A margin counts outwards on both sides. */
struct area {
	int low[AXES], high[AXES];
};

struct tiles {
	_Alignas(8) struct area all;
	struct area interior;
	int size[AXES], halo[AXES];
	int warm_up, cool_down;
};

struct stream_buffer {
	device_address in;
	int64_t shift, layer_bytes;
	uint32_t row_bytes;
	struct area held, skipped, stored, margin;
};

/* A buffer whose layers pass through registers. */
struct window {
	struct mirror *mirror;
	const char *type;
	int cell_bytes, back, front;
	/* Hulls of what the stages touch and write; and what one fills before any reads it. */
	struct area touched, written, skipped;
	struct area margin;
	/* Later launches or the host may read what the stream writes. */
	bool is_live;
};

/* What holds for a run of stages, whatever the shape of its blocks. */
struct pipeline {
	const struct task *first, *end;
	int lag[MOST_STAGES];
	struct window windows[MOST_WINDOWS];
	int window_count;
	/* But for the sizes and the halo. */
	struct tiles tiles;
	struct area halo;
};

struct shape {
	int cells_x, cells_y, warps;
};

/* A stream kernel. It also serves any first few of its stages, with the others left empty. */
struct variant {
	struct variant *next;
	const struct stencil_record *record;
	struct shape shape;
	/* As pipeline_text and stages_text give them. */
	char *macros, *stages;
	int stage_count, window_count, unrolling, back[MOST_WINDOWS], front[MOST_WINDOWS];
	int64_t shared_bytes, argument_bytes;
	struct module *module;
	/* Once the module is loaded. One that spills is not used. */
	void *kernel;
	int registers;
	bool spills;
};

struct stream {
	struct pipeline pipeline;
	struct shape shape;
	struct tiles tiles;
	/* By the model: its time, and that of a launch for each stage. */
	double seconds, separately;
	/* What it loses to a kernel that is not compiled. */
	double regret;
	struct variant *variant;
};

static inline bool is_void(const struct area *area)
{
	return area->low[0] >= area->high[0] || area->low[1] >= area->high[1] ||
	       area->low[2] >= area->high[2];
}

/* A stream takes each field of a stage for an array of its own, which a twin is not. */
static inline bool may_stream(const struct task *task)
{
	return cuda_nest_of(task)->windows && !task->stage->chart && !task->carries;
}

/* pipeline.c */
struct area area_of(const struct stencil_box *box, int64_t rank);
bool may_share_stream(const struct stage *a, const struct stage *b);
/* Whether it writes a field that has no window. Its points then run in one block each. */
bool writes_strips(const struct task *task);
/* The stages from FIRST to before END, of a batch that ends at LAST. False if they are no stream.
 */
bool plan_pipeline(struct pipeline *pipeline, const struct task *first, const struct task *end,
		   const struct task *last);
/* Whether blocks would load cells that others store. */
bool needs_spare(const struct window *window);
int64_t shared_bytes_of(const struct pipeline *pipeline, struct shape shape);
int64_t argument_bytes_of(const struct pipeline *pipeline);
/* The macros that stream.cu.in needs, and the list of stages among them. The caller frees them. */
char *pipeline_text(const struct pipeline *pipeline, struct shape shape);
char *stages_text(const struct pipeline *pipeline);
/* Gives PIPELINE the windows of a VARIANT that begins with its stages. */
void adopt_variant(struct pipeline *pipeline, const struct variant *variant);

/* variants.c */
extern struct variant *variants;
/* False if it is known to spill, or would be one too many for the region. */
bool may_have_variant(const struct pipeline *pipeline, struct shape shape);
/* It starts the compilation of a new one. */
struct variant *variant_for(const struct pipeline *pipeline, struct shape shape);
/* Waits for it. False on failure, but not if it only spills. */
bool load_variant(struct variant *variant);
void forget_variants(void);

/* model.c */
/* The layers that the kernel's loop takes at a time. */
int unrolling_of(const struct pipeline *pipeline, struct shape shape);
/* False if a launch of the first stage by itself is best. With REUSES, a variant that is there
   beats any other.  */
bool choose_stream(struct stream *best, const struct task *first, const struct task *last,
		   bool reuses);

/* plans.c: remembers what the model chose for each pattern of stages. */
/* Once its mirrors have room, and before any of its launches is planned. */
void sign_offload(const struct offload *offload);
/* Or null for a sweep. It lasts until the next call. */
struct stream *plan_launch(const struct task *first, const struct task *last);
/* The latest plan has been launched, so many times now; or it cannot be. */
int64_t count_launch(void);
void discard_plan(void);
void forget_plans(void);

/* How far an offload has been launched. */
struct progress {
	const struct task *next;
	/* The tasks before this one run as sweeps, since their stream is still being compiled. */
	const struct task *unstreamed_end;
	/* Some cells are stale until further stages overwrite them. */
	bool owes;
};

/* launch_stream.c: returns how many stages from the next it has launched, or -1 on failure. */
int64_t run_stream(const struct context *context, struct progress *progress,
		   const struct task *last);

/* weigh.c */
const char *weigh_batch(struct context *context, struct batch batch);
/* The kernels of BATCH took that long. */
void note_gpu_time(struct batch batch, double seconds);
/* Why STAGE cannot run on the device, or null. */
const char *obstacle_to(const struct stage *stage);

#endif
