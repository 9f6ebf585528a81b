/* A running wafer. */
#pragma once

#include "../arithmetic.h"

/* The wavelets of one color that have left their senders, on their way to one PE. A route has one
   source at a time, so the routers and the input queue act as a single bounded queue. */
struct channel {
	uint32_t *ring;
	uint32_t mask, head, count, room;
	struct pe *sender, *receiver;
};

enum { DEEPEST_QUEUE = 8 };

/* Where one color leads from a PE's ramp, and what waits in the output queue to go there. */
struct outlet {
	LIST(struct channel *) channels;
	/* No switch on the way is turned to another source. */
	bool is_open;
	/* When the route was followed, in the machine's count of switch moves. */
	uint64_t moves;
	const struct where *where;
	struct wavelet {
		uint32_t word;
		bool is_control;
	} backlog[DEEPEST_QUEUE];
	uint32_t backlog_count;
};

/* What a PE has done. Moves between locals, and jumps that test nothing, are not operations. */
struct counts {
	uint64_t wavelets, tasks, scalar_operations, dsd_elements;
	/* Of those, arithmetic and comparisons on floats. A multiply-add counts twice. */
	uint64_t scalar_flops, dsd_flops;
};

/* COUNT cells of an object, STRIDE apart. */
struct span {
	uint32_t object;
	int32_t first, stride, count;
};

struct operand {
	enum { SCALAR, MEMORY, FROM_FABRIC, TO_FABRIC } kind;
	uint32_t scalar;
	/* That of a mem4d_dsd covers all its rows, the first of which is ROW. */
	struct span span, row;
	struct {
		int32_t count, stride;
	} outer[MOST_DIMENSIONS - 1];
	int queue, color;
	bool is_control;
};

/* A vector operation under way. */
struct transfer {
	const struct vector_operation *operation; /* Null if there is none. */
	struct operand operands[MOST_OPERANDS];
	uint32_t length, done;
	bool is_held; /* By the schedule. */
};

struct frame {
	const struct routine *routine;
	const struct instruction *next;
};

/* The slot of `transfers` for the operation that a task waits for. */
enum { SYNCHRONOUS = MICROTHREADS };

struct pe {
	struct machine *machine;
	const struct program *program;
	int x, y;
	uint32_t *cells;

	LIST(struct frame) stack;			  /* Empty between tasks. */
	uint32_t active_tasks, blocked_tasks, data_tasks; /* A bit for each id. */
	int last_task;
	const struct routine *launch; /* Asked for by the host, and not yet begun. */
	bool holds_commands;	      /* From a launch until unblock_cmd_stream. */
	bool is_runnable, is_parked, is_asleep;
	const char *unfinished_line; /* Of <simprint>. */

	uint32_t busy_transfers;   /* A bit for each slot. */
	uint16_t *transfers_using; /* For each object. */
	struct transfer transfers[MICROTHREADS + 1];

	int last_output_colors[QUEUES];
	struct channel channels[COLORS];
	struct outlet outlets[COLORS];
	uint32_t backlogs; /* A bit for each color. */
	struct router routers[COLORS];
	struct pe *kept_out[COLORS]; /* The sender that waits for the switch to turn. */

	struct counts counts;
};

struct machine {
	const struct layout *layout;
	struct pe *pes;
	size_t pe_count;
	bool fuses_multiply_add;

	uint64_t random_state; /* 0 under the even schedule. */
	struct pe **runnable;  /* A ring with a place for each PE. */
	size_t first_runnable, runnable_count;
	LIST(struct pe *) parked;

	uint64_t switch_moves[COLORS];
};

#define fail_on(pe, where, message, ...) \
	fail(where, "PE (%d,%d): " message, (pe)->x, (pe)->y, ##__VA_ARGS__)

/* execute.c */

/* Runs the current task until it ends, or waits for the fabric. */
void execute(struct pe *pe);

/* memory.c */

/* Fails if the access is out of bounds, writes a constant, or races with a transfer. */
void check_access(const struct pe *pe, const struct where *where, const char *accessor,
		  struct span span, bool writes);

/* transfers.c */

void start_transfer(struct pe *pe, const struct vector_operation *operation);
/* Returns whether any element moved. */
bool advance_transfer(struct pe *pe, int slot);

/* fabric.c */

void open_input(struct pe *pe, const struct where *where, struct operand *operand);
void open_output(struct pe *pe, const struct where *where, struct operand *operand);
uint32_t room_to_send(struct pe *pe, const struct operand *operand);
void send(struct pe *pe, const struct operand *operand, const uint32_t *wavelets, uint32_t count);
/* Returns whether any wavelet left an output queue. */
bool drain_output_queues(struct pe *pe);
void receive(struct channel *channel, uint32_t *wavelets, uint32_t count);

/* tasks.c */

void activate_task(struct pe *pe, const struct where *where, uint32_t id);
/* Returns whether a task was ready to begin. */
bool begin_task(struct pe *pe);

/* schedule.c */

void start_schedule(struct machine *machine, uint64_t seed);
/* Below LIMIT; 0 under the even schedule. */
uint32_t choose(struct machine *machine, uint32_t limit);
/* Never true under the even schedule. */
bool one_time_in(struct machine *machine, uint32_t times);
void wake(struct pe *pe);
/* Lets one PE work. Returns false once nothing can move. */
bool take_turn(struct machine *machine);

/* diagnose.c */

_Noreturn void report_deadlock(const struct machine *machine);
/* Fails if a wafer at rest has work or wavelets left. */
void check_nothing_left(const struct machine *machine);
