/* A stage whose sum keeps its order runs in slabs, on any threads. Each slab writes its terms to
   its owner's tape, and a second tile plays that once the slab before has been played:

       thread 0     write 0   play 0  write 2           play 2
       thread 1     write 1           play 1  write 3           play 3  */
#include "tiling.h"

/* In shares of the second-level cache: a tape's usual size, and the most that one layer may take.
 */
enum { TAPES_IN_CACHE = 4, CACHES_IN_LAYER = 16 };
/* Fewer may share a path to memory that one of them nearly fills. */
enum { THREADS_FOR_BANDWIDTH = 4 };

static bool may_use_tape(const struct stage *stage)
{
	return stage->nest->tape_bytes && !stage->whole && !stage->chart;
}

int64_t points_in_layers(const struct stage *stage, int64_t layers)
{
	for (int d = 1; d < rank_of(stage); d++)
		layers = capped_product(layers, stage->box.high[d] - stage->box.low[d]);
	return layers;
}

struct tiling choose_tapes(const struct stage *stage, const struct planner *planner)
{
	const struct tuning *tuning = planner->tuning;
	struct tiling tiling = { .threads = 1, .depth = 1 };

	if (!may_use_tape(stage) || is_empty(&stage->box, rank_of(stage)))
		return tiling;

	int64_t layers = stage->box.high[0] - stage->box.low[0], work = work_of(stage),
		layer_bytes = capped_product(points_in_layers(stage, 1), stage->nest->tape_bytes),
		cache = planner->machine->l2.bytes;
	int64_t threads = min(min(planner->threads, layers),
			      tuning->thread_work ? work / tuning->thread_work : layers);
	bool spills = outgrows_caches((struct batch){ stage, stage + 1 }, planner);

	/* The threads must save more than the playing costs, or draw more from memory. */
	if (threads < 2 || layer_bytes > CACHES_IN_LAYER * cache ||
	    (work - work / threads < points_in_layers(stage, layers) * tuning->play_work &&
	     !(spills && threads >= THREADS_FOR_BANDWIDTH)))
		return tiling;
	tiling.threads = (int)threads;
	tiling.has_tapes = true;
	tiling.slab = min(divide_up(layers, threads), max(cache / TAPES_IN_CACHE / layer_bytes, 1));
	tiling.begins_cold = tuning->prefetches && spills;
	for (int d = 0; d < RANK; d++) {
		tiling.parts[d] = 1;
		tiling.block[d] = d ? STENCIL_FAR : tiling.slab;
	}
	return tiling;
}
