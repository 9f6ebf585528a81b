/* Threads of our own, which the program cannot tell are there. They take no signals, need little
   stack, are made again after a fork, and end with the program's last thread.  */
#ifndef STENCIL_POOL_H
#define STENCIL_POOL_H

#include "base/base.h"

enum { MOST_THREADS = 512 };

/* MEMBER counts from zero. It must not allocate, and may leave errno changed. */
typedef void work_function(void *job, int member);

/* Calls WORK as member 0, and offers the other members below THREADS to the pool. An offer that no
   thread has taken when member 0 returns is withdrawn, so any one member must be able to do all.
   Returns the members that were offered, the caller included, once none is at work.  */
int run_in_pool(int threads, bool spins, work_function *work, void *job);

#endif
