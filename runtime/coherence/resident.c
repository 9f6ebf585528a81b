#include "base/watch.h"
#include "replicas.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

/* glibc runs these handlers when a longjmp, or the thread's end, passes their buffer. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
			   void *arg);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
/* It runs these on exit, before the program's own. */
int __cxa_thread_atexit_impl(void (*handler)(void *), void *arg, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier) */

struct scope {
	struct _pthread_cleanup_buffer cleanup;
	struct scope *outer;
	int64_t count;
	const char *file;
	int64_t line;
};

_Static_assert(sizeof(struct scope) <= sizeof(struct stencil_scope), "the plugin gives it room");

struct hold {
	struct hold *outer;
	pthread_t thread;
	const char *root, *name;
	int64_t bytes;
	/* Of which it is the last hold, or null. */
	struct scope *scope;
	/* One byte at the base of each grid that a nest has reached from ROOT. */
	struct spans bases;
	/* Under STENCIL_VERIFY: those grids' elements. */
	struct spans data;
};

/* The latest first. Changed under the replicas' lock. */
static _Atomic(struct hold *) holds;
static _Thread_local struct scope *innermost;
static _Thread_local const char *trusted;

void stencil_hold(const void *root, int64_t bytes, const char *name)
{
	struct hold *hold = allocate(1, sizeof *hold);

	end_trust();
	lock_replicas();
	*hold = (struct hold){ holds, pthread_self(), root, name, .bytes = bytes };
	holds = hold;
	unlock_replicas();
}

static bool is_own(const struct hold *hold)
{
	return pthread_equal(hold->thread, pthread_self());
}

/* While a longjmp unwinds, glibc itself takes the buffers off its list. */
static void release(int64_t count, bool unwinds)
{
	end_trust();
	lock_replicas();

	struct hold *first = holds;

	for (struct hold **link = &first, *hold; count && (hold = *link);) {
		if (!is_own(hold)) {
			link = &hold->outer;
			continue;
		}
		if (hold->scope)
			innermost = hold->scope->outer;
		if (hold->scope && !unwinds)
			_pthread_cleanup_pop(&hold->scope->cleanup, 0);
		*link = hold->outer;
		free(hold->bases.at);
		free(hold->data.at);
		free(hold);
		count--;
	}
	holds = first;
	recall_unless_resident(NULL);
	unlock_replicas();
}

void stencil_release(int64_t count)
{
	release(count, false);
}

static void release_on_jump(void *scope)
{
	release(((const struct scope *)scope)->count, true);
}

static void release_on_exit(void *unused)
{
	(void)unused;
	if (innermost)
		release(INT64_MAX, false);
}

void stencil_open_scope(struct stencil_scope *room, int64_t count, const char *file, int64_t line)
{
	static _Thread_local bool awaits_exit;
	struct scope *scope = (struct scope *)room;

	*scope = (struct scope){ .outer = innermost, .count = count, .file = file, .line = line };
	innermost = scope;
	_pthread_cleanup_push(&scope->cleanup, release_on_jump, scope);
	if (!awaits_exit)
		__cxa_thread_atexit_impl(release_on_exit, NULL, &__dso_handle);
	awaits_exit = true;
	lock_replicas();

	struct hold *last = holds;

	while (!is_own(last))
		last = last->outer;
	last->scope = scope;
	unlock_replicas();
}

bool is_in_scope(void)
{
	return innermost;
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

void note_for_watch(const struct buffer *buffer)
{
	lock_replicas();
	for (struct hold *hold = holds; hold; hold = hold->outer) {
		if (!has_base(hold, buffer->view.base))
			continue;
		for (int64_t i = 0; i < buffer->data.count; i++)
			add_span(&hold->data, buffer->data.at[i]);
		seal_spans(&hold->data);
	}
	unlock_replicas();
}

void stencil_trust(const char *names)
{
	/* The other threads of a team may be in a region. */
	if (!settings.verify || !names || !innermost || omp_in_parallel() ||
	    !begin_watch(innermost->file, innermost->line, names, "it is resident"))
		return;
	trusted = names;
	lock_replicas();
	for (const struct hold *hold = holds; hold; hold = hold->outer)
		if (is_own(hold))
			watch_array(hold->name, &hold->data);
	unlock_replicas();
	arm_watch();
}

const char *end_trust(void)
{
	const char *names = settings.verify ? trusted : NULL;

	end_watch();
	if (names)
		trusted = NULL;
	return names;
}

/* A library may read on from any place in the array, or in one of its rows. */
static bool points_into(const struct buffer *buffer, const char *pointer)
{
	const struct spans *data = &buffer->data;

	return buffer->tables || (data->count && pointer < data->at[data->count - 1].high &&
				  (pointer >= data->at[0].low || pointer >= buffer->view.base ||
				   (buffer->view.root && pointer >= buffer->view.root)));
}

void stencil_expose(const void *pointer)
{
	bool is_exposed = false;

	end_trust();
	lock_replicas();
	for (const struct replica *replica = replicas; replica; replica = replica->next)
		is_exposed |= points_into(&replica->buffer, pointer);
	unlock_replicas();
	if (is_exposed)
		recall_all();
}
