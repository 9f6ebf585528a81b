/* When Jacobi sweeps leave the CPU for the GPU. The CPU's rate is made up, and there is no card. */
#include "cuda/stream.h"

enum { SWEEPS = 64, LONG_RUN = 1000, THREADS = 128 };

/* Updates in a second, for one thread in time tiles. */
#define THREAD_RATE 2e9

struct settings settings;
struct card card;

bool find_driver(void)
{
	return true;
}

bool is_mirrored(const struct buffer *buffer)
{
	(void)buffer;
	return false;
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

/* The seconds that the CPU runs before the move, or -1 if none comes in a long run. */
static double seconds_on_cpu(int side, int threads)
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

	for (int t = 0; t < SWEEPS; t++)
		stages[t] = (struct stage){ .nest = &nest, .box = box, .step = t };
	for (int batch = 0; batch < LONG_RUN; batch++) {
		if (!weigh_batch(&context, (struct batch){ stages, stages + SWEEPS }))
			return batch * SWEEPS * sweep_seconds;
		record.cpu_seconds_per_work = sweep_seconds / (double)work_of(stages);
	}
	return -1;
}

int main(void)
{
	if (seconds_on_cpu(256, THREADS) >= 0)
		quit("a small grid went to the GPU");

	double seconds = seconds_on_cpu(16384, THREADS);

	if (seconds < 1 || seconds > 5)
		quit("a large grid went to the GPU after %g s", seconds);
}
