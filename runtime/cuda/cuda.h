/* What the parts of the CUDA target share. Functions that fail leave the cause in the card. */
#ifndef STENCIL_RUNTIME_CUDA_H
#define STENCIL_RUNTIME_CUDA_H

#include "coherence/device.h"
#include "driver.h"
#include "stencil_cuda.h"

/* texts.c */
extern const char copy_kernel_text[];

/* modules.c. A module's text is its region's nests, some macros, and their kernels. A request
   starts its compilation, if it is new, and does not wait.  */
struct module *request_copies(void);
struct module *request_sweeps(const struct stencil_region *region, bool uses_scratch);
struct module *request_stream(const struct stencil_region *region, const char *pipeline);
bool is_compiled(const struct module *module);
/* Whether any module of sweeps, or that of the copies, is still being compiled. */
bool awaits_sweeps(void);
/* It waits for the module. */
void *kernel_in(struct module *module, const char *prefix, const char *name);
/* These and their like forget what lay on a card that the program has reset. */
void forget_modules(void);

/* A track on the device has a multiple of so many places. */
enum { TRACK_UNIT = 64 };

/* A dense copy of a box, with the host's spacing of elements. */
struct array {
	device_address memory;
	int64_t bytes, rank, stride[RANK];
	/* From MEMORY to the element at subscripts 0. */
	int64_t origin;
};

struct mirror {
	struct replica replica;
	struct stencil_box box;
	struct array array;
	/* A second allocation of the same size, for streams that cannot work in place; or zero. */
	device_address spare;
	/* Where the array has the latest values, and where only it has them. */
	struct boxes valid, dirty;
	/* While a batch is prepared: what is valid by the time of the stage at hand. */
	struct boxes supplied;
	/* Since a stage last stored to it: the fetches that had to copy, and their hull. */
	int64_t fetches;
	struct stencil_box fetched;
};

static inline struct mirror *mirror_of(const struct task *task, int64_t field)
{
	return (struct mirror *)task->replicas[field];
}

static inline const struct stencil_cuda_nest *cuda_nest_of(const struct task *task)
{
	return task->stage->nest->on_device;
}

/* mirrors.c */
extern const struct memory_space mirror_space;
/* With no memory. PITCH is the last stride. */
struct array array_for(const struct stencil_box *box, int64_t rank, int64_t pitch);
/* Allocates what the offload needs; and then uploads it. */
bool make_room(const struct offload *offload);
bool supply_offload(const struct offload *offload);
bool reserve_spare(struct mirror *mirror);
void note_stores(const struct task *task);
/* Fetches and forgets all of each mirror whose sets have become intricate. */
void simplify_mirrors(void);
bool has_dirty_mirror(void);
/* With no fetch, and with one. */
void drop_mirrors(void);
void evict_mirrors(void);
bool is_mirrored(const struct buffer *buffer);

/* transfers.c */
bool open_transfers(void);
bool copy_box(const struct array *to, const struct array *from, const struct stencil_box *box,
	      int64_t element_bytes);
bool upload(struct mirror *mirror, const struct stencil_box *box);
bool download(struct mirror *mirror, const struct stencil_box *box);
/* Adds COUNT states at RESULTS, in order, and leaves the total in STAGE's arguments. */
bool merge_results(const struct stage *stage, device_address results, int64_t count);
/* The same for the tape that STAGE has written at TAPE. */
bool play_from_device(const struct stage *stage, device_address tape);

/* weigh.c. The link moves so many bytes in the time that any copy takes to start and end. */
enum { BYTES_IN_WAIT = 300000 };
void note_copy(int64_t bytes);

/* arguments.c: what the struct of a nest holds besides its task. */
struct workspace {
	/* How many threads' private arrays are interleaved. */
	int64_t threads;
	device_address scratch, results;
};

int64_t argument_words(const struct stencil_nest *nest);
int64_t private_bytes(const struct task *task);
/* The iterations of STAGE's loops along x, y and z. */
void count_trips(const struct stage *stage, int64_t *trips);
/* On its tape, or zero. */
int64_t count_places(const struct stage *stage);
/* Returns the end of the struct. */
stencil_word *write_arguments(stencil_word *at, const struct task *task,
			      const struct workspace *workspace);

/* sweeps.c */
struct module *module_of_sweep(const struct task *task);
bool run_sweep(const struct task *task);
void forget_pools(void);
/* Once the card has finished a batch whose last sweep was STAGE. */
bool finish_sweep(const struct stage *stage);

#endif
