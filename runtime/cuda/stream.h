/* Streams: several queued sweeps as one kernel. lower/cuda/stream.cu.in has the other half. */
#ifndef STENCIL_CUDA_STREAM_H
#define STENCIL_CUDA_STREAM_H

#include "cuda.h"

enum { AXES = STENCIL_AXES, MOST_STAGES = 48, MOST_WINDOWS = 24 };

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
	device_address in, out;
	int64_t layer_bytes, row_bytes;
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

struct stream {
	struct pipeline pipeline;
	struct shape shape;
	struct tiles tiles;
	/* How many times faster than a launch for each stage the model finds it. */
	double gain;
};

static inline bool is_void(const struct area *area)
{
	return area->low[0] >= area->high[0] || area->low[1] >= area->high[1] ||
	       area->low[2] >= area->high[2];
}

/* pipeline.c */
struct area area_of(const struct stencil_box *box, int64_t rank);
bool may_share_stream(const struct stage *a, const struct stage *b);
/* The stages from FIRST to before END, of a batch that ends at LAST. False if they are no stream.
 */
bool plan_pipeline(struct pipeline *pipeline, const struct task *first, const struct task *end,
		   const struct task *last);
/* Whether blocks would load cells that others store. */
bool needs_spare(const struct window *window);
int64_t shared_bytes_of(const struct pipeline *pipeline, struct shape shape);
/* The macros that stream.cu.in needs. The caller frees them. */
char *pipeline_text(const struct pipeline *pipeline, struct shape shape);

/* model.c: false if a launch of the first stage by itself is best. */
bool choose_stream(struct stream *best, const struct stencil_region *region,
		   const struct task *first, const struct task *last);

/* launch_stream.c: returns how many stages from FIRST it has launched, or -1 on failure. *OWES
   tells whether it has left out stores which later stages overwrite.  */
int64_t run_stream(const struct context *context, const struct task *first, const struct task *last,
		   bool *owes);

/* weigh.c */
const char *weigh_batch(struct context *context, struct batch batch);
/* Why STAGE cannot run on the device, or null. */
const char *obstacle_to(const struct stage *stage);

#endif
