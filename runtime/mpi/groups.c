/* Starts and ends MPI, and keeps a private communicator for each one that is used. */
#include "group.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool runs_job;
static int group_key = MPI_KEYVAL_INVALID;

static bool is_running(void)
{
	int started, ended;

	MPI_Initialized(&started);
	MPI_Finalized(&ended);
	return started && !ended;
}

/* Our calls go to the program's MPI, but with the handles of the one that we were built for. */
static bool is_other_mpi(void)
{
	/* The most that any of them writes. */
	char version[8192 + MPI_MAX_LIBRARY_VERSION_STRING];
	int length;

	MPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
	return strstr(version, "MPICH") || strstr(version, "MVAPICH") ||
	       strstr(version, "Intel(R) MPI");
#else
	return strstr(version, "Open MPI");
#endif
}

void abort_job(void)
{
	fflush(NULL);
	if (is_running() && !is_other_mpi())
		MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static _Noreturn void give_up(const char *why)
{
	fprintf(stderr, "stencil: %s\n", why);
	abort_job();
	exit(EXIT_FAILURE);
}

void *allocate_or_abort(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	if (!memory)
		give_up("there is no memory left");
	return memory;
}

static void check_library(void)
{
	if (is_other_mpi())
		give_up("the program uses another MPI than libstencil_mpi; rebuild gcc-stencil with 'make MPICC=' and the program's mpicc");
}

void check_thread(void)
{
	int level, is_main;

	MPI_Query_thread(&level);
	MPI_Is_thread_main(&is_main);
	if (level < MPI_THREAD_SERIALIZED && !is_main)
		give_up("a region needs MPI on a thread other than the one that started it; ask MPI_Init_thread for MPI_THREAD_SERIALIZED");
}

/* Where OpenMP binds threads, it has narrowed this thread's cores to one place. */
static void mark_allowed_cores(int *marks)
{
	cpu_set_t allowed = { 0 };

	sched_getaffinity(0, sizeof allowed, &allowed);
	for (int place = 0; place < omp_get_num_places(); place++) {
		int count = omp_get_place_num_procs(place), cores[count];

		omp_get_place_proc_ids(place, cores);
		for (int i = 0; i < count; i++)
			CPU_SET(cores[i], &allowed);
	}
	for (int core = 0; core < CPU_SETSIZE; core++)
		marks[core] = CPU_ISSET(core, &allowed) != 0;
}

/* A core counts for less the more ranks may run on it. */
static void share_cores(struct group *group)
{
	int mine[CPU_SETSIZE], sharers[CPU_SETSIZE];
	double cores = 0;
	MPI_Comm node;

	mark_allowed_cores(mine);
	MPI_Comm_split_type(group->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
	MPI_Comm_rank(node, &group->public.rank_on_node);
	MPI_Allreduce(mine, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
	MPI_Comm_free(&node);
	for (int core = 0; core < CPU_SETSIZE; core++)
		cores += mine[core] ? 1.0 / sharers[core] : 0;
	group->public.cores = cores < 1 ? 1 : (int)(cores + 1e-6);
}

static struct group *new_group(MPI_Comm communicator)
{
	struct group *group = allocate_or_abort(1, sizeof *group);

	MPI_Comm_dup(communicator, &group->communicator);
	MPI_Comm_set_errhandler(group->communicator, MPI_ERRORS_ARE_FATAL);
	MPI_Comm_rank(group->communicator, &group->public.rank);
	MPI_Comm_size(group->communicator, &group->public.size);
	group->requests = allocate_or_abort(3 * (size_t)group->public.size, sizeof(MPI_Request));
	group->expected = allocate_or_abort(3 * (size_t)group->public.size, sizeof(int));
	share_cores(group);
	return group;
}

struct stencil_group *start_job(void)
{
	int level;

	if (is_running())
		return NULL;
	check_library();
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
	runs_job = true;
	return &new_group(MPI_COMM_WORLD)->public;
}

void stop_job(void)
{
	MPI_Finalize();
}

static int free_group(MPI_Comm communicator, int key, void *value, void *unused)
{
	struct group *group = value;

	(void)communicator, (void)key, (void)unused;
	MPI_Comm_free(&group->communicator);
	free(group->requests);
	free(group->expected);
	free(group);
	return MPI_SUCCESS;
}

static void make_key(void)
{
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_group, &group_key, NULL);
}

static const char *check_communicator(MPI_Comm communicator, int *axes)
{
	int topology = MPI_UNDEFINED;

	if (!is_running())
		return "needs the program to have called MPI_Init";
	check_thread();
	if (communicator != MPI_COMM_NULL)
		MPI_Topo_test(communicator, &topology);
	if (topology != MPI_CART)
		return "needs a Cartesian communicator; make one with MPI_Cart_create";
	MPI_Cartdim_get(communicator, axes);
	return *axes > STENCIL_MAX_RANK ? "has a communicator with more dimensions than any array"
					: NULL;
}

struct stencil_group *join_communicator(intptr_t communicator, const char **why)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT, checked = PTHREAD_ONCE_INIT;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer in some MPIs, an int in others. */
	MPI_Comm theirs = (MPI_Comm)communicator;
	struct group *group;
	int axes = 0, found;

	pthread_once(&checked, check_library);
	*why = check_communicator(theirs, &axes);
	if (*why)
		return NULL;
	pthread_once(&once, make_key);
	MPI_Comm_get_attr(theirs, group_key, &group, &found);
	if (!found) {
		group = new_group(theirs);
		group->public.axes = axes;
		MPI_Cart_get(theirs, axes, group->public.ranks, group->public.periodic,
			     group->public.at);
		MPI_Comm_set_attr(theirs, group_key, group);
	}
	return &group->public;
}

/* The program's own start of MPI passes through here, so that it gets a useful error. */
static void find_next(const char *name, void *pointer)
{
	void *next = dlsym(RTLD_NEXT, name);

	if (runs_job)
		give_up("'distribute' is for serial programs, but this one starts MPI itself; use 'halo(...) comm(...)'");
	memcpy(pointer, &next, sizeof next);
}

STENCIL_API int MPI_Init(int *argc, char ***argv)
{
	int (*next)(int *, char ***);

	find_next("MPI_Init", &next);
	return next(argc, argv);
}

STENCIL_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
	int (*next)(int *, char ***, int, int *);

	find_next("MPI_Init_thread", &next);
	return next(argc, argv, required, provided);
}
