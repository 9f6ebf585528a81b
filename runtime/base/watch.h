/* Under STENCIL_VERIFY: catches a call that touches arrays which a clause says it does not.

   Whole pages are made inaccessible. The bytes on pages that an array shares with other data are
   only compared afterwards, so a read of those goes unnoticed. The watch lasts until the next entry
   into the runtime, since every access that the compiler sees has a fence before it.  */
#ifndef STENCIL_WATCH_H
#define STENCIL_WATCH_H

#include "spans.h"

extern atomic_bool is_watching;

/* The report will read "PLACE: verification failed: 'CALLEE' touches 'ARRAY', but PROMISE".
   NAMES begins with the callee's. False while another thread watches.  */
bool begin_watch(const char *file, int64_t line, const char *names, const char *promise);
void watch_array(const char *name, const struct spans *data);
/* Follows the last array. */
void arm_watch(void);
void finish_watch(void);

/* Ends this thread's watch, if it has one. */
static inline void end_watch(void)
{
	if (atomic_load_explicit(&is_watching, memory_order_relaxed))
		finish_watch();
}

#endif
