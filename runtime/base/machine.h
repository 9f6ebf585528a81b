/* What the planner knows of the processor. */
#ifndef STENCIL_MACHINE_H
#define STENCIL_MACHINE_H

#include "base.h"

struct cache_level {
	int64_t bytes;
	/* The hardware threads that share one. */
	int sharers;
};

struct machine {
	struct cache_level l1, l2, last;
	/* The hardware threads that the process may use, and the system's NUMA nodes. */
	int cpus, nodes;
};

/* What each of THREADS has of LEVEL, when the system spreads them over the machine. */
static inline int64_t share_of(const struct machine *machine, struct cache_level level, int threads)
{
	return level.bytes /
	       min(divide_up((int64_t)threads * level.sharers, machine->cpus), level.sharers);
}

struct machine read_machine(void);
/* The cores that are really ours: the affinity, within the cgroup's quota and this process's share
   among the launcher's ranks on the node.  */
int count_own_cores(void);
/* Or -1 if no known launcher tells it. */
int launched_rank_on_node(void);

#endif
