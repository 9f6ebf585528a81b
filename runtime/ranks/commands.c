/* Rank 0's lists of commands, and their delivery. */
#include "distribute.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct list {
	stencil_word *words;
	int64_t count, capacity;
};

static struct list (*lists)[MOMENTS];

static struct list *list_of(int rank, enum moment moment)
{
	if (!lists)
		lists = allocate(job->size, sizeof *lists);
	return &lists[rank][moment];
}

static stencil_word *extend(struct list *list, int64_t words)
{
	if (!list->words || list->count + words > list->capacity) {
		list->capacity = 2 * (list->count + words);
		list->words = reallocate(list->words, list->capacity, sizeof *list->words);
	}
	list->count += words;
	return memset(list->words + list->count - words, 0, (size_t)words * sizeof *list->words);
}

static void empty_into(struct list *to, struct list *from)
{
	if (from->count)
		memcpy(extend(to, from->count), from->words,
		       (size_t)from->count * sizeof *from->words);
	from->count = 0;
}

void *add_command(int rank, enum moment moment, enum command_kind kind, struct replica *array,
		  const struct stencil_box *box, size_t bytes)
{
	struct command *command = (struct command *)extend(
		list_of(rank, moment), divide_up((int64_t)(sizeof *command + bytes), 8));

	command->kind = kind;
	command->array = array;
	command->word_count = divide_up((int64_t)bytes, 8);
	if (box)
		command->box = *box;
	return command->words;
}

void end_segment(void)
{
	for (int rank = 0; rank < job->size; rank++)
		for (enum moment moment = IN_EXCHANGE; moment < MOMENTS; moment++) {
			if (list_of(rank, moment)->count)
				add_command(rank, moment,
					    moment == IN_EXCHANGE ? COMMAND_EXCHANGE : COMMAND_RUN,
					    NULL, NULL, 0);
			empty_into(list_of(rank, BEFORE_SEGMENT), list_of(rank, moment));
		}
}

void issue_commands(struct context *context)
{
	int *counts = allocate(job->size, sizeof *counts), count;
	struct list all = { 0 };

	for (int rank = 0; rank < job->size; rank++) {
		counts[rank] = (int)list_of(rank, BEFORE_SEGMENT)->count;
		empty_into(&all, list_of(rank, BEFORE_SEGMENT));
	}
	if (all.count > INT_MAX)
		quit("there are too many ranks for 'distribute'; use 'halo(...) comm(...)'");

	stencil_word *own = transport->deal(job, all.words, counts, &count);

	run_commands(context, own, count);
	free(own);
	free(all.words);
	free(counts);
}
