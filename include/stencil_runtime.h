/* The functions of libstencil that generated code calls. Programs need not include it.

   The program's own code runs the host skeleton of a region. In place of each nest it calls
   stencil_submit, which checks the nest's guards and then queues it, or declines, so that the loops
   as written run. Queued nests run together, in time tiles, when the host needs their effects.  */
#ifndef STENCIL_RUNTIME_H
#define STENCIL_RUNTIME_H

#include <stddef.h>

#include "stencil_descriptors.h"

#define STENCIL_API __attribute__((visibility("default")))

enum stencil_outcome { STENCIL_DECLINED, STENCIL_TAKEN, STENCIL_TAKEN_BY_OTHER };

STENCIL_API void stencil_register(struct stencil_region *region);
/* In libstencil_mpi: the same, for a region that uses ranks. */
STENCIL_API void stencil_mpi_register(struct stencil_region *region);
STENCIL_API void stencil_unregister(struct stencil_region *region);

/* Every function below accepts the null frame, under which all nests run as written. */
STENCIL_API struct stencil_frame *stencil_enter(struct stencil_region *region);
/* The same, just before the first nest that is not too small. */
STENCIL_API struct stencil_frame *stencil_enter_late(struct stencil_region *region);
/* Precedes a fence: what the report would call its statement. */
STENCIL_API void stencil_blame(struct stencil_frame *frame, const char *statement);
STENCIL_API void stencil_leave(struct stencil_frame *frame);
/* Returns a stencil_outcome. On STENCIL_TAKEN, ARGS holds the results. */
STENCIL_API int64_t stencil_submit(struct stencil_frame *frame, const struct stencil_region *region,
				   int64_t nest, stencil_word *args);
/* The same for a collective nest, which is declined unless all threads have the same BYTES at OWN.
 */
STENCIL_API int64_t stencil_submit_together(struct stencil_frame *frame,
					    const struct stencil_region *region, int64_t nest,
					    stencil_word *args, const void *own, int64_t bytes);
/* Follows a declined nest, with its results in ARGS. */
STENCIL_API void stencil_ran_as_written(struct stencil_frame *frame, int64_t is_collective,
					stencil_word *args);
/* Follows a collective nest that has results, once the thread that took it has stored them. */
STENCIL_API void stencil_rejoin(void);
/* Precedes a host statement that may touch anything. */
STENCIL_API void stencil_flush(struct stencil_frame *frame);
/* The queue runs, but fields stay where they are. */
STENCIL_API void stencil_wait(struct stencil_frame *frame);
/* Precedes output of scalars and literals. */
STENCIL_API void stencil_output(struct stencil_frame *frame);
/* The same as stencil_flush, called by every thread of a team, so that all of them work. */
STENCIL_API void stencil_flush_together(struct stencil_frame *frame);
/* A value of WRITES: they are sure to be stored, and are not read. */
enum { STENCIL_OVERWRITES = 2 };
/* Precedes a host statement that touches only these bytes. STATEMENT is as for stencil_blame, or
 * null.
 */
STENCIL_API void stencil_touch(struct stencil_frame *frame, const void *address, int64_t bytes,
			       int64_t writes, const char *statement);
/* The host is about to read the string at TEXT, up to LIMIT bytes as an unsigned number. Returns
   those that it has, with its end.  */
STENCIL_API int64_t stencil_touch_string(struct stencil_frame *frame, const char *text,
					 int64_t limit, const char *statement);
/* Begins each turn of a host loop whose accesses have fences. If that is no longer worth their
   cost, it flushes and returns zero, and the loop goes on in a copy that has none.  */
STENCIL_API int64_t stencil_keeps_fences(struct stencil_frame *frame);
/* The same for a loop with calls or short nests, which goes on in its copy once they have ceased to
 * join. */
STENCIL_API int64_t stencil_keeps_calls(struct stencil_frame *frame);
/* Precedes a call of MPI, for each of its buffers. PEER is the other rank, or zero if there are
 * several. REQUEST is null if the call blocks. */
STENCIL_API void stencil_message(struct stencil_frame *frame, const void *address, int64_t count,
				 intptr_t datatype, int64_t writes, int64_t peer,
				 const void *request);
/* Precedes one that may complete these requests. */
STENCIL_API void stencil_complete(struct stencil_frame *frame, const void *handles, int64_t count,
				  int64_t handle_bytes);
/* Follows either kind of call. */
STENCIL_API void stencil_passed(struct stencil_frame *frame);
/* Begins each step of a time loop that may pass messages. */
STENCIL_API void stencil_step(struct stencil_frame *frame);
/* For bind, which is about to read this part of a field. */
STENCIL_API void stencil_inspect(struct stencil_frame *frame, const struct stencil_view *view,
				 int64_t rank, int64_t tables);
/* For bind: the nest keeps these bytes in a register, so none of its fields may overlap them. */
STENCIL_API void stencil_use_cell(struct stencil_frame *frame, const void *address, int64_t bytes,
				  int64_t writes);

enum stencil_libm_function { STENCIL_EXP, STENCIL_LOG, STENCIL_POW, STENCIL_LIBM_FUNCTIONS };
enum { STENCIL_LIBM_LANES = 8 };

/* For x86's vector kernels: what LIBRARY, the program's FUNCTION, gives for COUNT doubles.
   That is a multiple of STENCIL_LIBM_LANES, up to 64. Only pow reads Y.  */
STENCIL_API void stencil_libm(double *results, const double *x, const double *y, int64_t count,
			      int64_t function, void *library);

/* With these, fma(a, high, a * low) is a / divisor for every A, unless it overflows or underflows.
   Both are zero for the few divisors that have no such terms.  */
struct stencil_reciprocal {
	double high, low;
};

/* For vector kernels, in reals of so many BYTES. DIVISOR is positive and far from the ends of their
   range, and rounding is to nearest.  */
STENCIL_API void stencil_split_reciprocal(struct stencil_reciprocal *result, double divisor,
					  int64_t bytes);

/* A variable of the skeleton may have a slot. While that holds a future, the variable's own value
   means nothing. A slot that is passed by address, and not called a target, holds one.  */
struct stencil_future;

enum stencil_operation {
	STENCIL_CONVERT,
	STENCIL_ADD,
	STENCIL_SUBTRACT,
	STENCIL_MULTIPLY,
	STENCIL_DIVIDE,
	STENCIL_SQRT,
	STENCIL_FABS,
	STENCIL_FMAX,
};

/* FUTURE may be null. */
STENCIL_API void stencil_copy_future(struct stencil_frame *frame, struct stencil_future **target,
				     struct stencil_future *future);
/* The outcome is a real of so many BYTES. An operand with no future has its value. */
STENCIL_API void stencil_derive(struct stencil_frame *frame, struct stencil_future **target,
				int64_t operation, int64_t bytes, struct stencil_future *a,
				double a_value, struct stencil_future *b, double b_value);
/* The next four return the variable's new value. This one empties the slot. */
STENCIL_API double stencil_resolve(struct stencil_frame *frame, struct stencil_future **slot);
/* Precedes a comparison with LIMIT, or with its future OTHER, which the value answers as the result
   would. Unless MINDS_NAN, that answer is the same for a NaN as for a value above LIMIT.  */
STENCIL_API double stencil_compare(struct stencil_frame *frame, struct stencil_future **slot,
				   struct stencil_future *other, double limit, int64_t minds_nan);
/* Precedes the variable's store to ADDRESS, after the fence. */
STENCIL_API double stencil_store_future(struct stencil_frame *frame, struct stencil_future **slot,
					void *address);
/* Precedes a routine's return of the variable. */
STENCIL_API double stencil_return_future(struct stencil_frame *frame, struct stencil_future **slot,
					 struct stencil_future **expected);

enum { STENCIL_PRINTED_WORDS = 6, STENCIL_PRINTED_REALS = 8 };

/* A call that only prints: its integers and pointers, its reals, and the futures of both. */
struct stencil_print {
	void *function;
	int64_t words[STENCIL_PRINTED_WORDS];
	double reals[STENCIL_PRINTED_REALS];
	struct stencil_future *futures[STENCIL_PRINTED_WORDS + STENCIL_PRINTED_REALS];
};

/* Precedes that call's fence. Returns whether the runtime will make the call instead. */
STENCIL_API int64_t stencil_print_later(struct stencil_frame *frame,
					const struct stencil_print *print);
/* The fence of a real's load. Returns the future that is to be stored there, if any. */
STENCIL_API struct stencil_future *stencil_load_future(struct stencil_frame *frame,
						       const void *address, int64_t bytes);
/* Follows stencil_call: the empty slot for the callee's result, or this mark. */
STENCIL_API void stencil_expect(struct stencil_future **target);
enum { STENCIL_UNREAD_RESULT = 1 };
/* Follows stencil_join: what stencil_expect was given, if FRAME is the caller's; or null. */
STENCIL_API struct stencil_future **stencil_expected(const struct stencil_frame *frame);

/* In the next four, NAMES has those by which `nowait` may know the call, with a space after each.
 */
/* Precedes a call of FUNCTION, which may be null. Returns the entry to call instead, if that is a
   routine; or else flushes, and returns null.  */
STENCIL_API void *stencil_call(struct stencil_frame *frame, const void *function,
			       const char *names);
/* The same, where every thread of a team makes the call. */
STENCIL_API void *stencil_call_together(struct stencil_frame *frame, const void *function,
					const char *names);
/* Precedes a clock read. */
STENCIL_API void stencil_clock(struct stencil_frame *frame, const char *names);
/* Precedes a call that touches no grid, by the user's word. */
STENCIL_API void stencil_nowait(struct stencil_frame *frame, const char *names);

/* These stand for calls of the program's FUNCTION anywhere in a file. They choose where blocks
   of at least this size begin.  */
enum { STENCIL_LARGE_BLOCK = 16 << 10 };
STENCIL_API void *stencil_stagger(void *(*function)(size_t), size_t bytes);
STENCIL_API void *stencil_stagger_zeros(void *(*function)(size_t, size_t), size_t count,
					size_t size);

/* These stand for calls of the program's FUNCTION, which they may leave out in pairs. */
STENCIL_API void *stencil_malloc(struct stencil_frame *frame, void *(*function)(size_t),
				 size_t bytes);
STENCIL_API void *stencil_new(struct stencil_frame *frame, void *(*function)(size_t), size_t bytes);
STENCIL_API void *stencil_calloc(struct stencil_frame *frame, void *(*function)(size_t, size_t),
				 size_t count, size_t size);
/* Follows a call of calloc: whether the caller has yet to fill the block with zeros. */
STENCIL_API int64_t stencil_must_clear(void);
/* Also for `delete`. BYTES is negative unless FUNCTION takes a size. */
STENCIL_API void stencil_free(struct stencil_frame *frame, void *function, void *at, int64_t bytes,
			      const char *names);

STENCIL_API void stencil_add_routines(const struct stencil_routines *routines);
STENCIL_API void stencil_remove_routines(const struct stencil_routines *routines);
/* Begins each second entry: the frame that stencil_call was given. */
STENCIL_API struct stencil_frame *stencil_caller(void);
/* In a routine, these stand for stencil_enter and stencil_leave. REGION shares its caller's frame
   if it can.  */
STENCIL_API struct stencil_frame *stencil_join(struct stencil_frame *caller,
					       struct stencil_region *region);
STENCIL_API void stencil_part(struct stencil_frame *caller, struct stencil_frame *frame,
			      const struct stencil_region *region);

/* These two precede and follow the entry into a `halo` region. */
STENCIL_API void stencil_use_communicator(intptr_t communicator);
STENCIL_API void stencil_own_block(struct stencil_frame *frame, const stencil_word *args);

/* On the stack of a `resident` scope, so that a longjmp past it is noticed. */
struct stencil_scope {
	int64_t words[8];
};

/* Until its release, only regions touch the array at ROOT. BYTES is its size, or zero. */
STENCIL_API void stencil_hold(const void *root, int64_t bytes, const char *name);
/* Follows the scope's COUNT holds. */
STENCIL_API void stencil_open_scope(struct stencil_scope *scope, int64_t count, const char *file,
				    int64_t line);
/* In a scope: precedes a call of the user's that is taken not to touch those arrays. */
STENCIL_API void stencil_trust(const char *names);
/* In a scope: precedes a call of a library that is given POINTER. */
STENCIL_API void stencil_expose(const void *pointer);
/* Ends this thread's last COUNT holds. */
STENCIL_API void stencil_release(int64_t count);

#endif
