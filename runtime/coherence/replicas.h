/* Fields whose latest values may lie elsewhere: on a device, or on other ranks. */
#ifndef STENCIL_REPLICAS_H
#define STENCIL_REPLICAS_H

#include "base/locate.h"
#include "context.h"
#include "resident.h"

struct replica;

/* One kind of place. Its functions run under the replicas' lock. */
struct memory_space {
	/* Of its own struct, which begins with a replica. */
	size_t bytes;
	/* Other ranks hold it. This process's share of it may be on a device in turn. */
	bool remote;
	/* Brings the host's copy of BOX up to date, or ends the program. */
	void (*fetch)(struct replica *replica, const struct stencil_box *box);
	/* From now on only the host's copy of BOX counts. */
	void (*forget)(struct replica *replica, const struct stencil_box *box);
	void (*release)(struct replica *replica);
	/* It takes from the host only the boxes that stages reach, and not whole grids. */
	bool holds_reaches;
};

struct replica {
	struct replica *next;
	const struct memory_space *space;
	/* The host's memory. Its box only grows. */
	struct buffer buffer;
	/* Of the region that used it last, which is charged with its traffic. */
	struct stencil_record *record;
	/* Of the region to which it is a `temp` array, or null. */
	const struct context *temporary_in;
	int64_t last_offload;
	bool was_written;
	/* Elements that some nest surely touches. The others may be unreadable, or not the array's.
	 */
	struct boxes known;
	struct snapshot *snapshots;
};

/* replicas.c. The lock may be taken again by its holder; the recalls take it themselves. */
extern struct replica *replicas;
void lock_replicas(void);
void unlock_replicas(void);
/* With no fetch. */
void drop_replica(struct replica *replica);
void evict_replica(struct replica *replica);
/* The replica of this grid, grown to cover VIEW. Null if its rows cannot be listed. */
struct replica *replica_for(const struct memory_space *space, const struct stencil_field *field,
			    const struct stencil_view *view);
/* The one that it would grow, or null. */
struct replica *find_replica(const struct memory_space *space, const struct stencil_field *field,
			     const struct stencil_view *view);
/* Whether OTHER, or any replica, holds some of its memory in another shape. */
bool is_alias_of(const struct replica *replica, const struct replica *other);
bool has_aliases(const struct replica *replica);
/* Brings home what those hold of its BOX; or all that they hold, if BOX is null. */
void recall_aliases(const struct replica *replica, const struct stencil_box *box, bool writes);
bool has_replicas(void);
int64_t bytes_on_devices(void);
void recall_all(void);
void recall_bytes(const struct strided *bytes, bool writes);
void recall_span(struct span span, bool writes);
/* Readies BOX of GRID, as far as this process's devices hold it, for the host to use. */
void recall_box(const struct buffer *grid, const struct stencil_box *box, bool overwrites);
/* MEMORY is about to be freed. */
void drop_replicas_in(const struct buffer *memory);
/* Readies the operands for SPACE, or for the CPU if that is null. */
void recall_operands(const struct context *context, const struct memory_space *space);
/* At the end of a region, or of a hold if CONTEXT is null. Returns whether any hold is left. */
bool recall_unless_resident(const struct context *context);

/* host_copy.c. Packed boxes hold each element's ELEMENT_BYTES, the last subscript fastest. */
/* These two need all of BOX to be the program's own memory. */
void pack_box(const struct buffer *buffer, const struct stencil_box *box, char *packed);
void unpack_box(const struct buffer *buffer, const struct stencil_box *box, const char *packed);
/* These two do not: what is not known is read with care, and written only where it has changed. */
void read_host(struct replica *replica, const struct stencil_box *box, char *packed);
void write_host(struct replica *replica, const struct stencil_box *box, const char *packed);
void vouch_for(struct replica *replica, const struct stencil_box *box);
/* The host itself may change BOX. */
void drop_snapshots(struct replica *replica, const struct stencil_box *box);

/* offload.c: what a batch touches, for a space that is about to run it. */
struct task {
	const struct stage *stage;
	struct stencil_view *views;
	struct stencil_reach *reaches;
	/* By field. Null for one that is private, or that the stage does not touch. */
	struct replica **replicas;
	/* By field, or null: a row's length, if its reaches were moved to the row before. */
	int64_t *carries;
};

struct offload {
	struct task *tasks, *end;
};

/* Surveys STAGE's points in TILE. It finds no replicas. */
struct task survey_stage(const struct stage *stage, const struct stencil_box *tile);
void free_task(struct task *task);
/* Under the lock. False if some field can have no replica. Close it either way. */
bool open_offload(struct offload *offload, struct context *context, struct batch batch,
		  const struct memory_space *space);
void close_offload(struct offload *offload);
/* Whether REACH leaves nothing of what its box held before. */
bool overwrites_box(const struct task *task, const struct stencil_reach *reach);

/* REACH points at each of TASK's in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): REACH is declared here. */
#define each_reach(reach, task)                                   \
	for (const struct stencil_reach *reach = (task)->reaches; \
	     reach < (task)->reaches + (task)->stage->nest->reach_count; reach++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
