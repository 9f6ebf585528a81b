/* The cost model: threads, the depth of a time tile, and tile sizes, from the queued stages' real
   extents and this processor's caches.

   Tiles stream along the outermost axis. On a plane, the rows that a time tile keeps alive fit the
   second-level cache, and one stage's block fits the first. In space, rows stay whole, since short
   ones defeat the prefetchers; one stage's block then fits the second level, and the layers that
   the skew keeps alive are left to the last.  */
#include "internal.h"

#include <stdlib.h>

enum {
	/* How far a time tile may skew, in cells. */
	LINE_SKEW = 256,
	PLANE_SKEW = 50,
	SPACE_SKEW = 30,
	/* On a plane, half of that skew is given up if it keeps rows of this many cells. */
	PLANE_ROW = 512,
	/* Layers in a block along the streamed axis. */
	BLOCK_LAYERS = 4,
	/* The least height of a block, in skews of a step. */
	RIMS = 6,
	/* No thread's share of the last level is this many times its second. */
	BEYOND_CACHES = 32,
	LONGEST_ROW_BYTES = 32 << 10,
	SHORT_ROW_BYTES = 512,
	/* The least work that repays waking a thread and meeting it at barriers, in operations. */
	THREAD_WORK = 12000,
	/* The same for a time tile of light stages, whose wedges move from core to core. */
	TILE_WORK = 100000,
	/* What it costs to begin a row. */
	ROW_WORK = 10,
	/* Operations that vector code does in the time of one. */
	VECTOR_GAIN = 6,
};

#define UNCUT (INT64_C(1) << 60)

struct problem_size {
	const struct stencil_phase *phase;
	int rank;
	int64_t free_axes;
	int64_t extent[RANK];
	/* How far the stages' shifts spread. */
	int64_t lag[RANK], lead[RANK];
	int64_t stages, steps, cell_bytes;
	double work;
};

static bool is_free(const struct problem_size *size, int d)
{
	return size->free_axes >> d & 1;
}

static struct problem_size measure(const struct stencil_frame *frame, struct batch batch,
				   struct stencil_box *hull)
{
	const struct stage *first = batch.first, *last = batch.end - 1;
	struct problem_size size = { .phase = first->nest->phase,
				     .rank = (int)first->nest->phase->rank,
				     .stages = batch.end - first,
				     .steps = last->step - first->step + 1 };

	size.free_axes = size.phase->free_axes &
			 ~(size.stages > 1 ? size.phase->seam_axes & ~frame->skirted : 0);
	*hull = first->box;
	for (const struct stage *stage = first; stage <= last; stage++) {
		double work =
			(double)stage->nest->cost / (stage->nest->lane_bytes ? VECTOR_GAIN : 1) +
			ROW_WORK / (double)larger(stage->box.high[size.rank - 1] -
							  stage->box.low[size.rank - 1],
						  1);

		for (int d = 0; d < size.rank; d++) {
			hull->low[d] = smaller(hull->low[d], stage->box.low[d]);
			hull->high[d] = larger(hull->high[d], stage->box.high[d]);
			size.extent[d] = hull->high[d] - hull->low[d];
			size.lag[d] = larger(size.lag[d], lag_of(stage, d) - lag_of(first, d));
			size.lead[d] = larger(size.lead[d], lead_of(stage, d) - lead_of(first, d));
			work *= (double)(stage->box.high[d] - stage->box.low[d]);
		}
		size.work += work;
	}
	for (const struct buffer *buffer = frame->buffers;
	     buffer < frame->buffers + frame->buffer_count; buffer++)
		if (buffer->queue.used && !buffer->queue.unstored && buffer->rank >= size.rank)
			size.cell_bytes += buffer->view.stride[buffer->rank - 1];
	/* Nests that share nothing need not have their fields in the cache together. */
	size.cell_bytes = smaller(larger(size.cell_bytes, 1), 512);
	return size;
}

/* The stages in a time tile whose shifts, which spread by SPREAD in all, may spread by LIMIT. */
static int64_t depth_within(const struct problem_size *size, int64_t spread, int64_t limit)
{
	return divide_up(size->stages, larger(divide_up(spread, larger(limit, 1)), 1));
}

static int64_t plane_skew(const struct problem_size *size)
{
	int64_t rows = settings.l2_bytes / 2 / (PLANE_ROW * size->cell_bytes);

	return smaller(larger(rows - size->phase->window[0] - BLOCK_LAYERS, PLANE_SKEW / 2),
		       PLANE_SKEW);
}

static int64_t cache_depth(const struct problem_size *size)
{
	int64_t limit = size->rank == 1	  ? LINE_SKEW
			: size->rank == 2 ? plane_skew(size)
					  : SPACE_SKEW,
		spread = 0;

	if (size->phase->tile_steps)
		return smaller(size->stages,
			       size->phase->tile_steps * divide_up(size->stages, size->steps));
	for (int d = 0; d < size->rank; d++)
		spread = larger(spread, size->lag[d]);
	return depth_within(size, spread, limit);
}

/* The outermost free axis that is long enough to share evenly; or else the longest. */
static int split_axis(const struct problem_size *size, int threads)
{
	int best = -1;

	for (int d = 0; d < size->rank; d++) {
		if (!is_free(size, d))
			continue;
		if (size->extent[d] >= 8 * (int64_t)threads ||
		    (size->extent[d] % threads == 0 && !size->lag[d] && !size->lead[d]))
			return d;
		if (best < 0 || size->extent[d] > size->extent[best])
			best = d;
	}
	return best;
}

/* Each thread's share must be as wide as the shifts of a time tile, and worth its barriers. */
static void choose_threads(const struct problem_size *size, struct tiling *tiling, int threads)
{
	int64_t depth = cache_depth(size);

	*tiling = (struct tiling){ .threads = 1, .depth = depth, .hull = tiling->hull };
	if (!settings.forced && size->work < (double)threads * THREAD_WORK)
		threads = (int)(size->work / THREAD_WORK);
	for (; threads > 1 && size->free_axes;
	     threads = settings.forced ? threads - 1 : threads / 2) {
		int d = split_axis(size, threads);
		int64_t share = size->extent[d] / threads;
		int64_t shared_depth =
			smaller(depth, depth_within(size, size->lag[d] + size->lead[d], share));

		double each = size->work / (double)size->stages / threads;

		if (share &&
		    (settings.forced || each >= THREAD_WORK ||
		     each * (double)shared_depth >= (size->lag[d] ? TILE_WORK : THREAD_WORK))) {
			*tiling = (struct tiling){ .threads = threads,
						   .split = d,
						   .depth = shared_depth,
						   .hull = tiling->hull };
			return;
		}
	}
}

/* Sets the size along axis D to about WANTED, such that the tiles come out even. */
static int64_t cut(const struct problem_size *size, struct tiling *tiling, int d, int64_t wanted)
{
	int64_t reach = size->extent[d] + size->lag[d] * tiling->depth / size->stages;

	wanted = larger(wanted, 1);
	if (is_free(size, d) && size->phase->tile[d])
		tiling->size[d] = size->phase->tile[d];
	else if (!is_free(size, d) || wanted >= size->extent[d])
		tiling->size[d] = UNCUT;
	else
		tiling->size[d] =
			d ? divide_up(reach, larger(divide_up(reach, wanted), 1)) : wanted;
	return larger(smaller(tiling->size[d], size->extent[d]), 1);
}

/* A lone sweep needs only the rows of its window in the cache. */
static void cut_sweep(const struct problem_size *size, struct tiling *tiling)
{
	int64_t rows = larger(size->phase->window[0], BLOCK_LAYERS - 1);

	cut(size, tiling, 1, larger(settings.l2_bytes * 3 / 4 / (rows * size->cell_bytes), 128));
	cut(size, tiling, 0, UNCUT);
}

static void cut_plane(const struct problem_size *size, struct tiling *tiling)
{
	int64_t rows =
		size->lag[0] * tiling->depth / size->stages + size->phase->window[0] + BLOCK_LAYERS;
	int64_t width = cut(size, tiling, 1,
			    larger(settings.l2_bytes / 2 / (rows * size->cell_bytes), 128));

	cut(size, tiling, 0,
	    larger(settings.l1_bytes * 2 / 3 / (width * size->cell_bytes), BLOCK_LAYERS));
}

static void cut_space(const struct problem_size *size, struct tiling *tiling)
{
	int last = size->rank - 1;
	int64_t bytes =
		size->cell_bytes * cut(size, tiling, last, LONGEST_ROW_BYTES / size->cell_bytes);
	int64_t rows = settings.l2_bytes * 3 / 4 / bytes,
		layers = size->stages > 1 ? BLOCK_LAYERS + size->phase->window[0] : 2;

	int64_t skew = divide_up(size->lag[0], size->steps);

	/* Under a wide stencil such a block would be mostly rim, and the next step would find none
	   of it. Then only the window of layers is kept in the second level.  */
	if (size->rank == 3 && size->steps > 1 && skew > 1 && rows / layers < RIMS * skew) {
		cut(size, tiling, 1, RIMS * skew);
		cut(size, tiling, 0, 2 * skew);
		tiling->stays_cold = true;
		return;
	}
	for (int d = last - 1; d > 0; d--) {
		int64_t taken = cut(
			size, tiling, d,
			larger(rows / layers / (d > 1 ? layers : 1), 2 * (int64_t)BLOCK_LAYERS));

		rows /= taken;
	}
	cut(size, tiling, 0, larger(rows - size->phase->window[0], BLOCK_LAYERS));
}

static bool has_own_sizes(const struct stencil_phase *phase)
{
	for (int d = 0; d < phase->rank; d++)
		if (phase->tile[d])
			return true;
	return false;
}

struct tiling choose_tiling(const struct stencil_frame *frame, struct batch batch, int threads)
{
	struct tiling tiling = { 0 };
	struct problem_size size = measure(frame, batch, &tiling.hull);
	double bytes = (double)size.cell_bytes;

	choose_threads(&size, &tiling, threads);
	for (int d = 0; d < size.rank; d++)
		bytes *= (double)size.extent[d];
	tiling.streams = size.stages == 1 &&
			 bytes > (double)(tiling.threads * settings.l2_bytes * BEYOND_CACHES);
	tiling.spills = bytes > (double)(tiling.threads * settings.l2_bytes);
	if (!tiling.spills && !settings.forced && !has_own_sizes(size.phase)) {
		tiling.is_plain = tiling.threads == 1;
		for (int d = 0; d < size.rank; d++)
			tiling.size[d] = UNCUT;
	} else if (size.rank == 1)
		cut(&size, &tiling, 0,
		    size.stages > 1 ? settings.l1_bytes / 2 / size.cell_bytes : UNCUT);
	else if (size.rank == 2)
		(size.stages > 1 ? cut_plane : cut_sweep)(&size, &tiling);
	else
		cut_space(&size, &tiling);
	return tiling;
}

stencil_kernel *kernel_of(const struct stencil_region *region, const struct stencil_nest *nest,
			  const struct stencil_box *box)
{
	enum stencil_isa isa = settings.isa;
	int64_t last = nest->phase->rank - 1, cells = box->high[last] - box->low[last];
	int64_t row = cells * nest->lane_bytes, narrow = stencil_vector_bytes(STENCIL_AVX2);

	/* On short rows the portable kernel, which is GCC's own plain loop, has the least overhead.
	   Failing that, rows that fill only a narrower vector need no masks there.  */
	if (!settings.isa_is_fixed && region->wide_baseline && nest->lane_bytes >= 4 &&
	    !nest->state_words && row <= SHORT_ROW_BYTES)
		isa = STENCIL_PORTABLE;
	else if (!settings.isa_is_fixed && isa == STENCIL_AVX512 && row >= narrow &&
		 row < 2 * narrow)
		isa = STENCIL_AVX2;
	while (!nest->kernel[isa])
		isa--;
	return nest->kernel[isa];
}
