/* The host's arrays do not change while the journal has entries, so these can run there again. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

struct entry {
	struct stage stage;
	int64_t scratch_bytes;
};

static struct entry *entries;
static int64_t count, capacity;

void add_to_journal(const struct context *context, const struct stage *stage)
{
	if (count == capacity)
		entries = reallocate(entries, capacity = 2 * capacity + 1, sizeof *entries);

	struct entry *entry = &entries[count++];

	*entry = (struct entry){ *stage, context->cpu->scratch_bytes };
	entry->stage.args = allocate(stage->nest->word_count, sizeof *stage->args);
	memcpy(entry->stage.args, stage->args,
	       (size_t)stage->nest->word_count * sizeof *stage->args);
}

int64_t journal_length(void)
{
	return count;
}

void clear_journal(void)
{
	while (count)
		free(entries[--count].stage.args);
}

void replay_journal(stencil_word *state)
{
	for (int64_t i = 0; i < count; i++) {
		const struct entry *entry = &entries[i];
		const struct stage *stage = &entry->stage;
		size_t state_bytes = (size_t)stage->nest->state_words * sizeof *state;
		stencil_word *own = allocate(1, state_bytes);
		char *scratch = allocate(1, (size_t)entry->scratch_bytes + CACHE_LINE);

		memcpy(own, stage->args + stage->nest->state_words, state_bytes);
		stage->kernel(stage->args, &(struct stencil_tile){ .box = stage->box }, own,
			      scratch + (-(uintptr_t)scratch & (CACHE_LINE - 1)));
		if (state && entry + 1 == entries + count)
			memcpy(state, own, state_bytes);
		free(scratch);
		free(own);
	}
	clear_journal();
	each_block (block)
		drop_snapshots(&block->replica, &block->replica.buffer.view.box);
}
