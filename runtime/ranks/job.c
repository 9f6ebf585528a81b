/* Starts the ranks of a distributed program before its own code runs, and ends them after it. */
#include "distribute.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const struct stencil_transport *transport;
struct stencil_group *job;
static bool has_served;

void settle_on_node(const struct stencil_group *group)
{
	if (settings.rank_on_node < 0)
		settings.rank_on_node = group->rank_on_node;
	settings.own_cores = (int)min(settings.own_cores, group->cores);
}

static void end_job(void)
{
	if (settings.forked)
		return;
	lock_replicas();
	recall_all();
	for (int rank = 1; rank < job->size; rank++)
		add_command(rank, BEFORE_SEGMENT, COMMAND_STOP, NULL, NULL, 0);
	issue_commands(NULL);
	fflush(NULL);
	transport->stop();
	job = NULL;
	unlock_replicas();
}

/* The program's constructors have not run on a rank that serves, so its destructors must not. The
   exit handlers that MPI adds later still run: MPICH takes leave of its launcher in one.  */
static void skip_destructors(void)
{
	if (!has_served)
		return;
	fflush(NULL);
	_exit(EXIT_SUCCESS);
}

static _Noreturn void serve(void)
{
	for (bool more = true; more;) {
		int count;
		stencil_word *commands = transport->deal(job, NULL, NULL, &count);

		more = run_commands(NULL, commands, count);
		free(commands);
	}
	transport->stop();
	has_served = true;
	exit(EXIT_SUCCESS);
}

void stencil_attach(const struct stencil_transport *lent, struct stencil_region *region)
{
	require_interface(region);
	require_same_build(&lent->abi);
	transport = lent;
	abort_ranks = lent->abort;
	read_settings();
	/* One that stays as written has no id. */
	if (region->id)
		open_record(region);
	if (region->ranks != STENCIL_DISTRIBUTED || job)
		return;
	atexit(skip_destructors);
	job = transport->start();
	if (!job)
		quit("%s:%lld: 'distribute' is for serial programs, but this one starts MPI itself; use 'halo(...) comm(...)'",
		     region->file, (long long)region->line);
	settle_on_node(job);
	if (job->rank)
		serve();
	atexit(end_job);
}
