/* A time loop asks for the same few launches again and again, so the model runs once for each.

   A stage's signature has all that the model reads of it, and equal ones are one object. A launch
   is known by the signatures of all the stages that the model would look at.  */
#include "stream.h"

#include <stdlib.h>
#include <string.h>

/* The seconds that a kernel must be seen to lose before a better one is compiled. */
#define WORTH_COMPILING 0.3

enum { BUCKETS = 1024, MOST_ENTRIES = 2048, HORIZON = MOST_STAGES + LOOK_AHEAD + 1 };

struct plan {
	struct stream stream;
	int64_t stage_count, launches;
	double lost;
};

/* A signature; or a launch, which alone has a plan. */
struct entry {
	struct entry *next;
	struct plan *plan;
	int64_t count, words[];
};

static struct entry *buckets[BUCKETS], *latest;
static int64_t entry_count;
/* By task of the offload at hand: the address of its signature. */
static const struct task *first_task;
static int64_t *signatures;

static struct entry *intern(const int64_t *words, int64_t count)
{
	size_t bytes = (size_t)count * sizeof *words;
	uint64_t hash = 0;

	for (int64_t i = 0; i < count; i++)
		hash = (hash ^ (uint64_t)words[i]) * UINT64_C(0x9e3779b97f4a7c15) + (hash >> 32);

	struct entry **link = &buckets[(hash >> 32) % BUCKETS];

	while (*link && ((*link)->count != count || memcmp((*link)->words, words, bytes) != 0))
		link = &(*link)->next;
	if (!*link) {
		*link = allocate(1, sizeof **link + bytes);
		(*link)->count = count;
		memcpy((*link)->words, words, bytes);
		entry_count++;
	}
	return *link;
}

static int64_t *add_box_words(int64_t *at, const struct stencil_box *box, int64_t rank)
{
	for (int64_t d = 0; d < rank; d++) {
		*at++ = box->low[d];
		*at++ = box->high[d];
	}
	return at;
}

/* A table that is only read, such as a source's amplitudes, moves with each step and changes no
 * plan. */
static bool matters(const struct task *task, int64_t field)
{
	const struct stencil_cuda_window *windows = cuda_nest_of(task)->windows;
	const struct mirror *mirror = mirror_of(task, field);

	return mirror && (mirror->replica.was_written || (windows && windows[field].type));
}

static struct entry *signature_of(const struct task *task, int64_t earlier_step)
{
	const struct stage *stage = task->stage;
	const struct stencil_nest *nest = stage->nest;
	int64_t words[(4 + 2 * RANK) * (1 + nest->field_count + nest->reach_count)], *at = words;

	*at++ = (intptr_t)stage->region->record;
	*at++ = (intptr_t)nest;
	*at++ = stage->step - earlier_step;
	at = add_box_words(at, &stage->box, nest->phase->rank);
	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct mirror *mirror = mirror_of(task, i);

		*at++ = (intptr_t)mirror;
		*at++ = matters(task, i) ? mirror->array.stride[mirror->array.rank - 1] : 0;
		if (matters(task, i))
			at = add_box_words(at, &mirror->box, mirror->array.rank);
	}
	each_reach (reach, task)
		if (matters(task, reach->field)) {
			*at++ = reach->flags;
			*at++ = overwrites_box(task, reach);
			at = add_box_words(at, &reach->box, nest->fields[reach->field].rank);
		}
	return intern(words, at - words);
}

void forget_plans(void)
{
	for (int i = 0; i < BUCKETS; i++)
		while (buckets[i]) {
			struct entry *entry = buckets[i];

			buckets[i] = entry->next;
			free(entry->plan);
			free(entry);
		}
	entry_count = 0;
}

void sign_offload(const struct offload *offload)
{
	if (entry_count > MOST_ENTRIES)
		forget_plans();
	first_task = offload->tasks;
	signatures = reallocate(signatures, offload->end - offload->tasks, sizeof *signatures);
	for (const struct task *task = offload->tasks; task < offload->end; task++)
		signatures[task - first_task] =
			(intptr_t)signature_of(task, task[-(task > first_task)].stage->step);
}

struct stream *plan_launch(const struct task *first, const struct task *last)
{
	if (!may_stream(first))
		return NULL;
	latest = intern(signatures + (first - first_task), min(last - first, HORIZON));

	struct plan *plan = latest->plan;

	if (!plan || plan->lost > WORTH_COMPILING) {
		bool reuses = !plan;

		plan = latest->plan = plan ? plan : allocate(1, sizeof *plan);
		plan->lost = 0;
		plan->launches = 0;
		plan->stage_count = choose_stream(&plan->stream, first, last, reuses)
					    ? plan->stream.pipeline.end - first
					    : 0;
	}
	plan->stream.pipeline.first = first;
	plan->stream.pipeline.end = first + plan->stage_count;
	return plan->stage_count ? &plan->stream : NULL;
}

int64_t count_launch(void)
{
	latest->plan->lost += latest->plan->stream.regret;
	return ++latest->plan->launches;
}

void discard_plan(void)
{
	free(latest->plan);
	latest->plan = NULL;
}
