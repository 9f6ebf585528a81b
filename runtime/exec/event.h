/* Waiting that shares the machine: a thread spins briefly, then yields, and then sleeps.

       struct waiter waiter = begin_wait(&event, spins);
       while (!condition)
	       wait_more(&waiter);
       end_wait(&waiter);

   Whoever makes the condition true, by a sequentially consistent store, then calls announce.  */
#ifndef STENCIL_EVENT_H
#define STENCIL_EVENT_H

#include "base/base.h"

struct event {
	atomic_uint count;
	atomic_int sleepers;
};

struct waiter {
	struct event *event;
	int64_t polls, sleeps_at;
	/* The threads that its late waking would hold up. It stays awake that many times as long.
	 */
	int followers;
	bool is_sleeper;
	unsigned seen;
};

/* Unless it SPINS, it sleeps at once. */
struct waiter begin_wait(struct event *event, bool spins);
/* Pauses for a moment, between two polls. */
void relax(void);
void wait_more(struct waiter *waiter);
void end_wait(const struct waiter *waiter);
void announce(struct event *event);

#endif
