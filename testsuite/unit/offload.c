/* When Jacobi sweeps go to the GPU, and come back. The CPU's rate is made up, and there is no card.
 */
#include "cuda/stream.h"

enum { SWEEPS = 64, BORDERS = 20, LONG_RUN = 1000, THREADS = 128 };

/* Updates in a second, for one thread in time tiles. */
#define THREAD_RATE 2e9

struct settings settings;
struct card card;
static bool has_moved;

bool find_driver(void)
{
	return true;
}

bool is_mirrored(const struct buffer *buffer)
{
	(void)buffer;
	return has_moved;
}

bool has_replicas(void)
{
	return has_moved;
}

int64_t argument_words(const struct stencil_nest *nest)
{
	return nest->field_count;
}

void count_trips(const struct stage *stage, int64_t *trips)
{
	trips[0] = stage->box.high[1];
	trips[1] = stage->box.high[0];
	trips[2] = 1;
}

int64_t count_places(const struct stage *stage)
{
	(void)stage;
	return 0;
}

struct outcome {
	/* The seconds that the CPU runs before the first move, or -1 if none comes. */
	double delay;
	int batches_on_card;
};

/* A batch of sweeps, and then borders that take far longer for each operation. */
static void time_step(struct stencil_record *record, double sweep_seconds, double work)
{
	revise_estimate(&record->cpu_seconds_per_work, sweep_seconds / work, SWEEPS * work);
	for (int i = 0; i < BORDERS; i++)
		revise_estimate(&record->cpu_seconds_per_work, 100 * sweep_seconds / work, 100);
}

/* In each batch on the card, the host forces so many TRIPS of a grid over the link. */
static struct outcome play(int side, int threads, int trips)
{
	static const struct stencil_cuda_window window;
	const struct stencil_phase phase = { .rank = 2, .repeats = 1 };
	const struct stencil_field field = { .rank = 2, .element_bytes = 8 },
				   fields[] = { field, field };
	const struct stencil_cuda_nest kernel = { .windows = &window };
	const struct stencil_nest nest = { .phase = &phase,
					   .cost = 11,
					   .lane_bytes = 8,
					   .field_count = 2,
					   .fields = fields,
					   .on_device = &kernel };
	const struct stencil_box box = { .high = { side, side } };
	struct buffer buffer = { .rank = 2, .element_bytes = 8, .view.box = box };
	struct operand operands[] = { { &buffer, NULL, true }, { &buffer, NULL, true } };
	struct stencil_record record = { 0 };
	struct stencil_region region = { .record = &record };
	struct context context = { &region, .operands = operands, .operand_count = 2 };
	static struct stage stages[SWEEPS];
	double sweep_seconds = (double)side * side / (THREAD_RATE * threads);
	struct outcome outcome = { -1, 0 };

	has_moved = false;
	for (int t = 0; t < SWEEPS; t++)
		stages[t] = (struct stage){ .nest = &nest, .box = box, .step = t };
	for (int batch = 0; batch < LONG_RUN; batch++) {
		bool was_there = has_moved;

		has_moved = !weigh_batch(&context, (struct batch){ stages, stages + SWEEPS });
		if (has_moved && !outcome.batches_on_card++)
			outcome.delay = batch * SWEEPS * sweep_seconds;
		if (has_moved)
			note_copy((trips + 2 * !was_there) * volume_of(&box, 2) *
				  field.element_bytes);
		if (!has_moved)
			time_step(&record, sweep_seconds, (double)work_of(stages));
	}
	return outcome;
}

int main(void)
{
	if (play(256, THREADS, 0).batches_on_card)
		quit("a small grid went to the GPU");

	struct outcome large = play(16384, THREADS, 0), fetched = play(16384, 4, 1),
		       copied = play(16384, 4, 2 * SWEEPS);

	if (large.delay < 1 || large.delay > 5)
		quit("a large grid went to the GPU after %g s", large.delay);
	if (fetched.batches_on_card < LONG_RUN - 2)
		quit("a grid left the GPU over copies that it had repaid");
	if (copied.batches_on_card < 1 || copied.batches_on_card > 12)
		quit("a grid that each sweep copies had %d batches on the GPU",
		     copied.batches_on_card);
}
