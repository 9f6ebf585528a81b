/* `distribute`. Rank 0 runs the program and plans each batch for all; the others only carry out
   commands. A *segment* is one exchange, and then stages that need no other.  */
#ifndef STENCIL_DISTRIBUTE_H
#define STENCIL_DISTRIBUTE_H

#include <fenv.h>

#include "exchange.h"

enum command_kind {
	/* The stages that follow are those of a region_command. */
	COMMAND_REGION,
	/* ARRAY has this buffer's shape from now on. The boxes after it keep their values. */
	COMMAND_DEFINE,
	COMMAND_RELEASE,
	/* Adds BOX of ARRAY to the exchange. A move_command follows. */
	COMMAND_MOVE,
	COMMAND_EXCHANGE,
	/* Gives each cell in BOX the word that follows. */
	COMMAND_FILL,
	/* Queues BOX of a stage_command, which its arguments, and its fields' arrays and uses,
	   follow. */
	COMMAND_STAGE,
	COMMAND_RUN,
	/* Rank 0 itself may change BOX of ARRAY, so its snapshot there is void. */
	COMMAND_DISOWN,
	/* Gives rank 0 the last stage's state, of as many words as the word that follows says. */
	COMMAND_COLLECT,
	COMMAND_STOP,
};

struct command {
	enum command_kind kind;
	/* On the other ranks, only a name. */
	struct replica *array;
	struct stencil_box box;
	int64_t word_count;
	stencil_word words[];
};

/* Addresses differ between ranks, so it is found by its place in an object file. */
struct region_command {
	const struct stencil_region *on_first_rank;
	int64_t offset, id, scratch_bytes, uses_device;
	/* The rounding and flushing modes of the thread that would have run the loops. */
	fenv_t environment;
	char object[];
};

struct move_command {
	int64_t way, peer, scalar;
};

struct stage_command {
	/* From its region. */
	int64_t nest_offset;
	int64_t step, whole;
	struct stencil_box unwrapped;
	stencil_word args[];
};

/* commands.c: on rank 0, what each rank is to do next. */
enum moment { BEFORE_SEGMENT, IN_EXCHANGE, AFTER_EXCHANGE, MOMENTS };
/* Returns the zeroed BYTES that follow it. BOX may be null. */
void *add_command(int rank, enum moment moment, enum command_kind kind, struct replica *array,
		  const struct stencil_box *box, size_t bytes);
void end_segment(void);
/* Has all ranks carry them out. CONTEXT is null if there are no stages. */
void issue_commands(struct context *context);

/* worker.c: false after COMMAND_STOP. */
bool run_commands(struct context *context, stencil_word *commands, int64_t word_count);
/* On rank 0: each rank's state from the last COMMAND_COLLECT; and how long its first exchange took.
 */
extern stencil_word *collected_states;
extern int64_t first_exchange_nanoseconds;

/* arrays.c: the other ranks' arrays. */
void define_array(const struct command *command);
void release_array(const struct replica *name);
struct buffer *buffer_named(const struct replica *name);

/* directory.c: on rank 0, who has the latest values of each array. */
extern const struct memory_space rank_space;
/* Before a batch is planned. Returns whether any array is new to the ranks. */
bool prepare_arrays(const struct offload *offload);
/* Says, in order and a rank at a time, what its stages read and what they overwrite. */
void need_box(int rank, struct replica *array, const struct stencil_box *box, bool overwrites);
/* Orders the moves, in this segment's exchange or else in that of a new one. */
void meet_needs(void);
/* Ends the segment, so that what it wrote may be sent. */
void close_segment(void);
/* No rank has BOX any more; RANK has it. */
void note_written(struct replica *array, const struct stencil_box *box);
void note_held(int rank, struct replica *array, const struct stencil_box *box);
void command_move(int from, int to, struct replica *array, const struct stencil_box *box,
		  const struct stencil_member *sum);

/* grids.c. Ranks count along the grid's first axis fastest. */
struct grid {
	int64_t ranks[RANK], size;
	/* For each axis of the phase: the grid's axis that cuts it, or -1. */
	int64_t follows[RANK];
	/* What the blocks divide. */
	struct stencil_box hull;
};

struct grid choose_grid(const struct stage *stage, struct batch batch);
struct grid lone_grid(const struct stage *stage);
int64_t coordinate_of(const struct grid *grid, int rank, int64_t axis);
/* RANK's block of the hull. */
struct stencil_box block_of(const struct grid *grid, int rank);
/* The rank with RANK's coordinates on the axes that cut one of the phase's AXES, and zero on the
 * rest. */
int projection_of(const struct grid *grid, int rank, int64_t axes);

#endif
