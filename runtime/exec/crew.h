/* The threads that a caller may use, whoever owns them. */
#ifndef STENCIL_CREW_H
#define STENCIL_CREW_H

#include "pool.h"

struct crew {
	int threads;
	/* OpenMP's nesting level outside the team whose threads would help, if one is there. */
	int level;
	/* The program keeps a libgomp team of its own busy, so ours would compete with it. */
	bool uses_libgomp;
};

/* For the calling thread, outside any team. */
struct crew default_crew(void);
/* For a region that the calling thread enters. */
struct crew crew_for(const struct stencil_region *region);
/* The threads that can be had just now. */
int size_of_crew(const struct crew *crew);
/* Whether THREADS fit the cores, so that waiting ones may spin. */
bool may_spin(int threads);
/* As run_in_pool. All members work in the caller's floating-point modes, and the flags and the
   errno that they set reach it.  */
int run_with_crew(const struct crew *crew, int threads, work_function *work, void *job);

typedef void task_function(void *job, int task, int member);
/* Runs each of COUNT tasks once, on as many members. */
int run_tasks(const struct crew *crew, int count, task_function *run, void *job);

#endif
