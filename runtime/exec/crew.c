#include "crew.h"
#include "base/records.h"
#include "base/settings.h"

#include <errno.h>
#include <fenv.h>
#include <omp.h>

struct shared_work {
	work_function *work;
	void *job;
	fenv_t environment;
	atomic_int flags, error;
};

/* The program may have bound this thread since it started. */
static int cores_of_thread(void)
{
	static _Thread_local int cores;

	if (!cores)
		cores = omp_get_num_procs();
	return cores;
}

struct crew default_crew(void)
{
	int threads = omp_get_max_threads(), level = omp_get_level();

	if (threads == settings.default_team)
		threads = (int)min(min(threads, settings.own_cores), cores_of_thread());
	if (level && omp_get_active_level() >= omp_get_max_active_levels())
		threads = 1;
	return (struct crew){ (int)min(min(threads, omp_get_thread_limit()), MOST_THREADS), level,
			      false };
}

struct crew crew_for(const struct stencil_region *region)
{
	struct crew crew = default_crew();

	if (region->team == STENCIL_OUTER_TEAM && crew.level) {
		crew.threads = (int)min(omp_get_num_threads(), MOST_THREADS);
		crew.level--;
	}
	/* libgomp's threads do not survive a fork, and it would wait for them. */
	crew.uses_libgomp = region->record->starts_teams && !settings.forked;
	return crew;
}

static bool is_in_team(const struct crew *crew)
{
	return omp_get_level() > crew->level;
}

int size_of_crew(const struct crew *crew)
{
	return crew->threads > 1 && is_in_team(crew)
		       ? (int)min(crew->threads, omp_get_num_threads())
		       : crew->threads;
}

bool may_spin(int threads)
{
	return threads <= settings.own_cores;
}

/* A thread of libgomp keeps its own state. */
static void work_for_caller(void *job, int member)
{
	struct shared_work *shared = job;
	int own_error = errno;
	fenv_t own;

	fegetenv(&own);
	fesetenv(&shared->environment);
	errno = 0;
	shared->work(shared->job, member);

	int flags = fetestexcept(FE_ALL_EXCEPT);

	if (flags & ~shared->flags)
		shared->flags |= flags;
	if (errno)
		shared->error = errno;
	errno = own_error;
	fesetenv(&own);
}

/* The team's other threads take these tasks while they wait at a barrier. */
static int run_as_tasks(int threads, struct shared_work *shared)
{
#pragma omp taskloop grainsize(1)
	for (int member = 0; member < threads; member++)
		work_for_caller(shared, member);
	return threads;
}

/* The team has the size of the program's own, or libgomp would end and make threads. */
static int run_in_new_team(int threads, struct shared_work *shared)
{
	int size = 1;

#pragma omp parallel
	{
		if (!omp_get_thread_num())
			size = omp_get_num_threads();
		if (omp_get_thread_num() < threads)
			work_for_caller(shared, omp_get_thread_num());
	}
	return (int)min(size, threads);
}

int run_with_crew(const struct crew *crew, int threads, work_function *work, void *job)
{
	if (threads == 1) {
		work(job, 0);
		return 1;
	}

	struct shared_work shared = { work, job, .flags = fetestexcept(FE_ALL_EXCEPT), .error = 0 };
	int own_flags = shared.flags, own_error = errno;

	fegetenv(&shared.environment);
	if (is_in_team(crew))
		threads = run_as_tasks(threads, &shared);
	else if (crew->uses_libgomp)
		threads = run_in_new_team(threads, &shared);
	else
		threads = run_in_pool(threads, may_spin(threads), work_for_caller, &shared);
	if (shared.flags != own_flags)
		fesetexcept(shared.flags);
	errno = shared.error ? shared.error : own_error;
	return threads;
}

struct tasks {
	task_function *run;
	void *job;
	int count;
	atomic_bool *taken;
};

/* Each member begins with the task of its own number, which has the same data each time. */
static void take_tasks(void *job, int member)
{
	const struct tasks *tasks = job;

	for (int i = 0; i < tasks->count; i++) {
		int task = (member + i) % tasks->count;

		if (!tasks->taken[task] && !atomic_exchange(&tasks->taken[task], true))
			tasks->run(tasks->job, task, member);
	}
}

int run_tasks(const struct crew *crew, int count, task_function *run, void *job)
{
	atomic_bool taken[count];

	for (int i = 0; i < count; i++)
		atomic_init(&taken[i], false);
	return run_with_crew(crew, count, take_tasks, &(struct tasks){ run, job, count, taken });
}
