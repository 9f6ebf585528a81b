/* The arrays that enclosing `resident` clauses name. */
#include "replicas.h"

#include <pthread.h>
#include <stdlib.h>

struct hold {
	struct hold *outer;
	pthread_t thread;
	const char *root;
	int64_t bytes;
	/* One byte at the base of each grid that a nest has reached from ROOT. */
	struct spans bases;
};

/* The latest first. Changed under the replicas' lock. */
static _Atomic(struct hold *) holds;

void stencil_hold(const void *root, int64_t bytes)
{
	struct hold *hold = allocate(1, sizeof *hold);

	lock_replicas();
	*hold = (struct hold){ holds, pthread_self(), root, bytes, { 0 } };
	holds = hold;
	unlock_replicas();
}

void stencil_release(int64_t count)
{
	lock_replicas();

	struct hold *first = holds;

	for (struct hold **link = &first, *hold; count && (hold = *link);)
		if (pthread_equal(hold->thread, pthread_self())) {
			*link = hold->outer;
			free(hold->bases.at);
			free(hold);
			count--;
		} else {
			link = &hold->outer;
		}
	holds = first;
	recall_unless_resident(NULL);
	unlock_replicas();
}

static bool has_base(const struct hold *hold, char *base)
{
	return base == hold->root ||
	       (uintptr_t)base - (uintptr_t)hold->root < (uint64_t)hold->bytes ||
	       find_span(&hold->bases, (struct span){ base, base + 1 });
}

void note_if_resident(const struct stencil_view *view)
{
	if (!holds)
		return;
	lock_replicas();
	for (struct hold *hold = holds; hold; hold = hold->outer)
		if (view->root == hold->root && !has_base(hold, view->base) &&
		    add_span(&hold->bases, (struct span){ view->base, view->base + 1 }))
			seal_spans(&hold->bases);
	unlock_replicas();
}

bool is_resident(const struct buffer *buffer)
{
	for (const struct hold *hold = holds; hold; hold = hold->outer)
		if (has_base(hold, buffer->view.base))
			return true;
	return false;
}

bool has_holds(void)
{
	return holds;
}
