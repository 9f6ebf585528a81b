/* The environment and the processor, read when the first region registers. */
#ifndef STENCIL_SETTINGS_H
#define STENCIL_SETTINGS_H

#include "machine.h"
#include "tuning.h"

struct settings {
	bool report, profiles, verify, original, prints_schedules;
	/* STENCIL_TARGET keeps every region on the CPU, or on its device however small the problem.
	   The program ends if the one that is DEMANDED fails.  */
	bool stays_on_cpu, offloads;
	enum stencil_target demanded;
	/* This is a child, which has none of its parent's threads, devices or ranks. */
	bool forked;
	const char *skip;
	enum stencil_isa isa;
	bool isa_is_fixed;
	struct tuning tuning;
	struct machine machine;
	/* The threads to use, as long as OpenMP's count is still its own default. */
	int own_cores, default_team;
	/* Or -1 while it is unknown. */
	int rank_on_node;
};

extern struct settings settings;
void read_settings(void);
bool is_skipped(const char *file, int64_t line);

/* interface.c: end the program if REGION, or the libstencil_mpi that holds ABI, has another. */
void require_interface_of(int64_t abi, const char *file);
void require_interface(const struct stencil_region *region);
void require_same_build(const int64_t *abi);

#endif
