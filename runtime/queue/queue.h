/* The stages that one thread has put off. A region borrows its thread's queue while it runs, so
   what is known of the buffers, and the schedules, pass from one region to the next.  */
#ifndef STENCIL_QUEUE_H
#define STENCIL_QUEUE_H

#include "claims.h"
#include "fusions.h"
#include "futures.h"
#include "magnitudes.h"
#include "repeats.h"
#include "snapshots.h"
#include "verify.h"
#include "schedule/cone.h"

/* The next COUNT nests of at most this WORK are expected to gain nothing by waiting. */
struct light_nests {
	int64_t count, work;
};

struct queue {
	struct stage *stages;
	/* The stages' uses, extents and arguments. */
	stencil_word *words;
	int64_t stage_count, stage_capacity, word_count, word_capacity;
	/* The most submissions that may wait. */
	int64_t stage_limit;
	/* Since the queue last ran: submissions, empty ones too; and their operations. */
	int64_t submissions, work;
	/* The part of that in nests that have AVX2 for their widest kernels. */
	int64_t narrow_work;
	/* Of some stage. */
	bool has_fusions, keeps_exceptions;
	struct light_nests light;
	/* The most work of any nest that the region has run. */
	int64_t heaviest;

	/* The step that is being submitted, its first nest, and its submissions so far. */
	int64_t step, step_length;
	const struct stencil_nest *step_first;
	/* The latest that is the entered region's own. */
	const struct stencil_nest *latest;

	/* The one at hand, with room for these fields and cells. */
	struct submission submission;
	int64_t binding_capacity, cell_capacity;

	/* For a cone: by operand, and by stage. */
	struct demand *demands;
	struct stencil_box *needs;
	int64_t demand_capacity, need_capacity;

	struct context context;
	struct claims claims;
	struct regridder regridder;
	struct repeats repeats;
	struct snapshot *snapshots;
	struct fuser fuser;
	struct futures futures;
	struct magnitudes magnitudes;
	struct verifier verifier;
	struct cpu cpu;
	/* How many regions had been unloaded when the schedules were planned. */
	int64_t unloads;
};

/* Null if there is no memory. A region that is entered inside another gets a queue of its own. */
struct queue *borrow_queue(const struct stencil_region *region);
void return_queue(struct queue *queue);
/* Another region may now be loaded at the same address. */
void note_unload(void);

/* Makes room to bind NEST. */
bool prepare_submission(struct queue *queue, const struct stencil_nest *nest);
/* Lets the queue, which has no stage, hold STAGES like NEST. */
bool grow_queue(struct queue *queue, int64_t stages, const struct stencil_nest *nest);
bool has_room(const struct queue *queue, int64_t stages, const struct stencil_nest *nest);
/* Where the next stage's uses go. */
struct use *next_uses(const struct queue *queue);
/* Returns the stage, with its own copy of the arguments. One with no points does not join.
   REPEAT is the submission's, or null.  */
struct stage *enqueue(struct queue *queue, const struct repeat *repeat, int64_t work);
/* The later stages move down. Its arguments stay where they are. */
void drop_stage(struct queue *queue, struct stage *stage);
/* Whether a time tile could hold no more steps. An obstacle in the last OPEN_STEPS does not count.
 */
bool holds_tile(const struct queue *queue, int64_t open_steps);
/* The operands stay. */
void clear_stages(struct queue *queue);

static inline struct batch batch_of(const struct queue *queue)
{
	return (struct batch){ queue->stages, queue->stages + queue->stage_count };
}

#endif
