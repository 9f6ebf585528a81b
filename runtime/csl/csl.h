/* What the parts of the Cerebras target share. Functions that fail leave the cause in the wafer. */
#ifndef STENCIL_RUNTIME_CSL_H
#define STENCIL_RUNTIME_CSL_H

#include <stdio.h>

#include "coherence/device.h"
#include "stencil_csl.h"

enum { AXIS_X = STENCIL_CSL_X, AXIS_Y = STENCIL_CSL_Y, AXIS_Z = STENCIL_CSL_Z };

/* The parameters of layout.csl. Sizes in memory are in words, for each PE. */
struct shape {
	int64_t pes[2], block[2];
	int64_t work_words, grid_words, script_words;
	int64_t index_bits, hops[STENCIL_CSL_SIDES];
};

/* A wafer holds one program at a time. */
struct wafer {
	/* Of the region whose program is loaded, or null. */
	struct stencil_record *record;
	struct shape shape;
	/* The coordinates that the program was sized for. The first PE's block begins at LOW. */
	struct stencil_box hull;
	/* Why the latest operation failed; and whether the SDK has, so that it is used no more. */
	char *error;
	bool is_broken;
};

extern struct wafer wafer;

/* sdk.c */
struct sdk {
	/* A cluster's client compiles and runs from afar, under the user's own Python. */
	enum { NO_CLUSTER, CLUSTER_WAFER, CLUSTER_SIMULATOR } cluster;
	/* Absolute paths; and what is wrong if one that is needed is null. */
	char *compiler, *python;
	const char *missing;
	const char *architecture, *address, *dump_folder;
	/* In PEs: the whole fabric, what memcpy takes of it, and what a program may and should use.
	 */
	int64_t fabric[2], border[2], most[2], preferred[2];
};

extern struct sdk sdk;

static inline bool has_real_wafer(void)
{
	return sdk.cluster ? sdk.cluster == CLUSTER_WAFER : sdk.address != NULL;
}

void find_sdk(void);
/* Returns false. */
bool fail_wafer(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool run_tool(char *const *arguments, const char *folder, const char *name);
/* CHANNEL becomes its standard output, and closes when it ends. It is no child of the
   program, which may wait for all of those.  */
bool start_tool(char *const *arguments, const char *folder, int channel);

/* folders.c */
bool write_file(const char *folder, const char *name, const void *bytes, size_t count);
/* False unless the file has just COUNT bytes. */
bool read_file(const char *folder, const char *name, void *bytes, size_t count);
bool write_sources(const char *folder, const struct stencil_csl_region *program);
/* FOLDER/NAME and all below it as one block, which the caller frees; or null. */
char *archive_folder(const char *folder, const char *name, size_t *bytes);
bool extract_archive(const char *folder, const char *archive);
void remove_folder(const char *folder);

/* compile.c. The options, which leave out the layout file, are separated by spaces, and the caller
 * frees them. */
char *compiler_options(const struct shape *shape);
/* Leaves the sources in FOLDER, and what cslc makes of them in FOLDER/out. */
bool compile_program(const char *folder, const struct stencil_csl_region *program,
		     const struct shape *shape);

/* session.c. With no SDK these only add to the dump. An image holds each PE's words in turn. */
bool load_program(const struct stencil_region *region, const struct shape *shape);
void unload_program(void);
bool put_cells(int64_t start, int64_t words, const uint32_t *image);
/* From the first WIDTH by HEIGHT PEs. */
bool get_cells(int64_t width, int64_t height, int64_t start, int64_t words, uint32_t *image);
bool run_script(const int32_t *script, int64_t words);

/* dump.c. These do nothing unless STENCIL_DUMP is set, and end the program if they cannot write. */
void open_job(const struct stencil_region *region, const struct shape *shape);
void close_job(void);
void add_to_job(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* COMMAND, and the name of a new file that holds IMAGE. */
void add_image_to_job(const char *command, const char *stem, const uint32_t *image, int64_t words);
void expect_cells(int64_t width, int64_t height, int64_t start, int64_t words,
		  const uint32_t *image);

/* blocks.c: a field on the wafer. */
struct block {
	struct replica replica;
	struct stencil_csl_seat seat;
	/* What it holds, once it is valid; and where the wafer has stored since the host's copy. */
	struct stencil_box box;
	struct boxes dirty;
	bool is_valid;
	/* On its way home. */
	uint32_t *image;
	/* Its first cell, or zero if it has none; and the depth that it has room for. */
	int64_t start, room;
	/* The latest offload to use it: its seat there, and what it touches. */
	int64_t offload;
	const struct stencil_csl_seat *wanted_seat;
	struct stencil_box wanted;
};

/* ITEM points at each block in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): ITEM is declared here. */
#define each_block(item) for (struct block *item = NULL; (item = next_block(item));)
/* NOLINTEND(bugprone-macro-parentheses) */

extern const struct memory_space block_space;
struct block *next_block(const struct block *block);
int64_t depth_of(const struct stencil_csl_seat *seat, const struct stencil_box *box);
bool upload_block(struct block *block);
/* Brings home all that the wafer has stored. On false the CPU has computed it instead. */
bool bring_home(void);
/* After the SDK has failed: makes the host's arrays whole, and uses the wafer no more. */
void abandon_wafer(void);

/* journal.c: the stages whose stores only the wafer has, so that the CPU can make up for a loss. */
void add_to_journal(const struct context *context, const struct stage *stage);
int64_t journal_length(void);
/* STATE, if not null, gets what the points of the last stage add to the neutral state. */
void replay_journal(stencil_word *state);
void clear_journal(void);

/* An offload's tasks that go to the wafer, with what PACK gave for each. */
struct job {
	const struct stencil_region *region;
	const struct task *tasks;
	int32_t **values;
	int64_t count;
};

static inline const struct stencil_csl_nest *csl_nest_of(const struct task *task)
{
	return task->stage->nest->on_device;
}

static inline struct block *block_of(const struct task *task, int64_t field)
{
	return (struct block *)task->replicas[field];
}

/* budget.c: how one pass divides the work area. Totals come first, then private columns. */
struct budget {
	int64_t first_z, end_z, lines;
	int64_t total_words, accumulator_start, buffer_start, halo_start, end;
	int64_t strip, chunk, chunks, halo_columns;
};

/* The deepest chunks for which END is at most ROOM; or the least END, if there are none. */
struct budget budget_pass(const struct job *job, int64_t task, int64_t pass,
			  const struct shape *shape, int64_t room);
/* Of a field's block, or its private column; zero if the task does not touch it. */
int64_t field_depth(const struct task *task, int64_t field);
/* What a PE has left for the work area. */
int64_t room_in(const struct stencil_region *region, const struct shape *shape);
/* The work area that JOB would like, which exceeds the room if it does not fit. */
int64_t work_for(const struct job *job, const struct shape *shape);
/* Whether indices of 16 bits serve JOB, on a grid of that SHAPE which begins at HULL. */
bool allows_narrow(const struct job *job, const struct stencil_box *hull,
		   const struct shape *shape);
/* For the coordinates of HULL, with COLUMN_WORDS of fields at each. */
bool choose_shape(const struct job *job, const struct stencil_box *hull, int64_t column_words,
		  struct shape *shape);

/* place.c */
/* How many of JOB's tasks agree on the seats of their fields. */
int64_t agreeing_tasks(const struct job *job);
/* Loads a program that holds JOB, unless the present one does, and uploads what it lacks. */
bool place_job(const struct job *job);

/* run.c: tells the user the wafer's error, and ends the program if the wafer was demanded. */
void report_failure(struct stencil_record *record);

/* script.c */
int64_t script_words_for(const struct job *job);
bool run_job(const struct job *job);

#endif
