#include "event.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The polls take some 10 microseconds; a sleep and a wake-up cost about as much as the yields. */
enum { SPINNING_POLLS = 400, YIELDING_NANOSECONDS = 100000 };

struct waiter begin_wait(struct event *event, bool spins)
{
	return (struct waiter){ .event = event, .polls = spins ? 0 : SPINNING_POLLS + 1 };
}

void relax(void)
{
#if defined __x86_64__
	__builtin_ia32_pause();
#elif defined __aarch64__
	__asm__ volatile("isb");
#endif
}

void wait_more(struct waiter *waiter)
{
	struct event *event = waiter->event;

	if (waiter->polls++ < SPINNING_POLLS) {
		relax();
	} else if (waiter->polls == SPINNING_POLLS + 1) {
		waiter->sleeps_at = now() + YIELDING_NANOSECONDS * max(waiter->followers, 1);
	} else if (waiter->is_sleeper) {
		syscall(SYS_futex, &event->count, FUTEX_WAIT_PRIVATE, waiter->seen, NULL);
		waiter->seen = event->count;
	} else if (now() < waiter->sleeps_at) {
		sched_yield();
	} else {
		/* The caller tests once more before it sleeps, so no announcement is missed. */
		waiter->is_sleeper = true;
		event->sleepers++;
		waiter->seen = event->count;
	}
}

void end_wait(const struct waiter *waiter)
{
	if (waiter->is_sleeper)
		waiter->event->sleepers--;
}

void announce(struct event *event)
{
	if (!event->sleepers)
		return;
	event->count++;
	syscall(SYS_futex, &event->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}
