/* Keeps signal handlers from running while the grids lag behind the program. */
#ifndef STENCIL_SIGNALS_H
#define STENCIL_SIGNALS_H

#include <pthread.h>
#include <signal.h>

#include "base.h"

/* All zeros belongs to no thread, and never holds. */
struct signal_hold {
	/* The functions below do nothing on any other. */
	pthread_t thread;
	/* The signals that had a handler at the last scan, and whether any did. */
	sigset_t caught;
	bool has_caught;
	/* Since that scan, the program has run no code that could have changed them. */
	bool is_current;
	int64_t scanned_at;
	/* What the hold has blocked that the program had not. With no current scan, it is a
	   blanket over all signals.  */
	sigset_t added;
	bool is_held, is_blanket, forwards;
	/* Of libgomp's teams: the size that may be used during a hold, and the latest one started.
	 */
	int team_size, started_size;
};

/* All but those that a fault raises on the thread that has it. */
void fill_asynchronous(sigset_t *set);
bool is_own_hold(const struct signal_hold *hold);
/* It scans if need be, which takes a system call for each signal. */
bool catches_signals(struct signal_hold *hold);
/* It is free if a current scan has found no handler. */
void hold_signals(struct signal_hold *hold);
bool is_signal_waiting(const struct signal_hold *hold);
/* Handlers run before it returns, and need not return. */
void release_signals(struct signal_hold *hold);

#endif
